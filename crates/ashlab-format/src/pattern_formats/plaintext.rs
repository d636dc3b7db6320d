//! Plaintext (`.cells`): a picture of dots and letters, below comments that start with `!`. People also draw live cells
//! as `#`, and put spaces between the cells.

use std::io::{self, Write};

use ashlab_base::text::{self, Line};
use ashlab_base::{Budget, Error, Result};
use ashlab_grid::{CellsBuilder, Grid, World};
use ashlab_rule::Rule;

use super::{comments, rle, saved_settings, too_large_for};
use crate::{DeclaredBounds, Pattern, ReadOptions};

const LETTERS: &[u8] = b"O*oXx";
const HASH: &[u8] = b"#";

/// The comment that holds the position and the generation, as in RLE.
const EXTENSION: &str = "CXRLE";

fn is_drawn_with(line: Line<'_>, live: &[u8]) -> bool {
    line.bytes.iter().all(|byte| b". \t".contains(byte) || live.contains(byte))
}

pub(crate) fn is_row(line: Line<'_>) -> bool {
    is_drawn_with(line, LETTERS) || is_drawn_with(line, HASH)
}

struct Style {
    live: &'static [u8],
    /// The bytes from one cell to the next.
    step: usize,
    /// Where the first row starts. Above it, a line that starts with `#` is a comment.
    start: usize,
}

impl Style {
    fn of(text: &[u8]) -> Result<Self> {
        let lines = |start| text::lines(text, start).filter(|line| !line.bytes.is_empty() && line.bytes[0] != b'!');
        let is_lettered =
            |line: &Line<'_>| line.bytes[0] != b'#' && line.bytes.iter().any(|byte| LETTERS.contains(byte));
        let (live, first) = match lines(0).find(is_lettered) {
            Some(lettered) => {
                // A row of `#` above rows of letters mixes two styles. It is rejected when it is read.
                let is_hash_row = |line: &Line<'_>| {
                    is_drawn_with(*line, HASH) && line.bytes.contains(&b'.') && line.bytes.len() == lettered.bytes.len()
                };
                (LETTERS, lines(0).find(|line| line.bytes[0] != b'#' || is_hash_row(line)))
            }
            None => (HASH, first_hash_row(text)?),
        };
        let first = first.ok_or_else(|| Error::input("no pattern found: the file holds only comments"))?;
        let wide = lines(first.start).find(|line| line.bytes.len() > 1).unwrap_or(first);
        let step = 1 + wide.bytes[1..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        if step > 1 && !lines(first.start).any(|line| line.bytes.contains(&b'.')) {
            let error = Error::input("it is not clear whether the spaces are dead cells, or only part the cells");
            return Err(error.at(text, wide.span()).help("write dead cells as dots, or leave the spaces out"));
        }
        Ok(Self { live, step, start: first.start })
    }

    fn read_row(&self, text: &[u8], line: Line<'_>, y: i64, cells: &mut CellsBuilder) -> Result<()> {
        let unexpected_at =
            |at: usize, help: &str| text::unexpected(text, line.start + at, "in a plaintext row").help(help);
        let is_gap = |at: usize| !at.is_multiple_of(self.step);
        if self.step > 1
            && let Some(at) = (0..line.bytes.len()).find(|&at| is_gap(at) != line.bytes[at].is_ascii_whitespace())
        {
            return Err(unexpected_at(at, "put the same space between all cells, or none"));
        }
        for (x, chunk) in (0..).step_by(64).zip(line.bytes.chunks(64 * self.step)) {
            let mut word = 0;
            for (bit, byte) in chunk.iter().step_by(self.step).enumerate() {
                if self.live.contains(byte) {
                    word |= 1 << bit;
                } else if *byte != b'.' {
                    let help = "a dead cell is . and the live ones are all O, or all #";
                    return Err(unexpected_at((x + bit) * self.step, help));
                }
            }
            cells.put(x as i64, y, &[word]);
        }
        Ok(())
    }
}

/// The first row of a picture in `#` and `.`, which may lie below comments that start with `#` too.
fn first_hash_row(text: &[u8]) -> Result<Option<Line<'_>>> {
    let lines = |start| text::lines(text, start).filter(|line| !line.bytes.starts_with(b"!"));
    let is_comment = |line: &Line<'_>| line.bytes.starts_with(HASH) && !is_drawn_with(*line, HASH);
    let is_dotted = |line: &Line<'_>| !is_comment(line) && line.bytes.contains(&b'.');
    let top = lines(0).find(|line| !line.bytes.is_empty());
    let Some(comment) = lines(0).take_while(|line| !is_dotted(line)).filter(is_comment).last() else {
        return Ok(top.filter(|_| text.trim_ascii() != HASH));
    };
    // Directly below a comment, a line of only `#` is a row if it is as wide as the others, and otherwise a border.
    let mut widths = lines(comment.start).filter(is_dotted).map(|line| line.bytes.len());
    let width = widths.next().filter(|&first| widths.all(|width| width == first));
    let mut below = lines(comment.start).skip(1).peekable();
    while let Some(line) = below.next_if(|line| line.bytes.starts_with(HASH) && !is_dotted(line)) {
        let is_border =
            top.is_some_and(|top| top.bytes == line.bytes) || below.peek().is_none_or(|next| next.bytes.is_empty());
        match width {
            _ if is_border => {}
            Some(width) if width == line.bytes.len() => return Ok(Some(line)),
            Some(_) => {}
            None => {
                let error = Error::input("it is not clear whether this line is a row of cells or part of the comment");
                return Err(error.at(text, line.span()).help("start comments with !, or put an empty line below them"));
            }
        }
    }
    Ok(below.find(|line| !line.bytes.is_empty()))
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let (style, rule_line) = (Style::of(text)?, comments::stated_rule(text));
    let (rule, grid) = options.rule_and_grid(text, rule_line).map_err(|error| match rule_line {
        Some(_) => error.suggest("rule", "overrides a rule in a comment"),
        None => error,
    })?;
    let (mut pattern, mut declared) = (Pattern::empty(rule, grid), DeclaredBounds::default());
    let mut cells = CellsBuilder::new(pattern.rule.planes());
    let lacks_rule = rule_line.is_none() && options.rule.is_none();
    let (mut first_row, mut y, mut has_position_line) = (None::<Line<'_>>, 0, false);
    for line in text::lines(text, 0).skip_while(|line| line.bytes.is_empty()) {
        let locate = |error: Error| error.at(text, line.span());
        if rule_line.is_some_and(|rule| line.span().contains(&rule.start)) {
            continue;
        } else if line.after_marker("#R").or(line.after_marker("#P")).is_some() {
            return Err(locate(Error::input("#R and #P belong to Life 1.05, which has only . and * in its rows")));
        } else if let Some(comment) = line.after("!").or(line.after("#").filter(|_| line.start < style.start)) {
            if let Some(fields) = comment.after(EXTENSION).filter(|_| !has_position_line) {
                rle::read_cxrle(text, fields, &mut declared, &mut pattern.world)?;
                has_position_line = true;
                continue;
            } else if let Some(other) = comments::other_rule(comment).filter(|_| lacks_rule) {
                let cause = format!("a comment mentions the rule {other}, so it is not clear which rule is meant");
                let error = Error::input(cause).suggest_value("rule", other, "uses that one");
                return Err(locate(error.suggest_value("rule", "Life", "ignores the comment")));
            }
            pattern.notes.add(comment.after("Name:"), comment.after("Author:"), comment).map_err(locate)?;
            continue;
        }
        if !line.bytes.is_empty() {
            if line.indent != first_row.get_or_insert(line).indent {
                let error = Error::input("this row is indented differently from the first");
                return Err(locate(error.help("write dead cells as dots, not spaces")));
            }
            style.read_row(text, line, y, &mut cells)?;
            options.budget().check_pattern(cells.bytes()).map_err(locate)?;
            declared.size = [declared.size[0].max(line.bytes.len().div_ceil(style.step) as i64), y + 1];
        }
        y += 1;
    }
    pattern.place(cells.finish(), declared, options).map_err(|error| error.at(text, first_row.map_or(0..0, Line::span)))
}

/// Rejects a rule with more than one live state.
pub(crate) fn check_rule(rule: &Rule) -> Result<()> {
    let cause = || format!("a .cells file has one live state, so it cannot hold {rule}");
    if rule.states() == 2 { Ok(()) } else { Err(Error::unsupported(cause()).help("write .rle instead")) }
}

pub(crate) fn write(pattern: &Pattern, budget: Budget, out: &mut dyn Write) -> io::Result<()> {
    let is_small = pattern.bounds().is_none_or(|bounds| (bounds.width + 1u8) * bounds.height <= text::MAX_BYTES.into());
    let cells = is_small.then(|| pattern.world.states.shape(budget).ok()).flatten();
    let cells = cells.ok_or_else(|| too_large_for("plaintext"))?;
    write_comments(pattern, out)?;
    let Some(rect) = cells.bounds() else { return writeln!(out, ".") };
    let width = rect.width() as usize;
    let mut picture = [vec![b'.'; width], vec![b'\n']].concat().repeat(rect.height() as usize);
    cells.for_each_run(|x, y, length, _| {
        picture[(y - rect.top) as usize * (width + 1) + (x - rect.left) as usize..][..length as usize].fill(b'O');
    });
    out.write_all(&picture)
}

/// Writes the rule, position and generation before the other comments, unless a reader would assume them anyway.
fn write_comments(pattern: &Pattern, out: &mut dyn Write) -> io::Result<()> {
    let (rule, World { grid, generation, .. }) = (&pattern.rule, &pattern.world);
    let mut notes = saved_settings::notes(pattern, false)?;
    let all_notes = || notes.name.iter().chain(&notes.author).chain(&notes.comments);
    let (x, y) = pattern.bounds().map(|live| (live.x, live.y)).unwrap_or_default();
    let has_rule =
        *rule != Rule::default() || *grid != Grid::PLANE || all_notes().any(|words| comments::affects_rule(words));
    let is_like_position =
        |note: &String| note.get(..EXTENSION.len()).is_some_and(|start| start.eq_ignore_ascii_case(EXTENSION));
    let is_moved = x.bits() + y.bits() + generation.bits() > 0;
    let has_position = is_moved || *grid != Grid::PLANE || all_notes().any(is_like_position);
    let lines = [
        has_rule.then(|| format!("Rule: {rule}{}", grid.suffix())),
        has_position.then(|| format!("{EXTENSION} Pos={x},{y} Gen={generation}")),
    ];
    notes.comments.splice(..0, lines.into_iter().flatten());
    notes.write(["!Name: ", "!Author: ", "!"], out)
}
