//! Parses the values of flags. clap leaves them as text, so that a bad one is reported as bad input, not wrong usage.

use std::path::Path;
use std::str::FromStr;

use ashlab_core::parse_count;

use crate::wording::in_flag;
use crate::{Failure, Result};

/// Reads an option's value, if it was given, and names the option in any error.
pub(super) fn read<T, E: Into<Failure>>(
    option: &str,
    value: &Option<String>,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    value.as_deref().map(parse).transpose().map_err(in_flag(option))
}

/// A parser whose only message says what was expected.
pub(super) fn expecting<T: FromStr>(what: &str) -> impl Fn(&str) -> Result<T, String> {
    move |text| text.trim().parse().map_err(|_| format!("{text:?} is not {what}"))
}

/// Like [`expecting`], for a whole number in any notation of counts, such as `1e6`.
pub(super) fn whole<T: FromStr>(what: &str) -> impl Fn(&str) -> Result<T, String> {
    move |text| {
        let counted = parse_count(text).ok().and_then(|count| count.to_string().parse().ok());
        counted.map_or_else(|| expecting(what)(text), Ok)
    }
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// A count, written in any of the ways that generations can be.
pub(super) fn count(text: &str) -> Result<u64> {
    u64::try_from(parse_count(text)?).map_err(|_| format!("{text:?} is too large").into())
}
