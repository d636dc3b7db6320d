//! Writing macrocell files.

use std::io::{self, Write};

use ashlab_base::Budget;
use ashlab_grid::{LEAF_LEVEL, Leaf, Quadtree, Quarters, World};
use rustc_hash::FxHashMap;

use super::{PICTURE_LEVEL, ROOT_LEVEL, SIGNATURE};
use crate::Pattern;
use crate::pattern_formats::saved_settings;

pub(crate) fn write(pattern: &Pattern, budget: Budget, out: &mut dyn Write) -> io::Result<()> {
    let (rule, World { grid, generation, .. }) = (&pattern.rule, &pattern.world);
    let tree = pattern.world.states.tree(rule.planes(), budget).map_err(io::Error::other)?;
    let level = if tree.root() == 0 { String::new() } else { format!("{ROOT_LEVEL}{}", tree.level()) };
    writeln!(out, "{SIGNATURE} (ashlab {}{level})", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "#R {}\n#G {generation}", rule.notation_on(grid))?;
    saved_settings::notes(pattern, false)?.write_hash_lines(out)?;
    let sizes = (LEAF_LEVEL + 1..=tree.level()).map(|level| tree.nodes(level).len());
    let numbers = [tree.leaves().len()].into_iter().chain(sizes).map(|size| vec![0; size]).collect();
    let (pictures, parts) = Default::default();
    let mut writer = Writer { out, tree: &tree, as_pictures: rule.states() == 2, lines: 0, numbers, pictures, parts };
    writer.square(tree.level(), tree.root()).map(drop)
}

/// Each square is written directly after its quarters, as in Golly. A truncated file is then rarely a complete tree.
struct Writer<'a> {
    out: &'a mut dyn Write,
    tree: &'a Quadtree,
    as_pictures: bool,
    lines: u32,
    /// The line number of each square written so far: for each level of the tree, and for squares smaller than a leaf.
    numbers: Vec<Vec<u32>>,
    pictures: FxHashMap<[u8; 8], u32>,
    parts: FxHashMap<(u8, Quarters), u32>,
}

impl Writer<'_> {
    /// Writes a square of the tree unless that has been done, and returns its number.
    fn square(&mut self, level: usize, index: u32) -> io::Result<u32> {
        let known = self.numbers[level - LEAF_LEVEL][index as usize];
        if index == 0 || known != 0 {
            return Ok(known);
        }
        let mut quarters = [0; 4];
        for (corner, quarter) in quarters.iter_mut().enumerate() {
            *quarter = match level {
                LEAF_LEVEL => self.part(self.tree.leaf(index), level - 1, corner_of(corner, level, [0, 0]))?,
                _ => self.square(level - 1, self.tree.nodes(level)[index as usize][corner])?,
            };
        }
        self.numbers[level - LEAF_LEVEL][index as usize] = self.lines + 1;
        self.line(self.lines + 1, || node_line(level, quarters))
    }

    /// Like `square`, for a square inside a leaf. At level 0, the number is the cell's state.
    fn part(&mut self, leaf: &[Leaf], level: usize, [x, y]: [usize; 2]) -> io::Result<u32> {
        if level == 0 {
            return Ok(leaf.iter().rev().fold(0, |state, plane| 2 * state + u32::from(plane[y] >> x & 1)));
        }
        if self.as_pictures && level == PICTURE_LEVEL {
            let rows: [u8; 8] = std::array::from_fn(|row| (leaf[0][y + row] >> x) as u8);
            let number = if rows == [0; 8] { 0 } else { *self.pictures.entry(rows).or_insert(self.lines + 1) };
            return self.line(number, || picture_line(rows));
        }
        let mut quarters = [0; 4];
        for (corner, quarter) in quarters.iter_mut().enumerate() {
            *quarter = self.part(leaf, level - 1, corner_of(corner, level, [x, y]))?;
        }
        let number =
            if quarters == [0; 4] { 0 } else { *self.parts.entry((level as u8, quarters)).or_insert(self.lines + 1) };
        self.line(number, || node_line(level, quarters))
    }

    /// Writes line `number` if it is the next one.
    fn line(&mut self, number: u32, text: impl FnOnce() -> String) -> io::Result<u32> {
        if number > self.lines {
            self.lines = number;
            self.out.write_all(text().as_bytes())?;
        }
        Ok(number)
    }
}

fn corner_of(corner: usize, level: usize, [x, y]: [usize; 2]) -> [usize; 2] {
    [x + ((corner % 2) << (level - 1)), y + ((corner / 2) << (level - 1))]
}

fn node_line(level: usize, [a, b, c, d]: Quarters) -> String {
    format!("{level} {a} {b} {c} {d}\n")
}

fn picture_line(rows: [u8; 8]) -> String {
    let used = rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1);
    let row =
        |&row: &u8| (0..8 - row.leading_zeros()).map(move |x| if row >> x & 1 == 1 { '*' } else { '.' }).chain(['$']);
    rows[..used].iter().flat_map(row).chain(['\n']).collect()
}
