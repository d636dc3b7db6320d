//! Turns a file's bytes into text and lines for the parsers: size limits, gzip, encodings and line ends.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result, byte_size, printable};

/// The most bytes in a comment or a rule. The weights of the longest range take half as many.
pub const MAX_COMMENT_BYTES: usize = 4 << 20;

/// The most bytes in a file, before and after it is unpacked.
pub const MAX_BYTES: u64 = 512 << 20;

/// How much of a file is looked at to tell text from binary data.
const SNIFFED_BYTES: usize = 4096;

/// How much the encoding detector reads, from the first non-ASCII byte. It takes a second for 10 MB.
const DETECTED_BYTES: usize = 1 << 18;

/// Makes the detector prefer Windows-1252 when a few accents are the only evidence.
const WESTERN_DOMAIN: &[u8] = b"fr";

pub const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub fn too_large() -> Error {
    Error::limit(format!("the file is too large: the limit is {}, packed or unpacked", byte_size(MAX_BYTES.into())))
}

/// All of `reader`, up to the limit. `expected` is its length, or 0. `inspect` sees the buffer after the first bytes.
pub fn read_limited(
    mut reader: impl Read,
    expected: u64,
    inspect: impl FnOnce(&Vec<u8>) -> Result<()>,
) -> io::Result<Result<Vec<u8>>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(if expected > MAX_BYTES { 0 } else { expected as usize })?;
    reader.by_ref().take(SNIFFED_BYTES as u64).read_to_end(&mut bytes)?;
    if let Some(error) = inspect(&bytes).err().or((expected > MAX_BYTES).then(too_large)) {
        return Ok(Err(error));
    }
    reader.take(MAX_BYTES + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    Ok(if bytes.len() as u64 > MAX_BYTES { Err(too_large()) } else { Ok(bytes) })
}

/// Rejects the first bytes of a file, unless they are text.
pub fn check_is_text(start: &[u8]) -> Result<()> {
    if is_binary(transcoded(start).as_bytes()) { Err(binary(start)) } else { Ok(()) }
}

/// The text in `bytes`, which may be gzipped.
pub fn decode_str(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let is_packed = bytes.starts_with(&GZIP_MAGIC);
    let text = if is_packed { transcoded(&gunzip(bytes)?).into_owned().into() } else { transcoded(bytes) };
    if is_binary(text.as_bytes()) { Err(binary(bytes)) } else { Ok(crate::clean_pasted_text::plain(text)) }
}

/// The same as bytes, for the formats that are ASCII outside their comments.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    Ok(match decode_str(bytes)? {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    })
}

fn gunzip(packed: &[u8]) -> Result<Vec<u8>> {
    // The last four bytes state the unpacked size, but in a file that is cut short they are any four bytes.
    const MAX_RATIO: u64 = 1032;
    let stated = packed.last_chunk().map_or(0, |size| u64::from(u32::from_le_bytes(*size)));
    let is_plausible = stated > MAX_BYTES && (MAX_RATIO / 4..=MAX_RATIO).contains(&(stated / packed.len() as u64));
    let expected = if is_plausible { stated } else { 0 };
    read_limited(MultiGzDecoder::new(packed), expected, |start| check_is_text(start)).map_err(|error| {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::input("the gzip data ends early: the file is cut short"),
            io::ErrorKind::OutOfMemory => Error::limit("out of memory while unpacking the gzip data"),
            _ => Error::input(format!("the gzip data is damaged: {error}")),
        }
    })?
}

/// The text in `bytes`, in the encoding that Firefox's detector finds. It is borrowed if that is UTF-8.
pub fn transcoded(bytes: &[u8]) -> Cow<'_, str> {
    #[cfg(target_arch = "wasm32")]
    return crate::host().transcode(bytes);
    #[cfg(not(target_arch = "wasm32"))]
    in_detected_encoding(bytes)
}

pub fn in_detected_encoding(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let sample = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(SNIFFED_BYTES)..];
    detector.feed(&sample[..sample.len().min(DETECTED_BYTES)], sample.len() <= DETECTED_BYTES);
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes).0
}

fn is_binary(text: &[u8]) -> bool {
    text.starts_with(&GZIP_MAGIC[..1]) || text[..text.len().min(SNIFFED_BYTES)].contains(&0)
}

fn binary(bytes: &[u8]) -> Error {
    let error = Error::input("this is binary data, not a pattern or a table");
    let is_image = [&b"\xFF\xD8"[..], b"GIF8", b"BM", b"RIFF"].iter().any(|magic| bytes.starts_with(magic));
    error.help(if is_image { "if it is an image, save it as PNG" } else { "if it is text, save it as UTF-8" })
}

/// A comment or name as printable text. It is cut where it is too long to be a rule.
pub fn words(bytes: &[u8]) -> String {
    printable(String::from_utf8_lossy(&bytes[..bytes.len().min(2 * MAX_COMMENT_BYTES)]).trim())
}

/// One line of a text, without the white space around it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub bytes: &'a [u8],
    /// Where `bytes` start in the text.
    pub start: usize,
    /// The white space before them.
    pub indent: usize,
}

impl Line<'_> {
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    /// The rest of the line, if it starts with a marker such as `#C` that is not the start of a word.
    #[inline]
    pub fn after_marker(self, marker: &str) -> Option<Self> {
        self.after(marker).filter(|_| self.bytes.get(marker.len()).is_none_or(|byte| !byte.is_ascii_lowercase()))
    }

    /// The rest of the line, if it starts with `prefix` in any letter case.
    #[inline]
    pub fn after(self, prefix: &str) -> Option<Self> {
        let (head, rest) = self.bytes.split_at_checked(prefix.len())?;
        let bytes = rest.trim_ascii_start();
        let start = self.span().end - bytes.len();
        head.eq_ignore_ascii_case(prefix.as_bytes()).then_some(Self { bytes, start, ..self })
    }
}

/// The lines from byte `start` on, whether they end in LF, CRLF, CR, or a CRLF that was converted twice.
#[inline]
pub fn lines(text: &[u8], mut start: usize) -> impl Iterator<Item = Line<'_>> {
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let indent = length - rest[..length].trim_ascii_start().len();
        let line = Line { bytes: rest[..length].trim_ascii(), start: start + indent, indent };
        start += length
            + [&b"\r\r\n"[..], b"\r\n"].iter().find(|end| rest[length..].starts_with(end)).map_or(1, |end| end.len());
        Some(line)
    })
}

/// The error for the character at byte `at`, which has no meaning there.
pub fn unexpected(text: &[u8], at: usize, context: &str) -> Error {
    let found = String::from_utf8_lossy(&text[at..text.len().min(at + 4)]).chars().next().unwrap_or_default();
    let shown =
        if found.is_ascii_graphic() { format!("`{found}`") } else { format!("character U+{:04X}", u32::from(found)) };
    let length = if found == char::REPLACEMENT_CHARACTER { 1 } else { found.len_utf8() };
    Error::input(format!("unexpected {shown} {context}")).at(text, at..at + length)
}
