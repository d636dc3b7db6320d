//! Removing the text around a pattern that was pasted from a forum, a chat or an email, before it is parsed. Line
//! numbers are preserved, so that errors point at the right line.

use ashlab_base::clean_pasted_text::MAX_PASTED_BYTES;
use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result};
use memchr::memmem;

use crate::pattern_formats::{plaintext, rle};

/// Lines that begin a file of some other format than RLE.
const SIGNATURES: [&str; 4] = ["#Life ", "#MCell", "[M2]", "!Name:"];

/// Whether `text` has a tag that only HTML or XML would have. An email address in angle brackets does not count.
pub(crate) fn is_markup(text: &[u8]) -> bool {
    let text = text[..text.len().min(MAX_PASTED_BYTES)].to_ascii_lowercase();
    let tags = ["<!doctype", "<?xml", "<html", "<body", "<svg", "</"];
    tags.iter().any(|tag| memmem::find(&text, tag.as_bytes()).is_some())
}

/// `text` without mail quoting, without what lies outside a code block, and with any title turned into comments.
pub(crate) fn extract_pattern(text: &[u8]) -> Result<Option<Vec<u8>>> {
    if text.len() > MAX_PASTED_BYTES || is_markup(text) {
        return Ok(None);
    }
    let mut lines: Vec<_> = text::lines(text, 0).collect();
    unquote(&mut lines);
    keep_code_block(text, &mut lines)?;
    lines.iter_mut().for_each(|line| *line = inline_pattern(*line).unwrap_or(*line));
    let has_signature = |line: &Line<'_>| SIGNATURES.iter().any(|signature| line.after(signature).is_some());
    let signature = lines.iter().position(has_signature).filter(|_| !lines.iter().any(|&line| rle::is_header(line)));
    lines[..signature.unwrap_or(0)].iter_mut().for_each(blank);
    let is_closed = |header: &usize| lines[*header..].iter().any(|line| line.bytes.contains(&b'!'));
    let header = lines.iter().position(|&line| rle::is_header(line)).filter(is_closed).unwrap_or(0);
    let is_title = |line: &Line<'_>| !line.bytes.is_empty() && !line.bytes.starts_with(b"#");
    let is_named = lines[..header].iter().any(|line| line.after("#N ").is_some());
    let is_name = !is_named && lines[..header].iter().filter(|line| is_title(line)).count() == 1;
    let mut cleaned = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        if number < header && is_title(line) {
            cleaned.extend(if is_name { b"#N " } else { b"#C " });
        }
        cleaned.extend(std::iter::repeat_n(b' ', line.indent).chain(line.bytes.iter().copied()).chain([b'\n']));
    }
    Ok(Some(cleaned))
}

/// A pattern that starts in the middle of a line: between backticks, or from an RLE header on.
fn inline_pattern(line: Line<'_>) -> Option<Line<'_>> {
    let from = |at: usize| Line { bytes: &line.bytes[at..], start: line.start + at, indent: 0 };
    if let [b'`', inner @ .., b'`'] = line.bytes {
        return Some(Line { bytes: inner, ..from(1) });
    }
    let is_header = |rest: &Line<'_>| {
        let Some(width) = rest.after("x").and_then(|rest| rest.after("=")) else { return false };
        let digits = width.bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let after = Line { bytes: &width.bytes[digits..], start: width.start + digits, ..width };
        digits > 0 && after.after(",").and_then(|rest| rest.after("y")?.after("=")).is_some()
    };
    memchr::memchr_iter(b'x', line.bytes).map(from).find(is_header).filter(|_| !matches!(line.bytes[0], b'#' | b'>'))
}

fn blank(line: &mut Line<'_>) {
    line.bytes = b"";
}

/// Keeps only the quoted lines, unless the pattern or its code block is in the reply.
fn unquote(lines: &mut [Line<'_>]) {
    let is_quoted = |line: &Line<'_>| line.bytes.starts_with(b">");
    if !lines.iter().any(is_quoted) || lines.iter().any(|&line| rle::is_header(line) || after_opening(line).is_some()) {
        return;
    }
    // A single quoted line such as `> ...` or `> xoxo` is more likely prose than cells.
    let is_single = lines.iter().filter(|line| is_quoted(line)).count() == 1;
    let mut follows_row = false;
    for line in lines {
        // A row that has lost its `>` is kept, so that it is rejected for its indentation.
        if !(is_quoted(line) || (follows_row && plaintext::is_row(*line))) {
            blank(line);
        }
        while let Some(rest) = line.after(">") {
            // Spaces after the last `>` count as indentation, which must be the same for all rows of plaintext.
            *line = Line { indent: line.bytes.len() - rest.bytes.len(), ..rest };
        }
        follows_row = !line.bytes.is_empty() && plaintext::is_row(*line);
        if follows_row && is_single {
            blank(line);
        }
    }
}

/// What follows the start of a code block on its line. A Markdown fence is followed only by a language's name.
fn after_opening(line: Line<'_>) -> Option<Line<'_>> {
    let fence = line.after("```").or(line.after("~~~"));
    let is_language = |rest: &Line<'_>| rest.bytes.iter().all(|c| c.is_ascii_alphabetic() || b"`~".contains(c));
    let tag = |at: usize| Line { bytes: &line.bytes[at..], start: line.start + at, indent: 0 }.after("[code]");
    let fence = fence.map(|rest| if is_language(&rest) { Line { bytes: b"", ..rest } } else { rest });
    fence.or_else(|| memchr::memchr_iter(b'[', line.bytes).find_map(tag))
}

/// What comes before the end of a code block on its line.
fn before_closing(line: Line<'_>) -> Option<Line<'_>> {
    let before = |end: &&[u8]| line.bytes.windows(end.len()).position(|bytes| bytes.eq_ignore_ascii_case(end));
    let at = [b"```".as_slice(), b"~~~", b"[/code]"].iter().find_map(before)?;
    Some(Line { bytes: line.bytes[..at].trim_ascii_end(), ..line })
}

fn keep_code_block(text: &[u8], lines: &mut [Line<'_>]) -> Result<()> {
    let opening = |(number, line): (usize, &Line<'_>)| after_opening(*line).map(|_| number);
    let Some(start) = lines.iter().enumerate().find_map(opening) else { return Ok(()) };
    lines[..start].iter_mut().for_each(blank);
    lines[start] = after_opening(lines[start]).unwrap_or(lines[start]);
    let mut is_inside = true;
    for line in &mut lines[start..] {
        if !is_inside && after_opening(*line).is_some() {
            let error = Error::input("there is a second code block, so it is not clear which is the pattern");
            return Err(error.at(text, line.span()).help("keep one pattern in a file"));
        } else if !is_inside {
            blank(line);
        } else if let Some(last) = before_closing(*line) {
            *line = last;
            is_inside = false;
        }
    }
    Ok(())
}
