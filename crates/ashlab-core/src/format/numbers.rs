//! A grid of states as numbers, from a spreadsheet or an array: CSV with commas, semicolons, tabs or spaces.

use super::placement::{self, Stated};
use super::text::{self, Line};
use super::{ReadOptions, check_state};
use crate::error::{Error, Result, quoted};
use crate::grid::CellsBuilder;
use crate::pattern::{Label, Pattern};

/// The first of these that a line has is its separator, so that `1,0;0,0` has decimal commas.
const SEPARATORS: [u8; 4] = [b';', b'\t', b',', b' '];

/// How much of a line is enough to tell that it is numbers.
const SAMPLED_BYTES: usize = 4096;

fn fields<'a>(line: Line<'a>) -> impl Iterator<Item = &'a [u8]> {
    let separator = SEPARATORS.into_iter().find(|separator| line.bytes.contains(separator)).unwrap_or(b',');
    let used = line.bytes.iter().rposition(|&byte| byte != separator).map_or(0, |last| last + 1);
    let unquoted =
        |field: &'a [u8]| field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field);
    let fields = line.bytes[..used].split(move |&byte| byte == separator).map(<[u8]>::trim_ascii);
    fields.filter(move |field| (separator != b' ' && used > 0) || !field.is_empty()).map(unquoted)
}

/// A whole number, however an array library or a spreadsheet has written it.
fn state(field: &[u8]) -> Option<usize> {
    if let [digit @ b'0'..=b'9'] = field {
        return Some(usize::from(digit - b'0'));
    }
    let number: f64 = str::from_utf8(field).ok()?.replace(',', ".").parse().ok()?;
    (number.fract() == 0.0 && (0.0..256.0).contains(&number)).then_some(number as usize)
}

fn states(line: Line<'_>) -> usize {
    fields(line).filter_map(state).count()
}

/// A spreadsheet's errors, such as `#REF!`, start like a comment but stand in a row of numbers.
fn is_comment(line: &Line<'_>) -> bool {
    line.bytes.starts_with(b"#") && (line.bytes.starts_with(b"# ") || states(*line) == 0)
}

/// Two numbers with a space between are more likely a position, so they do not count.
pub(super) fn is_start(line: Line<'_>) -> bool {
    let line = Line { bytes: &line.bytes[..line.bytes.len().min(SAMPLED_BYTES)], ..line };
    let least = if line.bytes.iter().any(|byte| b",;".contains(byte)) { 2 } else { 3 };
    line.after("sep=").is_some() || (fields(line).count() >= least && 2 * states(line) > fields(line).count())
}

pub(super) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let (rule, grid) = options.rule_and_grid(text, None)?;
    let mut label = Label { rule, grid, ..Label::default() };
    let mut cells = CellsBuilder::new(label.rule.planes());
    let (mut size, mut gap, mut last) = ([0, 0], None, 0..0);
    for line in text::lines(text, 0).filter(|line| !is_comment(line) && line.after("sep=").is_none()) {
        let placed = |error: Error| error.at(text, line.span());
        if !line.bytes.is_empty() && text[..line.start].ends_with(b"\t") {
            return Err(placed(Error::input("this row starts with an empty cell").help("fill it with 0")));
        }
        let mut width = 0;
        for field in fields(line) {
            let state = state(field)
                .ok_or_else(|| Error::input(format!("{} is not a cell state", quoted(&text::words(field)))));
            let state = state.and_then(|state| check_state(state, &label.rule).map(|()| state)).map_err(placed)?;
            cells.put_run(width, size[1], 1, state as u8);
            width += 1;
        }
        if width == 0 {
            gap = gap.or(Some(line).filter(|_| size[1] > 0));
            continue;
        } else if let Some(gap) = gap {
            return Err(Error::input("this row of the grid is empty")
                .at(text, gap.span())
                .help("fill it with 0, or remove it"));
        } else if size[1] > 0 && width != size[0] {
            return Err(placed(Error::input(format!(
                "this row has {width} cells, and those above it have {}",
                size[0]
            ))));
        }
        (size, last) = ([width, size[1] + 1], line.span());
        options.budget().check_pattern(cells.bytes()).map_err(placed)?;
    }
    if size[1] == 0 {
        return Err(Error::input("no pattern found: the grid has no rows"));
    }
    options.frame(&mut label, size)?;
    let body = placement::place(cells.finish(), Stated { position: None, size }, &label, options);
    Ok(Pattern { body: body.map_err(|error| error.at(text, last))?, label })
}
