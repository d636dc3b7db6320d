//! Patterns of three or more dimensions: RLE with `/` between slices, as in the RLE3 of Golly's 3D.lua.

use std::io::{self, Write};

use ashlab_base::text::{self, Line};
use ashlab_base::{Budget, Error, Result, ensure, parse_count};
use ashlab_grid::{CellStates, Cells, Grid, Surface, World};
use itertools::Itertools;

use super::rle::write::{Lines, letters};
use super::run_builder::RunBuilder;
use super::saved_settings;
use crate::{Pattern, ReadOptions, nonblank_lines};

pub(crate) const SIGNATURE: &str = "3D version=";
const VERSION: &str = "1";

pub(crate) fn write(pattern: &Pattern, budget: Budget, out: &mut dyn Write) -> io::Result<()> {
    let (rule, World { grid, generation, .. }) = (&pattern.rule, &pattern.world);
    let sides = grid.lengths();
    let extent = pattern.extent().unwrap_or(vec![(0, 1); sides.len()]);
    let position = extent.iter().zip(&sides).map(|((first, _), &side)| first + side as i64 / 2).join(",");
    let depths = extent[2..].iter().map(|(_, length)| length).join(",");
    let size = sides.iter().max().unwrap_or(&0);
    writeln!(out, "{SIGNATURE}{VERSION} size={size} pos={position} gen={generation} grid={grid}")?;
    saved_settings::notes(pattern, false)?.write_hash_lines(out)?;
    writeln!(out, "x={} y={} z={depths} rule={rule}", extent[0].1, extent[1].1)?;
    let (mut lines, mut reached) = (Lines::new(out), [0; 3]);
    pattern.world.states.rows(budget).map_err(io::Error::other)?.for_each_run(|x, y, length, state| {
        let position = grid.coordinates(x, y);
        let steps: Vec<_> = position.iter().zip(&extent).map(|(at, (first, _))| (at - first) as u64).collect();
        let slice = steps.iter().zip(&extent).skip(2).rev().fold(0, |slice, (at, (_, length))| slice * length + at);
        let skips = [(steps[0], letters(rule, 0)), (steps[1], (None, b'$')), (slice, (None, b'/'))];
        for (axis, (wanted, mark)) in skips.into_iter().enumerate().rev() {
            if wanted > reached[axis] {
                lines.item(wanted - reached[axis], mark);
                reached[..axis].fill(0);
                reached[axis] = wanted;
            }
        }
        lines.item(length, letters(rule, state));
        reached[0] += length;
    });
    lines.finish(None)
}

fn after_key(line: Line<'_>, key: &str) -> Option<String> {
    let words = format!(" {}", text::words(line.bytes)).replace(" =", "=").replace("= ", "=");
    words.split_once(&format!(" {key}=")).map(|(_, rest)| rest.into())
}

fn word(line: Line<'_>, key: &str) -> Option<String> {
    after_key(line, key)?.split(' ').next().map(|word| word.trim_end_matches(',').into())
}

fn numbers(line: Line<'_>, key: &str) -> Result<Vec<i64>> {
    let number = |digits: &str| digits.parse::<i32>().ok().filter(|&number| number >= 0).map(i64::from);
    let list = word(line, key).map_or(Some(Vec::new()), |list| list.split(',').map(number).collect());
    list.ok_or_else(|| Error::input(format!("{key}= takes whole numbers from 0")))
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let mut lines = nonblank_lines(text).peekable();
    let first = lines.next().ok_or_else(|| Error::input("the file is empty"))?;
    let in_first = |error: Error| error.at(text, first.span());
    if word(first, "version").as_deref() != Some(VERSION) {
        return Err(in_first(Error::unsupported(format!("this ashlab reads only version {VERSION} of this format"))));
    }
    let mut pattern = Pattern::default();
    while let Some(line) = lines.next_if(|line| line.bytes.starts_with(b"#")) {
        pattern.notes.add_hash_line(line)?;
    }
    let header = lines.next().filter(|&line| word(line, "z").is_some());
    let header = header.ok_or_else(|| in_first(Error::input("a line such as `x=3 y=3 z=2 rule=4555` must follow")))?;
    let in_header = |error: Error| error.at(text, header.span());
    pattern.rule =
        options.rule_and_suffix(&after_key(header, "rule").unwrap_or("5766".into()), text).map_err(in_header)?.0;
    pattern.world.generation =
        word(first, "gen").map_or(Ok(0u8.into()), |count| parse_count(&count)).map_err(in_first)?;
    let side = |key| numbers(header, key).map_err(in_header);
    let size = [side("x")?, side("y")?, side("z")?].concat();
    let file_grid = match (word(first, "grid"), &numbers(first, "size").map_err(in_first)?[..]) {
        (Some(grid), _) => grid.parse(),
        (None, &[side]) => Grid::solid(Surface::TORUS, &vec![side as u64; size.len().max(3)]),
        _ => Err(Error::input("the first line needs size= or grid=")),
    };
    let file_grid = file_grid.map_err(in_first)?;
    pattern.world.grid = options.grid.clone().unwrap_or(file_grid.clone());
    let fits = |grid: &Grid| !grid.depths.is_empty() && grid.depths.len() + 2 == size.len();
    if !fits(&file_grid) || !fits(pattern.grid()) {
        let cause = format!("the pattern has {} dimensions, so it cannot lie on {}", size.len(), pattern.grid());
        return Err(in_header(Error::input(cause)));
    }
    let position = numbers(first, "pos").map_err(in_first)?;
    ensure!([0, size.len()].contains(&position.len()), in_first(Error::input("pos= takes a number for each axis")));
    let start = |(axis, side): (usize, usize)| {
        position.get(axis).filter(|_| !options.center).map_or(-(size[axis] / 2), |steps| steps - side as i64 / 2)
    };
    let corner: Vec<_> = file_grid.lengths().into_iter().enumerate().map(start).collect();
    let cells = cells(text, header.span().end, &pattern, &corner, &size, options.budget())?;
    Ok(pattern.with_states(CellStates::Rows(cells)))
}

fn cells(text: &[u8], from: usize, pattern: &Pattern, corner: &[i64], size: &[i64], budget: Budget) -> Result<Cells> {
    let grid = pattern.grid();
    let (mut runs, mut count, mut prefix, mut reached) = (RunBuilder::new(&pattern.rule), None::<i64>, 0, [0i64; 3]);
    let width = grid.lengths()[0] as i64;
    let half = width / 2;
    for at in (from..text.len()).filter(|&at| !text[at].is_ascii_whitespace()) {
        let (axis, state) = match text[at] {
            digit @ b'0'..=b'9' => {
                count = Some((count.unwrap_or(0) * 10 + i64::from(digit - b'0')).min(u32::MAX.into()));
                continue;
            }
            letter @ b'p'..=b'y' if prefix == 0 => {
                prefix = 24 * usize::from(letter - b'o');
                continue;
            }
            b'!' => return Ok(runs.cells.finish()),
            b'b' | b'.' => (0, 0),
            b'o' => (0, 1),
            letter @ b'A'..=b'X' => (0, prefix + usize::from(letter - b'A') + 1),
            b'$' => (1, 0),
            b'/' => (2, 0),
            _ => return Err(text::unexpected(text, at, "in the data")),
        };
        let (length, locate) = (count.take().unwrap_or(1), |error: Error| error.at(text, at..at + 1));
        if state > 0 {
            let mut slice = reached[2];
            let further = corner.iter().zip(size).skip(2).map(|(first, &side)| {
                let steps = slice % side.max(1);
                slice /= side.max(1);
                first + steps
            });
            let row = grid.row_at(&[corner[1] + reached[1]].into_iter().chain(further).collect::<Vec<_>>());
            let x = corner[0] + reached[0];
            let Some(y) = row.filter(|_| slice == 0 && x >= -half && x + length <= width - half) else {
                let cause = format!("these cells lie beyond the header's z, or the grid, {grid}");
                return Err(locate(Error::input(cause)));
            };
            runs.x = x;
            runs.y = y;
            runs.add(length as u64, Some(state)).map_err(locate)?;
            budget.check_pattern(runs.cells.bytes()).map_err(locate)?;
        }
        reached[..axis].fill(0);
        reached[axis] += length;
        prefix = 0;
    }
    Err(Error::input("the file is cut short: it ends without `!`").at(text, text.len() - 1..text.len()))
}
