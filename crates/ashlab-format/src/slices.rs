//! Patterns of three or more dimensions: RLE with `/` between slices, as in the RLE3 of Golly's 3D.lua.

use std::io::{self, Write};

use ashlab_base::text::{self, Line};
use ashlab_base::{Budget, Error, Result, parse_count};
use ashlab_grid::{CellStates, Grid, Surface, World};

use crate::rle::write::{Lines, letters};
use crate::runs::Runs;
use crate::{Pattern, ReadOptions, saved};

pub(crate) const SIGNATURE: &str = "3D version=";
const VERSION: &str = "1";

pub(crate) fn write(pattern: &Pattern, budget: Budget, out: &mut dyn Write) -> io::Result<()> {
    let (rule, World { grid, generation, .. }) = (&pattern.rule, &pattern.world);
    let sides = grid.lengths();
    let extent = pattern.extent().unwrap_or(vec![(0, 1); sides.len()]);
    let corner: Vec<_> =
        extent.iter().zip(&sides).map(|((first, _), &side)| (first + side as i64 / 2).to_string()).collect();
    let depths: Vec<_> = extent[2..].iter().map(|(_, length)| length.to_string()).collect();
    writeln!(
        out,
        "{SIGNATURE}{VERSION} size={} pos={} gen={generation} grid={grid}",
        sides.iter().max().unwrap_or(&0),
        corner.join(",")
    )?;
    saved::notes(&pattern, false)?.write_hash_lines(out)?;
    writeln!(out, "x={} y={} z={} rule={rule}", extent[0].1, extent[1].1, depths.join(","))?;
    let (mut lines, mut reached) = (Lines::new(out), [0; 3]);
    pattern.world.states.rows(budget).map_err(io::Error::other)?.for_each_run(|x, y, length, state| {
        let steps: Vec<_> =
            grid.coordinates(x, y).iter().zip(&extent).map(|(along, (first, _))| (along - first) as u64).collect();
        let slice =
            steps.iter().zip(&extent).skip(2).rev().fold(0, |slice, (steps, (_, length))| slice * length + steps);
        for (axis, (wanted, mark)) in [(steps[0], letters(rule, 0)), (steps[1], (None, b'$')), (slice, (None, b'/'))]
            .into_iter()
            .enumerate()
            .rev()
        {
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

/// The rest of the line after `key=`.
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
    let mut lines = text::lines(text, 0).filter(|line| !line.bytes.is_empty());
    let (first, mut pattern) = (lines.next().ok_or_else(|| Error::input("the file is empty"))?, Pattern::default());
    let in_first = |error: Error| error.at(text, first.span());
    if word(first, "version").as_deref() != Some(VERSION) {
        return Err(in_first(Error::unsupported(format!("this ashlab reads only version {VERSION} of this format"))));
    }
    let header = loop {
        match lines.next() {
            Some(line) if line.bytes.starts_with(b"#") => pattern.notes.add_hash_line(line)?,
            line => {
                break line
                    .filter(|&line| word(line, "z").is_some())
                    .ok_or_else(|| in_first(Error::input("a line such as `x=3 y=3 z=2 rule=4555` must follow")))?;
            }
        }
    };
    let in_header = |error: Error| error.at(text, header.span());
    pattern.rule =
        options.rule_and_suffix(&after_key(header, "rule").unwrap_or("5766".into()), text).map_err(in_header)?.0;
    pattern.world.generation =
        word(first, "gen").map_or(Ok(0u8.into()), |count| parse_count(&count)).map_err(in_first)?;
    let size = ["x", "y", "z"]
        .map(|key| numbers(header, key))
        .into_iter()
        .collect::<Result<Vec<_>>>()
        .map_err(in_header)?
        .concat();
    let own = match (word(first, "grid"), &numbers(first, "size").map_err(in_first)?[..]) {
        (Some(grid), _) => grid.parse(),
        (None, &[side]) => Grid::solid(Surface::TORUS, &vec![side as u64; size.len().max(3)]),
        _ => Err(Error::input("the first line needs size= or grid=")),
    };
    let own = own.map_err(in_first)?;
    pattern.world.grid = options.grid.clone().unwrap_or(own.clone());
    if [&own, &pattern.world.grid].iter().any(|grid| grid.depths.is_empty() || grid.depths.len() + 2 != size.len()) {
        return Err(in_header(Error::input(format!(
            "the pattern has {} dimensions, so it cannot lie on {}",
            size.len(),
            pattern.world.grid
        ))));
    }
    let position = numbers(first, "pos").map_err(in_first)?;
    if ![0, size.len()].contains(&position.len()) {
        return Err(in_first(Error::input("pos= takes a number for each axis")));
    }
    let start = |(axis, side): (usize, usize)| {
        position.get(axis).filter(|_| !options.center).map_or(-(size[axis] / 2), |steps| steps - side as i64 / 2)
    };
    let corner: Vec<_> = own.lengths().into_iter().enumerate().map(start).collect();
    Ok(pattern.with_states(cells(text, header.span().end, &pattern, &corner, &size, options.budget())?))
}

fn cells(
    text: &[u8],
    start: usize,
    pattern: &Pattern,
    corner: &[i64],
    size: &[i64],
    budget: Budget,
) -> Result<CellStates> {
    let (mut runs, mut count, mut prefix, mut reached) = (Runs::new(&pattern.rule), None::<i64>, 0, [0i64; 3]);
    let (half, width) = (pattern.world.grid.lengths()[0] as i64 / 2, pattern.world.grid.lengths()[0] as i64);
    for at in (start..text.len()).filter(|&at| !text[at].is_ascii_whitespace()) {
        let (axis, state) = match text[at] {
            digit @ b'0'..=b'9' => {
                count = Some((count.unwrap_or(0) * 10 + i64::from(digit - b'0')).min(u32::MAX.into()));
                continue;
            }
            letter @ b'p'..=b'y' if prefix == 0 => {
                prefix = 24 * usize::from(letter - b'o');
                continue;
            }
            b'!' => return Ok(CellStates::Rows(runs.cells.finish())),
            b'b' | b'.' => (0, 0),
            b'o' => (0, 1),
            letter @ b'A'..=b'X' => (0, prefix + usize::from(letter - b'A') + 1),
            b'$' => (1, 0),
            b'/' => (2, 0),
            _ => return Err(text::unexpected(text, at, "in the data")),
        };
        let (length, placed) = (count.take().unwrap_or(1), |error: Error| error.at(text, at..at + 1));
        if state > 0 {
            let mut slice = reached[2];
            let further = corner.iter().zip(size).skip(2).map(|(first, &side)| {
                let steps = slice % side.max(1);
                slice /= side.max(1);
                first + steps
            });
            let row =
                pattern.world.grid.row_at(&[corner[1] + reached[1]].into_iter().chain(further).collect::<Vec<_>>());
            let x = corner[0] + reached[0];
            let Some(y) = row.filter(|_| slice == 0 && x >= -half && x + length <= width - half) else {
                return Err(placed(Error::input(format!(
                    "these cells lie beyond the header's z, or the grid, {}",
                    pattern.world.grid
                ))));
            };
            runs.add_at(x, y, length as u64, state)
                .and_then(|()| budget.check_pattern(runs.cells.bytes()))
                .map_err(placed)?;
        }
        reached[..axis].fill(0);
        (reached[axis], prefix) = (reached[axis] + length, 0);
    }
    Err(Error::input("the file is cut short: it ends without `!`").at(text, text.len() - 1..text.len()))
}
