//! Writing extended RLE.

use std::io::{self, Write};

use crate::grid::Rect;
use crate::pattern::{Label, Notes, Pattern};

const LINE_LENGTH: usize = 70;

pub(crate) fn write(pattern: &Pattern, out: &mut dyn Write) -> io::Result<()> {
    let Label { rule, grid, generation, notes: Notes { name, author, comments } } = &pattern.label;
    let rect = pattern.cells.bounds().unwrap_or(Rect::centred(0, 0));
    // Golly reads this line only if it is the first.
    writeln!(out, "#CXRLE Pos={},{} Gen={generation}", rect.left, rect.top)?;
    let named = [('N', name), ('O', author)].into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
    for (key, value) in named.chain(comments.iter().map(|comment| ('C', comment))) {
        writeln!(out, "{}", format!("#{key} {value}").trim_end())?;
    }
    writeln!(out, "x = {}, y = {}, rule = {rule}{}", rect.width(), rect.height(), grid.suffix())?;

    let letter = |state: u8| match (rule.states(), state) {
        (2, 0) => b'b',
        (2, _) => b'o',
        (_, 0) => b'.',
        _ => b'A' + state - 1,
    };
    let mut lines = Lines { out, pending: Vec::new(), column: 0, written: Ok(()) };
    let (mut next_x, mut row) = (rect.left, rect.top);
    pattern.cells.for_each_run(|x, y, length, state| {
        if y > row {
            lines.item((y - row) as u64, b'$');
            (next_x, row) = (rect.left, y);
        }
        if x > next_x {
            lines.item((x - next_x) as u64, letter(0));
        }
        lines.item(length, letter(state));
        next_x = x + length as i64;
    });
    lines.item(1, b'!');
    lines.pending.push(b'\n');
    lines.flush();
    lines.written
}

/// Wraps items into lines, and keeps the first error for the end.
struct Lines<'a> {
    out: &'a mut dyn Write,
    pending: Vec<u8>,
    column: usize,
    written: io::Result<()>,
}

impl Lines<'_> {
    #[inline]
    fn item(&mut self, count: u64, letter: u8) {
        let digits = if count < 10 { usize::from(count > 1) } else { count.ilog10() as usize + 1 };
        if self.column + digits >= LINE_LENGTH {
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
        self.pending.push(letter);
        self.column += digits + 1;
    }

    fn flush(&mut self) {
        if self.written.is_ok() {
            self.written = self.out.write_all(&self.pending);
        }
        self.pending.clear();
    }
}
