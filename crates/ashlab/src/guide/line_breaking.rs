//! Breaking text into lines.

use super::block::{Block, Element};
use super::fonts::Style;

/// Stretches of one style, each with its distance from the left edge.
type Line = Vec<(f32, Style, String)>;

const ELLIPSIS: &str = "…";
const SHORT_WORD: usize = 12;
/// A narrower column has no room to keep two words together.
const MIN_WIDTH_TO_JOIN: f32 = 200.0;

/// A paragraph in which `**` starts and ends bold, and straight quotes are curled.
pub(super) fn prose(text: &str, style: Style, width: f32) -> Block {
    let mut text = curled(text);
    // A short last word is not left alone on its line.
    if let Some(space) = text.rfind(' ').filter(|space| width > MIN_WIDTH_TO_JOIN && text.len() - space <= SHORT_WORD) {
        text.replace_range(space..=space, "\u{a0}");
    }
    block(lines(text.split("**").zip([style, style.bold()].into_iter().cycle()), width), style)
}

/// Text as it is, cut short after `max_lines` lines.
pub(super) fn plain(text: &str, style: Style, width: f32, max_lines: usize) -> Block {
    // No letter is narrower than a point, so the rest need not be measured.
    let text: String = text.chars().take(max_lines * width as usize).collect();
    let mut lines = lines([(&*text, style)], width);
    if lines.len() > max_lines {
        lines.truncate(max_lines);
        if let Some((_, _, last)) = lines.last_mut().and_then(|line| line.last_mut()) {
            while style.width(last) + style.width(ELLIPSIS) > width && last.pop().is_some() {}
            *last += ELLIPSIS;
        }
    }
    block(lines, style)
}

/// One line that ends at `right`.
pub(super) fn right_aligned(text: &str, style: Style, right: f32) -> Block {
    block(vec![vec![(right - style.width(text), style, text.into())]], style)
}

fn curled(text: &str) -> String {
    let before = std::iter::once(' ').chain(text.chars());
    let curl = |(before, letter): (char, char)| match (letter, before == ' ') {
        ('\'', true) => '‘',
        ('\'', false) => '’',
        ('"', true) => '“',
        ('"', false) => '”',
        _ => letter,
    };
    before.zip(text.chars()).map(curl).collect()
}

fn block(lines: Vec<Line>, style: Style) -> Block {
    let (height, baseline) = (lines.len() as f32 * style.leading, style.leading / 2.0 + style.size * 0.35);
    let elements = lines.into_iter().enumerate().flat_map(|(row, line)| {
        line.into_iter()
            .map(move |(x, own, text)| ([x, baseline + row as f32 * style.leading], Element::Text(own, text)))
    });
    Block { height, elements: elements.collect() }
}

/// A word may change style, as when a comma follows bold. One that is wider than a line is broken anywhere.
fn words<'a>(spans: impl IntoIterator<Item = (&'a str, Style)>, width: f32) -> Vec<Vec<(Style, String, f32)>> {
    let mut words = vec![Vec::new()];
    for (span, style) in spans {
        for (index, word) in span.split([' ', '\t', '\n']).map(|word| style.printable(word)).enumerate() {
            let (mut rest, mut is_new) = (&*word, index > 0);
            loop {
                let (end, wide) = fitting(rest, style, width);
                words.extend(is_new.then(Vec::new));
                if let Some(word) = words.last_mut().filter(|_| end > 0) {
                    word.push((style, rest[..end].to_string(), wide));
                }
                (rest, is_new) = (&rest[end..], true);
                if rest.is_empty() {
                    break;
                }
            }
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The bytes of `word` that fit, which are at least one letter's, and their width.
fn fitting(word: &str, style: Style, width: f32) -> (usize, f32) {
    let whole = style.width(word);
    if whole <= width {
        return (word.len(), whole);
    }
    let ends = word.char_indices().map(|(start, letter)| start + letter.len_utf8());
    let fits = ends.enumerate().take_while(|&(index, end)| index == 0 || style.width(&word[..end]) <= width);
    (fits.last().map_or(word.len(), |(_, end)| end), width)
}

fn lines<'a>(spans: impl IntoIterator<Item = (&'a str, Style)>, width: f32) -> Vec<Line> {
    let (mut lines, mut line, mut x) = (Vec::new(), Line::new(), 0.0);
    for word in words(spans, width) {
        if !line.is_empty() && x + word.iter().map(|(_, _, wide)| wide).sum::<f32>() > width {
            lines.push(std::mem::take(&mut line));
            x = 0.0;
        }
        for (index, (style, text, wide)) in word.into_iter().enumerate() {
            match line.last_mut() {
                Some((_, own, before)) if *own == style => {
                    *before += &format!("{}{text}", if index == 0 { " " } else { "" })
                }
                _ => line.push((x, style, text)),
            }
            x += wide;
        }
        x += line.last().map_or(0.0, |(_, style, _)| style.width(" "));
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}
