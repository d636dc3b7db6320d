//! What web pages, mail programs and old editors put in a text that nobody typed.

use std::borrow::Cow;

use memchr::memmem;

/// Nobody pastes more than this, and a larger file is not worth copying in the hope.
pub(super) const MAX_PASTED_BYTES: usize = 16 << 20;

const END_OF_FILE: u8 = 0x1A;

/// `text` with plain spaces and line ends, and without invisible characters or quoted-printable escapes.
pub(super) fn plain(mut text: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if text.len() > MAX_PASTED_BYTES {
        return text;
    }
    if text.trim_ascii_end().ends_with(&[END_OF_FILE]) {
        text.to_mut().retain(|&byte| byte != END_OF_FILE);
    }
    if !text.is_ascii() {
        text = Cow::Owned(match str::from_utf8(&text) {
            Ok(text) => text.chars().filter_map(plain_character).collect::<String>().into_bytes(),
            Err(_) => text.iter().map(|&byte| if byte == 0xA0 { b' ' } else { byte }).collect(),
        });
    }
    if memmem::find(&text, b"x =3D ").is_some() {
        let escapes = [("=\r\n", ""), ("=\n", ""), ("=20", " "), ("=3D", "=")];
        let undo = |text: String, (escape, meant): (&str, &str)| text.replace(escape, meant);
        text = Cow::Owned(escapes.into_iter().fold(String::from_utf8_lossy(&text).into_owned(), undo).into_bytes());
    }
    text
}

fn plain_character(character: char) -> Option<char> {
    match character {
        '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}' => None,
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => Some(character),
    }
}
