//! Quotes a user's text safely in messages, and finds suggestions for a mistyped name.

/// The most characters of a user's text that are quoted or compared.
const MAX_QUOTED: usize = 48;

/// `text` with its control characters replaced, so that it cannot send escape sequences or break a line.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// A user's text in backquotes, truncated if it is long.
pub fn quoted(text: &str) -> String {
    let ellipsis = if text.chars().nth(MAX_QUOTED).is_some() { "..." } else { "" };
    format!("`{text:.MAX_QUOTED$}{ellipsis}`")
}

/// `name` without the letter case, spacing and punctuation that people vary.
pub fn folded(name: &str) -> String {
    // No name is this long, but a rule string may be megabytes.
    name.chars().take(1000).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The one of `names` that `typed` was most likely meant to be.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = folded(typed).chars().take(MAX_QUOTED).collect();
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(&typed, &folded(name)), name));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
