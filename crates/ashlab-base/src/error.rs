//! The one error type: a cause, the place in the input where there is one, and hints.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Hint, PlainWording, Wording, printable};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is malformed, or its parts contradict each other.
    Input,
    /// The input is understood, but ashlab cannot do what it asks.
    Unsupported,
    /// A documented limit or the memory budget would be exceeded.
    Limit,
    /// The operating system refused to read or write.
    Io,
}

/// An error. It displays as a message for the user, with the offending line if there is one.
#[derive(Debug, derive_more::Display)]
#[display("{}", self.worded(&PlainWording))]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    cause: String,
    hints: Vec<Hint>,
    /// The option whose value is at fault.
    option: Option<&'static str>,
    file: Option<String>,
    place: Option<Place>,
}

/// A piece of one input line, and the part of it to underline.
#[derive(Debug)]
struct Place {
    line: usize,
    excerpt: String,
    underline: Range<usize>,
}

/// Bytes of the line shown on either side of a fault, and the most that are underlined.
const EXCERPT_BYTES: usize = 48;

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line of the input at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.line)
    }
}

#[doc(hidden)]
impl Error {
    fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, cause: cause.into(), hints: Vec::new(), option: None, file: None, place: None }))
    }

    pub fn input(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub fn limit(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    /// `action` completes "cannot ...", as in "write".
    pub fn io(action: &str, path: &Path, cause: &std::io::Error) -> Self {
        let cause = cause.to_string();
        // What follows is an error number, and perhaps the name of a temporary file.
        let plain = cause.split(" (os error").next().unwrap_or_default();
        Self::new(ErrorKind::Io, format!("cannot {action} {}: {plain}", path.display()))
    }

    pub fn hint(mut self, hint: Hint) -> Self {
        self.0.hints.push(hint);
        self
    }

    /// Adds a hint that names no option.
    pub fn help(self, text: impl Into<String>) -> Self {
        self.hint(Hint::Text(text.into()))
    }

    /// Suggests setting an option. `effect` follows its name, as in "sets the budget".
    pub fn suggest(self, option: &'static str, effect: impl Into<String>) -> Self {
        self.hint(Hint::Set { option, value: None, effect: effect.into() })
    }

    /// The same, with an example of a value.
    pub fn suggest_value(self, option: &'static str, value: impl ToString, effect: impl Into<String>) -> Self {
        self.hint(Hint::Set { option, value: Some(value.to_string()), effect: effect.into() })
    }

    pub fn suggest_unset(self, option: &'static str) -> Self {
        self.hint(Hint::Unset { option })
    }

    pub fn suggest_choices(self, option: &'static str, candidates: impl IntoIterator<Item: ToString>) -> Self {
        self.hint(Hint::Choose { option, candidates: candidates.into_iter().map(|value| value.to_string()).collect() })
    }

    /// Suggests another of ashlab's functions. `effect` follows its name.
    pub fn suggest_function(self, function: &'static str, effect: impl Into<String>) -> Self {
        self.hint(Hint::Use { function, effect: effect.into() })
    }

    /// Names the option whose value is at fault, unless one is named already.
    pub fn in_option(mut self, option: &'static str) -> Self {
        self.0.option.get_or_insert(option);
        self
    }

    /// Names the file, unless the error already names one, such as a file that this one refers to.
    pub fn in_file(mut self, name: &str) -> Self {
        self.0.file.get_or_insert_with(|| name.to_owned());
        self
    }

    /// Removes the place, for a text that the user never saw.
    pub fn without_place(mut self) -> Self {
        self.0.place.take_if(|_| self.0.file.is_none());
        self
    }

    /// Points the error at the bytes `span` of `text`, unless it has a place or a file already, or there is no text.
    pub fn at(mut self, text: &[u8], span: Range<usize>) -> Self {
        if self.0.place.is_some() || self.0.file.is_some() || text.is_empty() {
            return self;
        }
        let start = span.start.min(text.len());
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let ends_line = |i: usize| text[i] == b'\n' || (text[i] == b'\r' && text.get(i + 1) != Some(&b'\n'));
        let line = 1 + (0..start).filter(|&i| ends_line(i)).count();
        let before = text[start.saturating_sub(EXCERPT_BYTES)..start].rsplit(is_break).next().unwrap_or_default();
        let rest = text[start..text.len().min(start + 2 * EXCERPT_BYTES)].split(is_break).next().unwrap_or_default();
        let (fault, after) = rest.split_at(span.len().min(EXCERPT_BYTES).min(rest.len()));
        let [before, fault, after] = [before, fault, after].map(|part| printable(&String::from_utf8_lossy(part)));
        let underline = before.len()..before.len() + fault.len();
        self.0.place = Some(Place { line, excerpt: before + &fault + &after, underline });
        self
    }

    /// The message without its place or help.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    pub fn hints(&self) -> &[Hint] {
        &self.0.hints
    }

    /// The whole message, with options and functions named as a front end names them.
    pub fn worded(&self, wording: &dyn Wording) -> String {
        let Details { cause, hints, option, file, place, .. } = &*self.0;
        let location = match (file, place) {
            (Some(file), Some(place)) => Some(format!("{file}, line {}", place.line)),
            (None, Some(place)) => Some(format!("line {}", place.line)),
            (file, None) => file.clone(),
        };
        let parts = [option.and_then(|option| wording.option(option, None)), location, Some(cause.clone())];
        let mut lines = vec![printable(&parts.into_iter().flatten().collect::<Vec<_>>().join(": "))];
        if let Some(place) = place {
            let snippet = Snippet::source(&place.excerpt)
                .line_start(place.line)
                .annotation(AnnotationKind::Primary.span(place.underline.clone()));
            let shown = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
            lines.push(shown.trim_end().into());
        }
        let help = hints.iter().filter_map(|hint| hint.worded(wording));
        lines.extend(help.map(|help| format!("help: {}", printable(&help))));
        lines.join("\n")
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error::input`] whose cause is formatted as by `format!`.
#[macro_export]
macro_rules! bail {
    ($($cause:tt)+) => { return Err($crate::Error::input(format!($($cause)+))) };
}

/// Unless the condition holds, returns the given error, or an [`Error::input`] with a formatted cause.
#[macro_export]
macro_rules! ensure {
    ($holds:expr, $cause:literal $(, $argument:expr)*) => { if !$holds { $crate::bail!($cause $(, $argument)*) } };
    ($holds:expr, $error:expr) => { if !$holds { return Err($error) } };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_with_any_line_end() {
        for text in ["a\nb\nc?", "a\r\nb\r\nc?", "a\rb\rc?"] {
            let error = Error::input("bad").at(text.as_bytes(), text.len() - 1..text.len());
            assert_eq!(error.line(), Some(3));
            assert!(error.to_string().contains("3 | c?"), "{error}");
        }
    }

    #[test]
    fn a_front_end_words_hints_and_omits_those_for_options_that_it_lacks() {
        struct OnlyGrid;
        impl Wording for OnlyGrid {
            fn option(&self, name: &str, value: Option<&str>) -> Option<String> {
                (name == "grid").then(|| format!("Grid[{}]", value.unwrap_or_default()))
            }

            fn function(&self, _: &str) -> Option<String> {
                None
            }
        }
        let error = Error::input("bad").in_option("grid").suggest_value("grid", "box:9x9", "fits");
        let error = error.suggest_unset("engine").suggest_function("models", "lists them").help("or not");
        assert_eq!(error.worded(&OnlyGrid), "Grid[]: bad\nhelp: Grid[box:9x9] fits\nhelp: or not");
        assert!(error.to_string().contains("leave out the option `engine`\nhelp: `models` lists them"));
    }

    #[test]
    fn escape_sequences_and_long_lines_are_not_echoed() {
        let text = format!("{0}\x1b[2J?{0}", "o".repeat(1000));
        let shown = Error::input("bad \x1b[2J").at(text.as_bytes(), 1004..1005).to_string();
        assert!(!shown.contains('\x1b') && shown.len() < 400, "{shown}");
    }
}
