//! The times of a series, read in every notation that they could be in until one is left, or is clearly meant.

use ashlab_base::{Error, Result, quoted};

use super::gaps::{FILLINGS, Filling};
use super::notation::{self, Heading, Notation, Order, Time};
use super::step::{self, Step};
use crate::place::Choices;
use crate::table::reserved;
use crate::time_axis::{Clock, DAY};

pub(super) const IGNORE: &str = "FILE:time=COLUMN names the column of times, and time=none takes the rows as they come";

/// What the user says of the times.
pub(super) struct Timing {
    order: Option<Order>,
    step: Option<Step>,
    /// The first and the last time to keep.
    limits: [Option<String>; 2],
    /// Whether the rows of one generation are added up.
    pub(super) are_summed: bool,
    pub(super) filling: Option<Filling>,
}

impl Timing {
    pub(super) fn take(choices: &mut Choices) -> Result<Self> {
        let orders = [("ymd", Order::Ymd), ("dmy", Order::Dmy), ("mdy", Order::Mdy)];
        Ok(Self {
            order: choices.take_one_of("dates", &orders)?,
            step: choices.take("step").as_deref().map(Step::parse).transpose()?,
            limits: [choices.take("from"), choices.take("to")],
            are_summed: choices.take_one_of("rows", &[("sum", true)])?.is_some(),
            filling: choices.take_one_of("gaps", &FILLINGS)?,
        })
    }

    /// Whether a generation adds up the rows of several times.
    pub(super) fn is_binned(&self) -> bool {
        self.are_summed && self.step.is_some_and(|step| step != Step::Row)
    }

    /// A value as it goes into a sum, where one that is missing may count as 0.
    #[inline]
    pub(super) fn term(&self, value: f64) -> f64 {
        if self.are_summed && value.is_nan() && self.filling == Some(Filling::Zero) { 0.0 } else { value }
    }

    pub(super) fn needs_times(&self) -> bool {
        self.order.is_some()
            || self.limits.iter().any(Option::is_some)
            || self.step.is_some_and(|step| step != Step::Row)
    }
}

pub(super) struct Times<'a> {
    heading: Heading,
    timing: &'a Timing,
    expected: usize,
    /// Each notation that all times so far are in, with those times.
    readings: Vec<(Notation, Vec<Time>)>,
}

/// In place of the generation of a row that is outside the limits.
pub(super) const LEFT_OUT: u64 = u64::MAX;

/// The generation of each row.
pub(super) struct Placed {
    pub generations: Vec<u64>,
    pub clock: Option<Clock>,
    /// How many generations have no row, and how long the rows span.
    sparseness: (u64, f64),
}

impl<'a> Times<'a> {
    pub(super) fn new(heading: Heading, timing: &'a Timing, expected: usize) -> Self {
        Self { heading, timing, expected, readings: Vec::new() }
    }

    /// Adds the time in a cell. If there is none, nothing changes.
    #[inline]
    pub(super) fn push(&mut self, text: &str) -> Result<()> {
        if let [(notation, times)] = &mut self.readings[..]
            && let Some(time) = notation.parse(text, times.last().copied())
        {
            times.push(time);
            return Ok(());
        }
        self.push_to_each(text)
    }

    fn push_to_each(&mut self, text: &str) -> Result<()> {
        if self.readings.is_empty() {
            let is_allowed = |notation: &Notation| match (notation, self.timing.order) {
                (Notation::Days(_, own), Some(order)) => *own == order,
                _ => true,
            };
            let notations = notation::candidates(self.heading, text).into_iter().filter(is_allowed);
            self.readings = notations.map(|notation| (notation, reserved(self.expected))).collect();
        }
        let found: Vec<_> =
            self.readings.iter().map(|(notation, times)| notation.parse(text, times.last().copied())).collect();
        if found.iter().all(Option::is_none) {
            return Err(self.unreadable(text));
        }
        let mut found = found.into_iter();
        self.readings.retain_mut(|(_, times)| found.next().flatten().map(|time| times.push(time)).is_some());
        Ok(())
    }

    fn unreadable(&self, text: &str) -> Error {
        let cause = match self.readings.first() {
            _ if text.is_empty() => "this row has no time".into(),
            Some((Notation::Weeks(_), _)) => format!("there is no week {}", quoted(text)),
            Some((Notation::Name | Notation::Hours, _)) => {
                format!("{} does not follow the time before it", quoted(text))
            }
            Some((Notation::Count, _)) => format!("the time {} is not a number", quoted(text)),
            Some(_) => {
                format!("{} is no day of the calendar, or is not written like the dates before it", quoted(text))
            }
            None => format!("{} cannot be read as a date or a time", quoted(text)),
        };
        Error::input(cause).help(IGNORE)
    }

    /// The notation, if only one is left, and the times.
    pub(super) fn only(&self) -> Option<(Notation, &[Time])> {
        if let [(notation, times)] = &self.readings[..] { Some((*notation, times)) } else { None }
    }

    /// The values themselves, if they are plain numbers.
    pub(super) fn counts(&self) -> Option<impl Iterator<Item = f64>> {
        let (_, times) = self.readings.first().filter(|(notation, _)| *notation == Notation::Count)?;
        Some(times.iter().map(|time| time.value))
    }

    /// Of several notations, one is meant if the others give the same generations, or leave far more of them empty.
    pub(super) fn place(&self) -> Result<Placed> {
        self.refuse_wrapped()?;
        let outcomes = self.readings.iter().map(|(notation, times)| self.place_as(*notation, times));
        let (placed, mut faults): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
        let mut placed: Vec<_> = placed.into_iter().flatten().collect();
        placed.sort_by(|a, b| a.sparseness.0.cmp(&b.sparseness.0).then(a.sparseness.1.total_cmp(&b.sparseness.1)));
        let Some((best, others)) = placed.split_first() else {
            faults.truncate(1);
            return faults.pop().unwrap_or_else(|| Err(Error::input("the series has no rows")));
        };
        // The calendars of weeks differ only in where week 53 is, and a gap just there is unlikely.
        let are_weeks = self.readings.iter().all(|(notation, _)| matches!(notation, Notation::Weeks(_)));
        let is_rival = |other: &Placed| {
            let differs =
                other.generations != best.generations || (self.timing.needs_times() && other.clock != best.clock);
            differs && other.sparseness.0 <= 4 * best.sparseness.0
        };
        if !are_weeks && others.iter().any(is_rival) {
            return Err(Error::input("the dates can be read in more than one order of day, month and year")
                .help("FILE:dates=dmy, dates=mdy or dates=ymd says which"));
        } else if !faults.is_empty() && best.sparseness.0 > 0 {
            return faults.swap_remove(0);
        }
        let mut best = placed.swap_remove(0);
        if self.timing.is_binned() {
            leave_out_unfinished(&mut best.generations);
        }
        Ok(best)
    }

    fn place_as(&self, notation: Notation, times: &[Time]) -> Result<Placed> {
        let limit = |text: &Option<String>, unlimited: f64| {
            let Some(text) = text else { return Ok(unlimited) };
            let time = notation
                .parse(text, None)
                .or_else(|| Notation::Iso.parse(text, None).filter(|_| notation.is_calendar()));
            let cause = || format!("the limit {} is not written like the times in the table", quoted(text));
            // The last day is kept whole.
            let rest = if notation.is_calendar() && unlimited > 0.0 && !text.contains(':') { DAY - 1e-3 } else { 0.0 };
            time.map(|time| time.value + rest).ok_or_else(|| Error::input(cause()))
        };
        let within = limit(&self.timing.limits[0], f64::NEG_INFINITY)?..=limit(&self.timing.limits[1], f64::INFINITY)?;
        let is_kept = |time: &Time| within.contains(&time.value);
        let kept: std::borrow::Cow<'_, [Time]> = if self.timing.limits == [None, None] {
            times.into()
        } else {
            times.iter().copied().filter(is_kept).collect()
        };
        if kept.is_empty() {
            return Err(Error::input("no row lies between the limits `from` and `to`"));
        }
        let (generations, clock) = step::generations(&kept, notation, self.timing.step, self.timing.are_summed)?;
        let mut placed = Placed { generations, clock, sparseness: (0, 0.0) };
        if self.readings.len() > 1 {
            let last = placed.generations.iter().max().map_or(0, |last| last + 1);
            let values = || kept.iter().map(|time| time.value);
            let span = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
            placed.sparseness = (last.saturating_sub(kept.len() as u64), span);
        }
        if kept.len() < times.len() {
            let mut generations = std::mem::take(&mut placed.generations).into_iter();
            let generation = |time: &Time| is_kept(time).then(|| generations.next()).flatten().unwrap_or(LEFT_OUT);
            placed.generations = times.iter().map(generation).collect();
        }
        Ok(placed)
    }

    /// Weeks 51, 52, 1, 2 run into a new year, so sorting them would be wrong.
    fn refuse_wrapped(&self) -> Result<()> {
        let ends: &[[f64; 2]] = match self.heading {
            Heading::Hour => &[[23.0, 24.0]],
            Heading::Day => &[[28.0, 31.0], [365.0, 366.0]],
            Heading::Week => &[[50.0, 53.0]],
            Heading::Month => &[[12.0, 12.0]],
            Heading::Quarter => &[[4.0, 4.0]],
            _ => return Ok(()),
        };
        let counts: Vec<_> = self.counts().into_iter().flatten().collect();
        let wraps =
            |pair: &[f64]| pair[1] <= 2.0 && ends.iter().any(|[least, most]| (least..=most).contains(&&pair[0]));
        let falls: Vec<_> = counts.windows(2).filter(|pair| pair[1] < pair[0]).collect();
        match falls[..] {
            [fall] if wraps(fall) && counts[counts.len() - 1] < counts[0] => Err(Error::input(format!(
                "the times go from {} back to {}, and no column has the year",
                fall[0], fall[1]
            ))
            .help(IGNORE)),
            _ => Ok(()),
        }
    }
}

/// If all generations add up about as many rows but the last has fewer, the data end before it does.
fn leave_out_unfinished(generations: &mut [u64]) {
    let mut sorted: Vec<_> = generations.iter().copied().filter(|&generation| generation != LEFT_OUT).collect();
    sorted.sort_unstable();
    let counts: Vec<_> = sorted.chunk_by(u64::eq).map(<[u64]>::len).collect();
    let Some((&last, earlier)) = counts.split_last() else { return };
    // Months have from 28 to 31 days.
    let is_short = |count: usize| earlier.iter().max().is_some_and(|&most| 10 * count < 9 * most);
    if is_short(last) && !earlier.iter().skip(1).any(|&count| is_short(count)) {
        generations
            .iter_mut()
            .filter(|generation| Some(&**generation) == sorted.last())
            .for_each(|generation| *generation = LEFT_OUT);
    }
}
