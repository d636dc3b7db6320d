//! `FILE:CHOICES`: the path of a data file, and options for reading it. The choices are part of the text that names the
//! file, so every front end can pass them to every reader.

use std::path::{Path, PathBuf};

use ashlab_base::{Error, Files, Result, quoted};
use itertools::Itertools;

/// A comma-separated list of `NAME` and `KEY=VALUE`. Each reader removes the choices that it knows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    pub(crate) names: Vec<String>,
    pub(crate) pairs: Vec<(String, String)>,
}

/// Splits `FILE:CHOICES`. If a file has the whole name, there are no choices, so a path may contain colons.
pub(crate) fn split(files: &Files, source: &Path) -> (PathBuf, Option<Choices>) {
    let text = source.to_str().unwrap_or_default();
    let is_file = |name: &str| files.is_file(Path::new(name));
    let colon = text.rmatch_indices(':').find(|&(at, _)| !is_file(text) && is_file(&text[..at]));
    let Some((at, _)) = colon else { return (source.into(), None) };
    (text[..at].into(), Some(Choices::parse(&text[at + 1..])))
}

impl Choices {
    /// A comma before a space belongs to a name, as in `Korea, South`. So does a comma or a `=` between double quotes.
    pub(crate) fn parse(text: &str) -> Self {
        let (mut choices, mut key, mut word, mut is_quoted) = (Self::default(), None, String::new(), false);
        let mut characters = text.chars().peekable();
        loop {
            let next = characters.next();
            match next {
                Some('"') => is_quoted = !is_quoted,
                Some('=') if !is_quoted && key.is_none() => key = Some(std::mem::take(&mut word)),
                Some(other) if other != ',' || is_quoted || characters.peek() == Some(&' ') => word.push(other),
                _ => match (key.take(), std::mem::take(&mut word).trim()) {
                    (Some(key), value) => choices.pairs.push((key.trim().into(), value.into())),
                    (None, "") => {}
                    (None, name) => choices.names.push(name.into()),
                },
            }
            if next.is_none() {
                return choices;
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.names.is_empty() && self.pairs.is_empty()
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<String> {
        let index = self.pairs.iter().position(|(name, _)| name == key)?;
        Some(self.pairs.remove(index).1)
    }

    /// Removes the choice `key`, whose value must be one of `words`.
    pub(crate) fn take_one_of<T: Copy>(&mut self, key: &str, words: &[(&str, T)]) -> Result<Option<T>> {
        let Some(given) = self.take(key) else { return Ok(None) };
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
        found.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
            let words = words.iter().map(|(word, _)| word).join(", ");
            Error::input(format!("{key} cannot be {}", quoted(&given))).help(format!("it takes {words}"))
        })
    }

    pub(crate) fn take_yes_or_no(&mut self, key: &str) -> Result<Option<bool>> {
        self.take_one_of(key, &[("yes", true), ("no", false)])
    }

    /// Rejects any choice that no reader has removed. `known` is help that lists the valid ones.
    pub(crate) fn finish(&self, known: &str) -> Result<()> {
        let pair = self.pairs.first().map(|(key, value)| format!("{key}={value}"));
        pair.or(self.names.first().cloned()).map_or(Ok(()), |left| {
            Err(Error::input(format!("the choice {} means nothing for this file", quoted(&left))).help(known))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_signs_inside_names_are_kept() {
        let choices = Choices::parse(r#"cases,Korea, South,Province/State=,"a=b,c",age="0,1""#);
        assert_eq!(choices.names, ["cases", "Korea, South", "a=b,c"]);
        assert_eq!(choices.pairs, [("Province/State".into(), String::new()), ("age".into(), "0,1".into())]);
    }
}
