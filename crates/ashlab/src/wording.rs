//! Words the library's errors and hints in terms of flags and commands.

use ashlab_core::Wording;

use crate::Failure;

pub(crate) struct Flags;

impl Wording for Flags {
    fn option(&self, name: &str, value: Option<&str>) -> Option<String> {
        let flag = if name == "generations" { "-g".into() } else { format!("--{}", name.replace('_', "-")) };
        let needs_quotes = |value: &str| value.contains(|letter: char| " *()<>[]'\"$;".contains(letter));
        Some(match value.filter(|value| !value.is_empty()) {
            Some(value) if needs_quotes(value) => format!("{flag} '{}'", value.replace('\'', r"'\''")),
            Some(value) => format!("{flag} {value}"),
            None => flag,
        })
    }

    fn function(&self, name: &str) -> Option<String> {
        Some(match name {
            "read" => "standard input, with - as the source,".into(),
            "play" => "`ashlab play -o FILE.game`".into(),
            _ => format!("`ashlab {name}`"),
        })
    }

    fn call(&self, function: &str, options: &[(&str, String)]) -> String {
        let flags = options.iter().filter_map(|(name, value)| self.option(name, Some(value)));
        format!("ashlab {function} {}", flags.collect::<Vec<_>>().join(" "))
    }
}

pub(crate) fn message(error: &(dyn std::error::Error + 'static)) -> String {
    error.downcast_ref::<ashlab_core::Error>().map_or_else(|| error.to_string(), |error| error.worded(&Flags))
}

/// Prefixes an error with the flag whose value caused it.
pub(crate) fn in_flag<E: Into<Failure>>(flag: &str) -> impl Fn(E) -> Failure {
    move |error| format!("{flag}: {}", message(&*error.into())).into()
}
