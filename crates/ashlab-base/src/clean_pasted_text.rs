//! Removes what web pages, mail programs and old editors add to pasted text.

use std::borrow::Cow;

/// A larger file is assumed not to be pasted, and is not copied to clean it.
pub const MAX_PASTED_BYTES: usize = 16 << 20;

const END_OF_FILE: char = '\x1A';

/// `text` with plain spaces and line ends, and without invisible characters or quoted-printable escapes.
pub fn plain(mut text: Cow<'_, str>) -> Cow<'_, str> {
    if text.len() > MAX_PASTED_BYTES {
        return text;
    }
    if text.trim_ascii_end().ends_with(END_OF_FILE) {
        text.to_mut().retain(|character| character != END_OF_FILE);
    }
    if !text.is_ascii() {
        text = text.chars().filter_map(plain_character).collect();
    }
    if text.contains("x =3D ") {
        let escapes = [("=\r\n", ""), ("=\n", ""), ("=20", " "), ("=3D", "=")];
        text = escapes.into_iter().fold(text.into_owned(), |text, (escape, meant)| text.replace(escape, meant)).into();
    }
    text
}

#[inline]
pub fn plain_character(character: char) -> Option<char> {
    match character {
        '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}' => None,
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => Some(character),
    }
}
