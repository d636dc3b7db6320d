//! MCell files. `#GAME` names the family of `#RULE`, and the `#L` lines hold runs much like those of RLE.

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result, bail, ensure, folded, quoted};
use ashlab_grid::{CellStates, Cells, CellsBuilder, Grid, Size};
use ashlab_rule::notation::mcell;
use ashlab_rule::{MAX_NOTATION_BYTES, Rule};

use super::lifeviewer_script;
use super::run_builder::RunBuilder;
use crate::{Notes, Pattern, ReadOptions, did_you_mean};

pub(crate) const SIGNATURE: &str = "#MCell";

const IGNORED_KEYS: [&str; 5] = [SIGNATURE, "#SPEED", "#CCOLORS", "#PALETTE", "#COLORING"];
const FAMILIES: [&str; 7] =
    ["Life", "Margolus", "Vote for Life", "Generations", "Larger than Life", "Weighted Life", "Weighted Generations"];

/// The start of the rule table of HistoricalLife, which is LifeHistory. Longer tables number their states differently.
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
const EXTENDED_HISTORY: [usize; 9] = [0, 1, 2, 5, 4, 3, 6, 7, 4];

#[derive(Default)]
struct Header<'a> {
    family: Option<Line<'a>>,
    golly_rule: Option<Line<'a>>,
    /// The first line of the rule, and all its lines joined.
    rule_line: Option<Line<'a>>,
    rule: String,
    board: Option<Line<'a>>,
    wraps: bool,
    /// The line that turns on the diversities, which add cells during a run.
    diversities: Option<Line<'a>>,
    notes: Notes,
}

fn data(line: Line<'_>) -> Option<Line<'_>> {
    line.after("#L").filter(|_| line.bytes.get(2).is_none_or(u8::is_ascii_whitespace))
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let mut header = Header::default();
    for line in text::lines(text, 0).filter(|line| !line.bytes.is_empty() && data(*line).is_none()) {
        header.add(line).map_err(|error| error.at(text, line.span()))?;
    }
    let (rule, suffix) = header.rule(text, options)?;
    if let Some(line) = header.diversities.filter(|_| !options.ignore_script) {
        let error = Error::unsupported("the file's diversities (#DIV) add cells as it runs, which ashlab cannot do");
        return Err(lifeviewer_script::suggest_ignoring(error.at(text, line.span())));
    }
    let board = header.board.map_or(0..0, Line::span);
    let in_board = |error: Error| error.at(text, board.clone());
    let grid = options.flat_grid().or(suffix).map_or_else(|| header.grid(&rule), Ok).map_err(in_board)?;
    rule.check_grid(&grid).map_err(in_board)?;
    let has_edge = grid.size().is_none_or(|size| grid != Grid::torus(size));
    if has_edge && rule.background(&1u8.into()) == 1 && options.grid.is_none() {
        let cause =
            format!("MCell has dead cells beyond its board, where {rule} has its background, which comes alive");
        let error = Error::unsupported(cause).at(text, board).suggest_value("grid", "torus:WxH", "has no edge");
        return Err(error.suggest_value("grid", "box:WxH", "has the background beyond its edges"));
    }
    let is_extended_history = header.rule.starts_with(HISTORICAL_LIFE) && header.rule.len() > HISTORICAL_LIFE.len();
    let pattern = Pattern { notes: header.notes, ..Pattern::empty(rule, grid) };
    let state_of = |written: usize| match pattern.rule.states() {
        // In a two-state rule, MCell's other states are the ages of live cells.
        2 => written.min(1),
        7 if is_extended_history => *EXTENDED_HISTORY.get(written).unwrap_or(&written),
        _ => written,
    };
    let mut cells = cells(text, &pattern, options, state_of)?;

    if let (Some(live), Some(size)) = (cells.bounds(), pattern.world.grid.size()) {
        // Golly centres the families that it runs. MCell's own Margolus patterns work only where MCell puts them.
        let start = |side: u64, length: i64| match pattern.rule.has_blocks() {
            true => -(length / 2),
            false => (side as i64 + 1 - length) / 2 - side as i64 / 2,
        };
        cells.translate(start(size.width(), live.width()) - live.left, start(size.height(), live.height()) - live.top);
    }
    let states = CellStates::Rows(cells);
    pattern.place_fixed(states, options).and_then(with_background).map_err(|error| error.at(text, board))
}

impl<'a> Header<'a> {
    fn add(&mut self, line: Line<'a>) -> Result<()> {
        let has = |part: &str| text::words(line.bytes).to_ascii_lowercase().contains(part);
        if let Some(family) = line.after("#GAME") {
            if self.family.replace(family).is_some() {
                return Err(Error::input("there is a second #GAME").help("keep one pattern in a file"));
            }
        } else if let Some(rule) = line.after("#GOLLY") {
            self.golly_rule = Some(rule);
        } else if let Some(part) = line.after("#RULE") {
            self.rule_line.get_or_insert(part);
            self.rule += &text::words(&part.bytes[..part.bytes.len().min(MAX_NOTATION_BYTES)]);
            ensure!(self.rule.len() < MAX_NOTATION_BYTES, Error::limit("the rule is too long"));
        } else if let Some(size) = line.after("#BOARD") {
            self.board = Some(size);
        } else if let Some(flag) = line.after("#WRAP") {
            ensure!(matches!(flag.bytes, b"0" | b"1"), "#WRAP is 0 or 1");
            self.wraps = flag.bytes == b"1";
        } else if line.after("#DIV").is_some() {
            self.diversities = self.diversities.or(has("#system,act=1").then_some(line));
        } else if !line.bytes.starts_with(b"#") {
            bail!("every line of an MCell file starts with #, and one of cells with #L");
        } else if !IGNORED_KEYS.iter().any(|key| line.after(key).is_some()) {
            self.notes.add_hash_line(line)?;
        }
        Ok(())
    }

    /// The rule, and the grid of its suffix if it has one.
    fn rule(&self, text: &[u8], options: &ReadOptions) -> Result<(Rule, Option<Grid>)> {
        let family = self.family.map_or("Life".into(), |family| text::words(family.bytes));
        let line = self.golly_rule.or(self.rule_line).or(self.family).map_or(0..0, Line::span);
        let golly = |name: &str| options.rule_and_suffix(name, text);
        let found = match (self.golly_rule, &*folded(&family)) {
            (Some(rule), _) => golly(&text::words(rule.bytes)),
            (_, "life") if self.rule.is_empty() => golly("Life"),
            _ if self.rule == HISTORICAL_LIFE => golly("LifeHistory"),
            _ if options.rule.is_some() && self.rule.starts_with(HISTORICAL_LIFE) => golly("LifeHistory"),
            _ if options.rule.is_some() => golly(self.rule.find(':').map_or("", |colon| &self.rule[colon..])),
            (_, "life" | "generations" | "largerthanlife" | "margolus") => golly(&self.rule),
            (_, "voteforlife" | "vote") => mcell::vote(&self.rule).map(|rule| (rule, None)),
            (_, "weightedlife") => mcell::weighted_life(&self.rule).map(|rule| (rule, None)),
            (_, "weightedgenerations") => mcell::weighted_generations(&self.rule).map(|rule| (rule, None)),
            _ if self.rule.starts_with(HISTORICAL_LIFE) => {
                let cause = "this table adds states to HistoricalLife, and ashlab cannot run MCell's tables";
                Err(Error::unsupported(cause).suggest_value("rule", "LifeHistory", "runs it as Golly does"))
            }
            _ => {
                let cause = format!("this rule is in MCell's family {}, which ashlab cannot run", quoted(&family));
                let help = did_you_mean(&family, &FAMILIES).unwrap_or(format!("it runs {}", FAMILIES.join(", ")));
                Err(Error::unsupported(cause).help(help).at(text, self.family.map_or(0..0, Line::span)))
            }
        };
        found.map_err(|error| error.at(text, line))
    }

    fn grid(&self, rule: &Rule) -> Result<Grid> {
        let Some(board) = self.board else { return Ok(Grid::PLANE) };
        let size: Size = text::words(board.bytes).parse()?;
        let size = Size::new(size.width().max(rule.min_side()), size.height().max(rule.min_side()))?;
        Ok(if self.wraps { Grid::torus(size) } else { Grid::boxed(size) })
    }
}

/// Reads the runs in the `#L` lines. A line break may occur anywhere in a run.
fn cells(text: &[u8], pattern: &Pattern, options: &ReadOptions, state_of: impl Fn(usize) -> usize) -> Result<Cells> {
    let (mut runs, mut count, mut prefix, mut last) = (RunBuilder::new(&pattern.rule), None::<u64>, 0, 0);
    for at in text::lines(text, 0).filter_map(data).flat_map(Line::span).filter(|&at| !text[at].is_ascii_whitespace()) {
        last = at;
        let state = match text[at] {
            letter @ b'A'..=b'X' => Some(state_of(std::mem::take(&mut prefix) + usize::from(letter - b'A') + 1)),
            digit @ b'0'..=b'9' if prefix == 0 => {
                count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add((digit - b'0').into()));
                continue;
            }
            letter @ b'a'..=b'j' if prefix == 0 => {
                prefix = 24 * (usize::from(letter - b'a') + 1);
                continue;
            }
            b'.' if prefix == 0 => Some(0),
            b'$' if prefix == 0 => None,
            _ => {
                let help = "the data hold only counts, . (dead), A to X (alive, perhaps after a to j) and $ (next row)";
                return Err(text::unexpected(text, at, "in the MCell data").help(help));
            }
        };
        let locate = |error: Error| error.at(text, at..at + 1);
        runs.add(count.take().unwrap_or(1), state).map_err(locate)?;
        runs.check_room(pattern.grid(), options.budget()).map_err(locate)?;
    }
    if count.is_some() || prefix > 0 {
        return Err(Error::input("the file is cut short: it ends in the middle of a run").at(text, last..last + 1));
    } else if !text::lines(text, 0).any(|line| data(line).is_some() || line.after("#BOARD").is_some()) {
        bail!("no pattern found: the file has neither #L nor #BOARD");
    }
    Ok(runs.cells.finish())
}

/// MCell stores the actual states, while ashlab stores the difference from the background of a B0 rule.
fn with_background(pattern: Pattern) -> Result<Pattern> {
    let is_filled = pattern.rule.background(pattern.generation()) == 1;
    let board = pattern.grid().size().filter(|_| is_filled).map(Size::centred);
    let (CellStates::Rows(cells), Some(board)) = (&pattern.world.states, board) else { return Ok(pattern) };
    if board.width().max(64) * board.height() > 1 << 28 {
        let cause = "the board is too large for a rule whose background is alive: the limit is 2^28 cells";
        return Err(Error::limit(cause));
    }
    let mut swapped = CellsBuilder::new(pattern.rule.planes());
    let mut next = (board.top, board.left);
    let mut fill_up_to = |y: i64, x: i64, length: u64, state: u8| {
        for row in next.0..=y {
            let (from, to) = (if row == next.0 { next.1 } else { board.left }, if row == y { x } else { board.right });
            swapped.put_run(from, row, (to - from) as u64, 1);
        }
        swapped.put_run(x, y, length, if state == 1 { 0 } else { state });
        next = (y, x + length as i64);
    };
    cells.for_each_run(|x, y, length, state| fill_up_to(y, x, length, state));
    fill_up_to(board.bottom - 1, board.right, 0, 0);
    Ok(pattern.with_states(CellStates::Rows(swapped.finish())))
}
