//! Enumerates all collisions of two objects.
//!
//! A collision is identified by the last generation before the two objects interact. All phases, orientations and near
//! offsets are tried, and those are kept at which the objects are about to interact and have not done so earlier. Two
//! collisions are the same if rotating or reflecting one gives the other.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use ashlab_base::{Control, Error, Files, Result, with_commas};
use ashlab_format::Pattern;
use ashlab_format::render::{Page, PatternFigure};
use ashlab_rule::Rule;

use crate::cycle::{Cycle, MovingBox};
use crate::identify::Inquiry;
use crate::identity_report::{Identity, Kind, Tally, codes_and_counts, listed, or_empty};
use crate::object_runner::{Analyzer, AnalyzerPool};
use crate::shape::{Orientation, Point, Shape, union};

/// The most pairs of cells, one from each object, over all their phases.
const MAX_PAIRS: u64 = 2_000_000;

const MAX_COLLISIONS: usize = 100_000;

const EXTENSIONS: [&str; 2] = [".html", ".csv"];

/// One way in which two objects meet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collision {
    /// The two objects, shortly before they meet.
    pub start: Pattern,
    /// What becomes of that start.
    pub outcome: Identity,
    /// The start at the end of its lifespan, if it has one.
    end: Option<Pattern>,
}

/// All the ways in which two objects meet.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*, ashlab_format::*}; }
/// use ashlab_core::{Control, Inquiry, Pattern};
///
/// let [glider, block] = ["glider", "block"].map(|name| Pattern::load(name, &Default::default()));
/// let collisions = Inquiry::default().collide(&glider?, &block?, &Control::default())?;
/// assert_eq!(collisions.list.len(), 6);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collisions {
    /// The rule that they meet in.
    pub rule: Rule,
    /// The name of each object or, without one, its code.
    pub names: [String; 2],
    /// Those that leave the fewest cells come first.
    pub list: Vec<Collision>,
    seed: u64,
}

/// Two cycles, with the phase that each is in and the offset of the second.
struct Encounter<'a> {
    cycles: [&'a Cycle; 2],
    times: [i64; 2],
    offset: Point,
}

impl Encounter<'_> {
    fn at(&self, time: i64) -> [Shape; 2] {
        [self.cycles[0].at(self.times[0] + time), self.cycles[1].at(self.times[1] + time).moved(self.offset)]
    }

    fn generation(&self, analyzer: &Analyzer, time: i64) -> u64 {
        (self.cycles[0].start as i64 + self.times[0] + time).rem_euclid(analyzer.rule_period() as i64) as u64
    }

    /// Whether the two overlap, or the next generation differs from that of the two objects apart.
    fn interacts(&self, analyzer: &Analyzer, time: i64) -> bool {
        let [a, b] = self.at(time);
        let [next_a, next_b] = self.at(time + 1);
        let mut places = BTreeSet::new();
        a.near_pairs(&b, analyzer.gap(), |cell, _| places.extend(analyzer.around([a[cell].x, a[cell].y])));
        places.into_iter().any(|place| {
            let alone = [next_a.state_at(place), next_b.state_at(place)];
            let state_at = |seen| a.state_at(seen).max(b.state_at(seen));
            let together = analyzer.next_state(place, self.generation(analyzer, time), state_at);
            (a.state_at(place) != 0 && b.state_at(place) != 0)
                || !alone.contains(&0)
                || together != Some(alone[0].max(alone[1]))
        })
    }

    /// How many generations ago the two were out of each other's range, if they have not interacted since.
    fn approach(&self, analyzer: &Analyzer) -> Option<i64> {
        let extent = |side: usize| {
            let (extent, time) = (self.cycles[side].extent(), self.times[side] as f64);
            let later = |corner: [f64; 2]| [0, 1].map(|axis| corner[axis] + extent.velocity[axis] * time);
            MovingBox { min: later(extent.min), max: later(extent.max), ..extent }
        };
        let [first, _] = extent(0).meeting(&extent(1).moved(self.offset), analyzer.gap())?;
        let (length, rule_period) = (1 - first.floor() as i64, analyzer.rule_period() as i64);
        // The start must be at a multiple of the rule's period.
        let length = length + (self.generation(analyzer, -length) as i64) % rule_period;
        (1..=length).all(|back| !self.interacts(analyzer, -back)).then_some(length)
    }
}

impl Inquiry {
    /// Finds all ways in which `first` and `second` meet, and identifies each. Both must be still lifes, oscillators or
    /// spaceships, and one must move. It reports how many thousandths of them are done.
    pub fn collide(&self, first: &Pattern, second: &Pattern, control: &Control) -> Result<Collisions> {
        self.check()?;
        let patterns = [first, second].map(|pattern| self.without_trails(pattern));
        let rule = patterns[0].rule();
        if rule != patterns[1].rule() {
            return Err(Error::input(format!("the two have different rules, {rule} and {}", patterns[1].rule()))
                .suggest("rule", "gives both the same"));
        } else if rule.is_triangular() {
            return Err(Error::unsupported("collisions on a triangular grid cannot be listed"));
        }
        let (a, first_name) = self.object(&patterns[0], "first", control)?;
        let (b, second_name) = self.object(&patterns[1], "second", control)?;
        let cells = |cycle: &Cycle| cycle.phases.iter().map(|phase| phase.len() as u64).sum::<u64>();
        if !a.moves() && !b.moves() {
            return Err(Error::input("neither of the two moves, so they never meet"));
        } else if cells(&a) * cells(&b) * (rule.reach() as u64).pow(2) > MAX_PAIRS {
            let cause = "the two are too large: the cells in all phases of one times those of the other may be";
            return Err(Error::limit(format!("{cause} {} at most", with_commas(MAX_PAIRS))));
        }
        let mut pool = AnalyzerPool::new(rule, &self.settings, control)?;
        let starts = starts(&pool.analyzers[0], &a, &b)?;
        let done = AtomicUsize::new(0);
        let list = pool.map(starts.len(), |analyzer, number| {
            let start = starts[number].clone().cropped();
            let outcome = self.identify_shape(analyzer, &start, 0)?.without_picture();
            let end = outcome.lifespan.map(|lifespan| {
                let mut stepper = analyzer.start(&start, 0)?;
                stepper.advance(lifespan).and_then(|()| Ok(analyzer.pattern(&stepper.shape()?, lifespan)))
            });
            control.report(&((done.fetch_add(1, Ordering::Relaxed) + 1) * 1000 / starts.len()).into());
            analyzer.spend(0)?;
            Ok(Collision { start: analyzer.pattern(&start, 0), outcome, end: end.transpose()? })
        });
        let mut list = list.into_iter().collect::<Result<Vec<_>>>()?;
        list.sort_by_cached_key(|Collision { outcome, .. }| {
            (outcome.final_population.unwrap_or(u64::MAX), outcome.objects.as_deref().map(listed), outcome.lifespan)
        });
        Ok(Collisions { rule: rule.clone(), names: [first_name, second_name], list, seed: self.settings.seed })
    }

    fn object(&self, pattern: &Pattern, which: &str, control: &Control) -> Result<(Cycle, String)> {
        let analyzer = self.analyzer_for(pattern, control)?;
        let (shape, start_gen) = analyzer.shape_of(pattern)?;
        let identity = self.identify_shape(&analyzer, &shape, start_gen)?;
        let is_periodic = matches!(identity.kind, Kind::StillLife | Kind::Oscillator | Kind::Spaceship);
        let period = identity.period.filter(|_| is_periodic);
        let cycle = period.map(|period| Cycle::find(&analyzer, &shape.cropped(), start_gen, period));
        let Some(cycle) = cycle.transpose()?.flatten() else {
            let cause = format!("the {which} pattern is no small still life, oscillator or spaceship");
            return Err(Error::input(cause).help(format!("what it is: {identity}")));
        };
        Ok((cycle, identity.name.or(identity.apgcode).unwrap_or_default()))
    }
}

/// One start for each distinct collision, with `a` as it is.
fn starts(analyzer: &Analyzer, a: &Cycle, b: &Cycle) -> Result<Vec<Shape>> {
    let (mut found, gap) = (BTreeMap::new(), analyzer.gap());
    let (own, other) = (a.orientations(analyzer)?, b.orientations(analyzer)?);
    let shared: Vec<Orientation> = own.into_iter().filter(|orientation| other.contains(orientation)).collect();
    let images = other.into_iter().map(|orientation| b.turned(orientation));
    for turned in images.filter(|turned| turned.extent().velocity != a.extent().velocity) {
        for (i, j) in (0..a.phases.len()).flat_map(|i| (0..b.phases.len()).map(move |j| (i, j))) {
            analyzer.spend(0)?;
            if !(a.start + i as u64).abs_diff(b.start + j as u64).is_multiple_of(analyzer.rule_period()) {
                continue;
            }
            let (first, second) = (&a.phases[i], &turned.phases[j]);
            let touching: BTreeSet<_> =
                first.iter().flat_map(|own| second.iter().map(|other| [own.x - other.x, own.y - other.y])).collect();
            let near = |[x, y]: Point| (-gap..=gap).flat_map(move |dy| (-gap..=gap).map(move |dx| [x + dx, y + dy]));
            for offset in touching.iter().copied().flat_map(near).collect::<BTreeSet<_>>() {
                let encounter = Encounter { cycles: [a, &turned], times: [i as i64, j as i64], offset };
                let is_meeting = !touching.contains(&offset) && encounter.interacts(analyzer, 0);
                let Some(length) = is_meeting.then(|| encounter.approach(analyzer)).flatten() else { continue };
                let moment = union(encounter.at(0));
                let canonical = shared.iter().map(|&orientation| moment.turned(orientation).cropped()).min();
                let key = (canonical, encounter.generation(analyzer, 0));
                found.entry(key).or_insert_with(|| union(encounter.at(-length)));
            }
            if found.len() > MAX_COLLISIONS {
                return Err(Error::limit(format!("the two meet in more than {} ways", with_commas(MAX_COLLISIONS))));
            }
        }
    }
    Ok(found.into_values().collect())
}

impl Collisions {
    /// Writes a gallery as `.html`, or a table as `.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match Files::default().check_output(path, &EXTENSIONS)? {
            ".csv" => Files::default().write(path, |out| self.write_csv(out)),
            _ => self.to_page()?.save(path),
        }
    }
}

#[doc(hidden)]
impl Collisions {
    /// Keeps the collisions that are known to settle into all `wanted` objects and, if `only` is set, no others.
    pub fn keep_making(&mut self, wanted: &[Tally], only: bool) {
        let total = |objects: &[Tally], code: Option<&str>| {
            let matching = objects.iter().filter(|tally| code.is_none_or(|code| tally.apgcode == code));
            matching.map(|tally| tally.count).sum::<u64>()
        };
        let fits = |left: &Vec<Tally>| {
            wanted.iter().all(|tally| total(left, Some(&tally.apgcode)) >= total(wanted, Some(&tally.apgcode)))
                && (!only || total(left, None) == total(wanted, None))
        };
        self.list.retain(|collision| collision.outcome.objects.as_ref().is_some_and(fits));
    }

    /// Rejects a path that [`save`](Self::save) would reject.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &EXTENSIONS).map(drop)
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "kind,lifespan,final_population,objects,rle")?;
        for Collision { start, outcome, .. } in &self.list {
            let [lifespan, left] = [outcome.lifespan, outcome.final_population].map(or_empty);
            let objects = codes_and_counts(outcome.objects.as_deref().unwrap_or_default());
            let rle = start.to_bare_rle().map_err(io::Error::other)?;
            writeln!(out, "{},{lifespan},{left},{objects},{rle}", outcome.kind)?;
        }
        Ok(())
    }

    pub fn to_page(&self) -> Result<Page> {
        let mut page = Page::gallery(&format!("{} meets {}", self.names[0], self.names[1]), self.seed);
        let heading = format!("Collisions in {}: {}.", self.rule, with_commas(self.list.len()));
        page.paragraph(&format!("{heading} Each is shown a little before it happens, and once it has settled."));
        for Collision { start, outcome, end } in &self.list {
            let title = outcome.objects.as_deref().map_or_else(|| outcome.to_string(), listed);
            let lines = outcome.lifespan.iter().map(|age| format!("after {} generations", with_commas(age))).collect();
            let pictures = [start].into_iter().chain(end).cloned().collect();
            page.figure(PatternFigure { pictures, title: &title, lines, source: Some(start) })?;
        }
        Ok(page)
    }
}
