//! Puts patterns together at given places, orientations and phases, and runs objects backward.

use std::str::FromStr;

use ashlab_base::{Control, Error, Result, ensure, parse_count, quoted, with_commas};
use ashlab_format::{Pattern, Turn};
use ashlab_grid::{Blend, Grid};
use ashlab_rule::Tiling;
use ashlab_run::Universe;
use num_bigint::BigInt;
use num_integer::Integer;

use crate::object_runner::Analyzer;
use crate::prove_settled::{DEFAULT_PERIOD, Piece};
use crate::shape::{Shape, union};
use crate::{Inquiry, turn_polygons};

const MAX_REWOUND: u64 = 10_000_000;
const MAX_STREAM: u64 = 10_000;

/// The longest period of an object that is run backward.
const MAX_PERIOD: u64 = 64 * DEFAULT_PERIOD;

/// Where a pattern goes, and how it is changed. Its text is a list such as `10,-4,flip-x,gen=3`.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*, ashlab_format::*}; }
/// use ashlab_core::{Control, Inquiry, Pattern};
///
/// let glider = Pattern::load("glider", &Default::default())?;
/// let parts = [(glider.clone(), "0,0".parse()?), (glider, "20,1,flip-x,gen=-2".parse()?)];
/// assert_eq!(Inquiry::default().compose(&parts, &Control::default())?.population(), 10u8.into());
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Where the top-left corner of its live cells goes, once it is turned. By default that stays where it is.
    pub position: Option<[i64; 2]>,
    /// These are made in order.
    pub turns: Vec<Turn>,
    /// It then runs for this many generations, or backward if that is negative.
    pub generations: i64,
    /// A number of copies, and the generations by which each follows the one before.
    pub stream: Option<(u64, u64)>,
}

impl FromStr for Placement {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut placement, mut numbers) = (Self::default(), Vec::new());
        let signed = |text: &str| -> Result<i64> {
            let size = i64::try_from(parse_count(text.strip_prefix(['-', '+']).unwrap_or(text))?);
            let size = size.map_err(|_| Error::limit(format!("{} is too large", quoted(text))))?;
            Ok(if text.starts_with('-') { -size } else { size })
        };
        let help =
            "write X,Y, and then any of clockwise, anticlockwise, half, flip-x, flip-y, gen=N and stream=COUNTxDELAY";
        for item in text.split(',').map(str::trim).filter(|item| !["", "none"].contains(item)) {
            match item.split_once('=') {
                Some(("gen", number)) => placement.generations = signed(number)?,
                Some(("stream", numbers)) if let Some((count, delay)) = numbers.split_once('x') => {
                    placement.stream = Some((signed(count)?.max(0) as u64, signed(delay)?.max(0) as u64));
                }
                None if !item.starts_with(char::is_alphabetic) => numbers.push(signed(item)?),
                None if let Ok(turn) = item.parse() => placement.turns.push(turn),
                _ => return Err(Error::input(format!("{} is no part of a place", quoted(item))).help(help)),
            }
        }
        placement.position = numbers[..].try_into().ok();
        ensure!(
            numbers.is_empty() || placement.position.is_some(),
            Error::input(format!("{} does not have two coordinates", quoted(text))).help(help)
        );
        Ok(placement)
    }
}

#[doc(hidden)]
impl Placement {
    /// The two parts of `SOURCE@PLACE`. A file may have an `@` in its name.
    pub fn split(text: &str) -> Result<(&str, Self)> {
        match text.rsplit_once('@').filter(|_| !ashlab_base::Files::default().is_file(text.as_ref())) {
            Some((source, place)) => Ok((source, place.parse().map_err(|error: Error| error.in_file(text))?)),
            None => Ok((text, Self::default())),
        }
    }
}

impl Inquiry {
    /// All parts together, in the rule and on the grid of the first. It fails if two have a live cell in common.
    pub fn compose(&self, parts: &[(Pattern, Placement)], control: &Control) -> Result<Pattern> {
        let [(first, placement), others @ ..] = parts else { return Err(Error::input("there is no pattern to place")) };
        let mut whole = self.place(first, placement, control)?;
        for (number, (pattern, placement)) in (2..).zip(others) {
            if pattern.rule() != first.rule() {
                let cause = format!("pattern {number} is in {}, and the first in {}", pattern.rule(), first.rule());
                return Err(Error::input(cause).suggest("rule", "gives them all the same"));
            }
            let [own, wanted] = [pattern, first].map(|pattern| pattern.grid().parity([0, 0]));
            ensure!(
                first.rule().allows_shift([own[0] != wanted[0], own[1] != wanted[1]]),
                "in {}, pattern {number} would act differently on the grid of the first",
                first.rule()
            );
            let part = self.place(pattern, placement, control)?;
            let is_in_step = first.rule().phase(part.generation()) == first.rule().phase(whole.generation());
            ensure!(
                is_in_step || part.bounds().is_none() || whole.bounds().is_none(),
                "{} acts differently in the generations of pattern {number} and of the first",
                first.rule()
            );
            if whole.bounds().is_none() {
                whole.world.generation = part.generation().clone();
            }
            whole = joined(&whole, &part).map_err(|error| error.help(format!("move pattern {number} with @X,Y")))?;
        }
        if !others.is_empty() {
            whole.notes = Default::default();
            whole.world.generation = first.rule().phase(whole.generation()).into();
        }
        if *first.grid() == Grid::PLANE {
            return Ok(whole);
        }
        let fits = first.grid().region().zip(whole.bounds()).is_none_or(|(area, live)| area.contains(&live));
        ensure!(fits, "the cells would lie outside the grid, {}", first.grid());
        whole.world.grid = first.grid().clone();
        Ok(whole)
    }

    /// One part, on the plane.
    fn place(&self, pattern: &Pattern, placement: &Placement, control: &Control) -> Result<Pattern> {
        let rule = pattern.rule();
        ensure!(
            pattern.grid().is_flat() && rule.model().is_none(),
            Error::unsupported("only flat patterns that are no models can be put together")
        );
        ensure!(
            *pattern.grid() == Grid::PLANE || (placement.generations == 0 && placement.stream.is_none()),
            Error::unsupported(format!(
                "gen= and stream= run a pattern on the plane, and this is on {}",
                pattern.grid()
            ))
            .suggest("grid", "can put it on the plane")
        );
        // Which way a triangle points depends on the grid, so they are turned on their own.
        let mut placed = if rule.is_triangular() { pattern.clone() } else { pattern.on_plane() };
        let Some(live) = placed.bounds() else { return Ok(placed.on_plane()) };
        for &turn in &placement.turns {
            ensure!(
                !rule.has_blocks(),
                Error::unsupported(format!("a turn would change what a pattern does in {rule}"))
            );
            placed = if rule.tiling() == Tiling::Square {
                placed.turned(turn, &live)?
            } else {
                turn_polygons(&placed, turn)?
            };
        }
        let ([x, y], now) =
            (placement.position.map_or([live.x, live.y], |position| position.map(BigInt::from)), placed.bounds());
        let mut shift = now.map(|now| [x - now.x, y - now.y]).unwrap_or_default();
        // Turned triangles may not fit at the corner where they were.
        shift[0] += u8::from(placement.position.is_none() && !rule.allows_shift(shift.each_ref().map(BigInt::is_odd)));
        let cause = format!("in {rule}, this move by ({},{}) would change what the pattern does", shift[0], shift[1]);
        ensure!(
            rule.allows_shift(shift.each_ref().map(BigInt::is_odd)),
            Error::input(cause).help(if rule.has_blocks() {
                "move it by an even number of columns and of rows"
            } else {
                "move it one cell further"
            })
        );
        placed = placed.on_plane().moved(shift)?;
        if placement.generations < 0 {
            placed = self.rewind(&placed, placement.generations.unsigned_abs(), control)?;
        } else if placement.generations > 0 {
            let mut universe = Universe::new(placed, &self.settings)?;
            universe.advance(placement.generations.unsigned_abs(), control)?;
            ensure!(!control.is_cancelled(), Error::limit("it was interrupted"));
            placed = universe.pattern();
        }
        let Some((count, delay)) = placement.stream else { return Ok(placed) };
        ensure!(
            (1..=MAX_STREAM).contains(&count),
            Error::limit(format!("a stream has 1 to {} copies", with_commas(MAX_STREAM)))
        );
        ensure!(
            delay.is_multiple_of(rule.period() as u64),
            "in {rule}, the delay must be a multiple of {}",
            rule.period()
        );
        ensure!(
            delay.saturating_mul(count - 1) <= MAX_REWOUND,
            Error::limit(format!("a stream can be up to {} generations long", with_commas(MAX_REWOUND)))
        );
        let mut copy = placed.clone();
        for _ in 1..count {
            copy = self.rewind(&copy, delay, control)?;
            placed =
                joined(&placed, &copy).map_err(|error| error.help("a stream needs a spaceship, and a longer delay"))?;
        }
        Ok(placed)
    }

    /// The pattern as it was some generations earlier. It must consist of spaceships, oscillators and still lifes, as a
    /// synthesis does, and those must not have met in that time.
    pub fn rewind(&self, pattern: &Pattern, generations: u64, control: &Control) -> Result<Pattern> {
        ensure!(
            generations <= MAX_REWOUND,
            Error::limit(format!("a pattern can be run backward by up to {} generations", with_commas(MAX_REWOUND)))
        );
        let (rule, pattern) = (pattern.rule(), &*self.without_trails(pattern));
        let analyzer = self.analyzer_for(pattern, control)?;
        let ((shape, clock), rule_period) = (analyzer.shape_of(pattern)?, analyzer.rule_period());
        analyzer.set_work_limit(self.work());
        let Some(objects) = objects(&analyzer, &shape, clock)? else {
            let cause =
                "only spaceships, oscillators and still lifes can be run backward, and this pattern has something else";
            return Err(Error::unsupported(cause).suggest_function("search", "finds a parent of any pattern"));
        };
        let earlier = union(objects.iter().map(|object| object.at(-(generations as i64))));
        let mut stepper = analyzer.start(&earlier, (clock + rule_period - generations % rule_period) % rule_period)?;
        let generation = if *pattern.generation() >= generations.into() {
            pattern.generation() - generations
        } else {
            stepper.generation.into()
        };
        analyzer.set_work_limit(u64::MAX);
        stepper.advance(generations)?;
        ensure!(
            stepper.shape()? == shape,
            "its objects cannot be run backward by {} generations, because they would have met",
            with_commas(generations)
        );
        let ([left, top], live) = (shape.bounds()[0], pattern.bounds());
        let shift = live.map(|live| [live.x - left, live.y - top]).unwrap_or_default();
        pattern
            .with_states(analyzer.pattern(&earlier, 0).world.states)
            .at_generation(generation)
            .moved(shift)?
            .in_rule(rule)
    }
}

fn joined(whole: &Pattern, part: &Pattern) -> Result<Pattern> {
    match whole.blended(part, Blend::Within)?.bounds() {
        Some(shared) => Err(Error::input(format!("two patterns overlap near ({}, {})", shared.x, shared.y))),
        None => whole.blended(part, Blend::Over),
    }
}

/// The shape as cycles that may be about to meet. The cells of each are apart from those of the others.
pub(crate) fn objects(analyzer: &Analyzer, shape: &Shape, generation: u64) -> Result<Option<Vec<Piece>>> {
    let (mut objects, mut rest) = (Vec::new(), shape.clone());
    // An object may be in several parts in this phase, and two objects may be close.
    for (gap, longest) in [(2, DEFAULT_PERIOD), (1, DEFAULT_PERIOD), (6, MAX_PERIOD), (24, MAX_PERIOD)] {
        let mut others = Vec::new();
        for cluster in rest.clusters(gap * analyzer.reach()) {
            match Piece::of(analyzer, cluster.clone(), generation, longest)? {
                Some(object) => objects.push(object),
                None => others.push(cluster),
            }
        }
        if others.is_empty() {
            return Ok(Some(objects));
        }
        // What looks stable may be a part of a larger oscillator.
        rest = if gap == 2 {
            union(others)
        } else {
            objects.clear();
            shape.clone()
        };
    }
    Ok(None)
}
