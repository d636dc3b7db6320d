//! Patterns pasted from a forum, a chat or a mail. What surrounds them is taken off here, before any parser sees them.
//! Every line keeps its number, so that an error points at the right place.

use ashlab_base::text::{self, Line};
use ashlab_base::typography::MAX_PASTED_BYTES;
use ashlab_base::{Error, Result};
use memchr::memmem;

use crate::{plaintext, rle};

/// Lines that begin a file of some other format than RLE.
const SIGNATURES: [&str; 4] = ["#Life ", "#MCell", "[M2]", "!Name:"];

/// Whether `text` has a tag such as only HTML or XML would. An address in angle brackets is none.
pub(crate) fn is_markup(text: &[u8]) -> bool {
    let text = text[..text.len().min(MAX_PASTED_BYTES)].to_ascii_lowercase();
    let tags = ["<!doctype", "<?xml", "<html", "<body", "<svg", "</"];
    tags.iter().any(|tag| memmem::find(&text, tag.as_bytes()).is_some())
}

/// `text` without mail quoting, without what lies outside a code block, and with any title turned into comments.
pub(crate) fn unwrapped(text: &[u8]) -> Result<Option<Vec<u8>>> {
    if text.len() > MAX_PASTED_BYTES || is_markup(text) {
        return Ok(None);
    }
    let mut lines: Vec<_> = text::lines(text, 0).collect();
    unquote(&mut lines);
    unfence(text, &mut lines)?;
    lines.iter_mut().for_each(|line| *line = inline_pattern(*line).unwrap_or(*line));
    let is_signed = |line: &Line<'_>| SIGNATURES.iter().any(|signature| line.after(signature).is_some());
    let signed = lines.iter().position(is_signed).filter(|_| !lines.iter().any(|&line| rle::is_header(line)));
    lines[..signed.unwrap_or(0)].iter_mut().for_each(blank);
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
        let width = rest.after("x").and_then(|rest| rest.after("="));
        let digits = |width: Line<'_>| width.bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let after = width.filter(|&width| digits(width) > 0).map(|width| Line {
            bytes: &width.bytes[digits(width)..],
            start: width.start + digits(width),
            ..width
        });
        after.and_then(|after| after.after(",")?.after("y")?.after("=")).is_some()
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
    // One quoted line such as `> ...` or `> xoxo` is more likely words than cells.
    let is_lone = lines.iter().filter(|line| is_quoted(line)).count() == 1;
    let mut follows_row = false;
    for line in lines {
        // A row that has lost its mark stays, and is then refused for its indentation.
        if !(is_quoted(line) || (follows_row && plaintext::is_row(*line))) {
            blank(line);
        }
        while let Some(rest) = line.after(">") {
            // Spaces after the last mark count as indentation, which plaintext must keep even.
            *line = Line { indent: line.bytes.len() - rest.bytes.len(), ..rest };
        }
        follows_row = !line.bytes.is_empty() && plaintext::is_row(*line);
        if follows_row && is_lone {
            blank(line);
        }
    }
}

/// What follows the start of a code block on its line. A Markdown fence is followed only by a language's name.
fn after_opening(line: Line<'_>) -> Option<Line<'_>> {
    let fence = line.after("```").or(line.after("~~~"));
    let is_language =
        |rest: &Line<'_>| rest.bytes.iter().all(|byte| byte.is_ascii_alphabetic() || b"`~".contains(byte));
    let tag = |at: usize| Line { bytes: &line.bytes[at..], start: line.start + at, indent: 0 }.after("[code]");
    let fence = fence.map(|rest| if is_language(&rest) { Line { bytes: b"", ..rest } } else { rest });
    fence.or_else(|| memchr::memchr_iter(b'[', line.bytes).find_map(tag))
}

/// What comes before the end of a code block on its line.
fn before_closing(line: Line<'_>) -> Option<Line<'_>> {
    let before =
        |closing: &&[u8]| line.bytes.windows(closing.len()).position(|bytes| bytes.eq_ignore_ascii_case(closing));
    let at = [b"```".as_slice(), b"~~~", b"[/code]"].iter().find_map(before)?;
    Some(Line { bytes: line.bytes[..at].trim_ascii_end(), ..line })
}

fn unfence(text: &[u8], lines: &mut [Line<'_>]) -> Result<()> {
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
            (*line, is_inside) = (last, false);
        }
    }
    Ok(())
}
