//! Reading macrocell files.

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result, bail, parse_count};
use ashlab_grid::{CENTRE, CellStates, CellsBuilder, LEAF_LEVEL, Leaf, MAX_LEVEL, MAX_PLANES, TreeBuilder, leaf_row};
use ashlab_rule::Rule;

use super::{PICTURE_LEVEL, ROOT_LEVEL, SIGNATURE};
use crate::{Pattern, ReadOptions, check_state, nonblank_lines};

/// The most memory that a line needs during reading: this much, and as much again for each plane.
const BYTES_PER_NODE: usize = 64;

struct Node {
    level: usize,
    /// An index into the patches if the node is smaller than a leaf, and otherwise into the tree.
    index: u32,
    is_used: bool,
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let mut lines = nonblank_lines(text).peekable();
    let (mut pattern, mut rule_line, mut last) = (Pattern::default(), None, 0..0);
    let stated_level = lines.peek().and_then(|&line| stated_level(line));
    while let Some(line) = lines.next_if(|line| line.bytes.starts_with(b"#") || line.after(SIGNATURE).is_some()) {
        let locate = |error: Error| error.at(text, line.span());
        last = line.span();
        if line.after("#FRAMES").is_some() {
            return Err(locate(Error::unsupported("this file holds a Golly timeline, which ashlab cannot read")));
        } else if let Some(rule) = line.after_marker("#R") {
            rule_line = Some(rule);
        } else if let Some(generation) = line.after_marker("#G") {
            pattern.world.generation = parse_count(&text::words(generation.bytes)).map_err(locate)?;
        } else if line.after(SIGNATURE).is_none() {
            pattern.notes.add_hash_line(line).map_err(locate)?;
        }
    }
    (pattern.rule, pattern.world.grid) = options.rule_and_grid(text, rule_line)?;

    let planes = pattern.rule.planes();
    let tree = TreeBuilder::new(planes);
    let mut reader = Reader { rule: &pattern.rule, nodes: Vec::new(), patches: Vec::new(), tree };
    for line in lines {
        if line.after_marker("#R").or(line.after_marker("#G")).is_some() {
            return Err(Error::input("the rule and generation must come before the first node").at(text, line.span()));
        } else if line.bytes.starts_with(b"#") {
            continue;
        }
        last = line.span();
        let locate = |error: Error| error.at(text, line.span());
        let bytes = BYTES_PER_NODE * (1 + planes) * reader.nodes.len();
        options.budget().check(bytes as u128, || "the file".into()).map_err(locate)?;
        reader.node(line).map_err(locate)?;
    }
    if let Some(level) = stated_level.filter(|&level| reader.nodes.last().is_none_or(|root| root.level < level)) {
        let cause = format!("the file is cut short: it ends before its root, of level {level}");
        return Err(Error::input(cause).at(text, last));
    }
    let states = reader.finish().map_err(|error| error.at(text, last.clone()))?;
    pattern.place_fixed(states, options).map_err(|error| error.at(text, rule_line.map_or(last, Line::span)))
}

fn stated_level(first: Line<'_>) -> Option<usize> {
    str::from_utf8(first.bytes).ok()?.split_once(ROOT_LEVEL)?.1.strip_suffix(')')?.parse().ok()
}

struct Reader<'a> {
    rule: &'a Rule,
    nodes: Vec<Node>,
    /// The planes of each square that is smaller than a leaf, in the top-left corner of one.
    patches: Vec<Leaf>,
    tree: TreeBuilder,
}

impl Reader<'_> {
    fn node(&mut self, line: Line<'_>) -> Result<()> {
        let patch = &mut [Leaf::default(); MAX_PLANES][..self.rule.planes()];
        if !line.bytes[0].is_ascii_digit() {
            patch[0] = picture(line.bytes)?;
            self.add_patch(PICTURE_LEVEL, patch);
            return Ok(());
        }
        let fields = line.bytes.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
        let numbers: Option<Vec<usize>> = fields.take(6).map(|word| str::from_utf8(word).ok()?.parse().ok()).collect();
        let Some(&[level, a, b, c, d]) = numbers.as_deref() else {
            bail!("a macrocell node is five whole numbers: its level, and its four quarters")
        };
        if !(1..=MAX_LEVEL).contains(&level) {
            return Err(Error::limit(format!("the level of a macrocell node must be from 1 to {MAX_LEVEL}")));
        }
        let mut quarters = [0; 4];
        for (corner, number) in [a, b, c, d].into_iter().enumerate().filter(|&(_, number)| number != 0) {
            if level == 1 {
                check_state(number, self.rule)?;
                (0..patch.len())
                    .for_each(|plane| patch[plane][corner / 2] |= ((number >> plane & 1) as u16) << (corner % 2));
                continue;
            }
            quarters[corner] = self.quarter(level, number)?;
            if level <= LEAF_LEVEL {
                paste(patch, self.patch(quarters[corner]), corner, 1 << (level - 1));
            }
        }
        if level <= LEAF_LEVEL {
            self.add_patch(level, patch);
        } else {
            self.nodes.push(Node { level, index: self.tree.node(level, quarters), is_used: false });
        }
        Ok(())
    }

    fn patch(&self, index: u32) -> &[Leaf] {
        &self.patches[index as usize * self.rule.planes()..][..self.rule.planes()]
    }

    fn add_patch(&mut self, level: usize, patch: &[Leaf]) {
        let index = if level == LEAF_LEVEL {
            self.tree.leaf(patch)
        } else {
            self.patches.extend(patch);
            (self.patches.len() / patch.len()) as u32 - 1
        };
        self.nodes.push(Node { level, index, is_used: false });
    }

    /// The index of node `number`, as a quarter of the node of `level` that is being read.
    fn quarter(&mut self, level: usize, number: usize) -> Result<u32> {
        let parent = self.nodes.len() + 1;
        let Some(quarter) = self.nodes.get_mut(number - 1) else {
            bail!("macrocell node {parent} refers to node {number}, which is not defined before it")
        };
        if quarter.level + 1 != level {
            let (found, needed) = (quarter.level, level - 1);
            let child = format!("node {number} has level {found}, not {needed}");
            bail!("macrocell node {parent} has a child of the wrong level: {child}");
        }
        quarter.is_used = true;
        Ok(quarter.index)
    }

    fn finish(mut self) -> Result<CellStates> {
        let mut cells = CellsBuilder::new(self.rule.planes());
        let Some(root) = self.nodes.pop() else { return Ok(CellStates::Rows(cells.finish())) };
        if let Some(unused) = self.nodes.iter().position(|node| !node.is_used && node.level >= root.level) {
            bail!("the file is cut short: its last node is not a root, as it leaves out node {}", unused + 1);
        }
        let patch = match root.level {
            ..LEAF_LEVEL => self.patch(root.index).to_vec(),
            LEAF_LEVEL => self.tree.finish(LEAF_LEVEL + 1, 0).leaf(root.index).to_vec(),
            _ => return Ok(CellStates::Tree(self.tree.finish(root.level, root.index))),
        };
        let [left, top] = CENTRE.map(|centre| centre - (1 << (root.level - 1)));
        (0..1 << root.level).for_each(|y| cells.put(left, top + y as i64, &leaf_row(&patch, y)));
        Ok(CellStates::Rows(cells.finish()))
    }
}

/// An 8×8 square of `.` and `*`, with `$` after each row.
fn picture(line: &[u8]) -> Result<Leaf> {
    let (mut rows, mut x, mut y) = (Leaf::default(), 0, 0);
    for &byte in line {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x.max(y) >= 1 << PICTURE_LEVEL => bail!("a macrocell leaf is 8 by 8 cells at most"),
            b'.' | b'*' => {
                rows[y] |= u16::from(byte == b'*') << x;
                x += 1;
            }
            _ => bail!("a macrocell line is a leaf of . * and $, or a node of five numbers"),
        }
    }
    Ok(rows)
}

fn paste(target: &mut [Leaf], quarter: &[Leaf], corner: usize, half: usize) {
    for (target, quarter) in target.iter_mut().zip(quarter) {
        for (row, cells) in target[corner / 2 * half..].iter_mut().zip(&quarter[..half]) {
            *row |= cells << (corner % 2 * half);
        }
    }
}
