//! Writing extended RLE.

use std::io::{self, Write};

use ashlab_base::Budget;
use ashlab_base::text::MAX_BYTES;
use ashlab_grid::{CellStates, LEAF_SIDE, Leaf, Quadtree, Rect, World, leaf_row};
use ashlab_rule::Rule;

use crate::Pattern;
use crate::pattern_formats::run_builder::MAX_RUN;
use crate::pattern_formats::{cell_table, rle_3d, saved_settings, too_large_for};

const LINE_LENGTH: usize = 70;

/// Estimates the size without expanding the tree: a few bytes for each run, and a long gap before each row of a leaf.
fn would_fit(tree: &Quadtree) -> bool {
    let runs = |leaf: &[Leaf]| {
        (0..LEAF_SIDE).flat_map(|y| leaf_row(leaf, y)).map(|row| (row & !(row << 1)).count_ones() as u16).sum()
    };
    tree.total(runs) * 3u8 + tree.occupied_rows() * 8u8 <= MAX_BYTES.into()
}

pub(crate) fn write(pattern: &Pattern, budget: Budget, out: &mut dyn Write) -> io::Result<()> {
    let (rule, World { grid, generation, .. }) = (&pattern.rule, &pattern.world);
    if grid.is_graph() {
        return cell_table::write(pattern, out);
    } else if !grid.is_flat() {
        return rle_3d::write(pattern, budget, out);
    }
    let fits = !matches!(&pattern.world.states, CellStates::Tree(tree) if !would_fit(tree));
    let cells = fits.then(|| pattern.world.states.shape(budget).ok()).flatten().ok_or_else(|| too_large_for("RLE"))?;
    let rect = cells.bounds().unwrap_or(Rect::centred(0, 0));
    let corner = pattern.bounds().unwrap_or(rect.into());
    // Golly reads this line only if it is the first.
    writeln!(out, "#CXRLE Pos={},{} Gen={generation}", corner.x, corner.y)?;
    saved_settings::notes(pattern, true)?.write_hash_lines(out)?;
    writeln!(out, "x = {}, y = {}, rule = {}", rect.width(), rect.height(), rule.notation_on(grid))?;

    let mut lines = Lines::new(out);
    let (mut next_x, mut row) = (rect.left, rect.top);
    cells.for_each_run(|x, y, length, state| {
        if y > row {
            lines.item((y - row) as u64, (None, b'$'));
            (next_x, row) = (rect.left, y);
        }
        if x > next_x {
            lines.item((x - next_x) as u64, letters(rule, 0));
        }
        for done in (0..length).step_by(MAX_RUN as usize) {
            lines.item(MAX_RUN.min(length - done), letters(rule, state));
        }
        next_x = x + length as i64;
    });
    lines.finish(rule.embedded_file())
}

pub(crate) fn letters(rule: &Rule, state: u8) -> (Option<u8>, u8) {
    match (rule.states(), state) {
        (2, 0) => (None, b'b'),
        (2, _) => (None, b'o'),
        (_, 0) => (None, b'.'),
        _ => ((state > 24).then(|| b'o' + (state - 1) / 24), b'A' + (state - 1) % 24),
    }
}

/// Wraps items into lines. The first write error is returned by `finish`.
pub(crate) struct Lines<'a> {
    out: &'a mut dyn Write,
    pending: Vec<u8>,
    column: usize,
    written: io::Result<()>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(out: &'a mut dyn Write) -> Self {
        Self { out, pending: Vec::new(), column: 0, written: Ok(()) }
    }

    pub(crate) fn finish(mut self, trailer: Option<&str>) -> io::Result<()> {
        self.item(1, (None, b'!'));
        self.pending.push(b'\n');
        self.pending.extend(trailer.iter().flat_map(|text| "\n".bytes().chain(text.bytes())));
        self.flush();
        self.written
    }

    #[inline]
    pub(crate) fn item(&mut self, count: u64, (prefix, letter): (Option<u8>, u8)) {
        let digits = if count < 10 { usize::from(count > 1) } else { count.ilog10() as usize + 1 };
        let length = digits + 1 + usize::from(prefix.is_some());
        if self.column + length > LINE_LENGTH {
            self.pending.push(b'\n');
            self.column = 0;
            if self.pending.len() > 1 << 16 {
                self.flush();
            }
        }
        if count < 10 {
            // Writing the digit always, and keeping it sometimes, avoids a branch that a soup makes unpredictable.
            self.pending.push(b'0' + count as u8);
            self.pending.truncate(self.pending.len() - 1 + digits);
        } else {
            self.pending.extend(count.to_string().bytes());
        }
        self.pending.extend(prefix);
        self.pending.push(letter);
        self.column += length;
    }

    fn flush(&mut self) {
        if self.written.is_ok() {
            self.written = self.out.write_all(&self.pending);
        }
        self.pending.clear();
    }
}
