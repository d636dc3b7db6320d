//! Every way in which two objects can meet.
//!
//! A collision is told by its last moment: the generation before the two first do something that they would not do alone.
//! So all phases, orientations and near offsets are tried, and those are kept at which that is just about to happen and, going
//! back in time, has not happened before. Two are the same if turning or flipping one gives the other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use ashlab_base::{Control, Error, Files, Result, with_commas};
use ashlab_format::Pattern;
use ashlab_format::render::{Card, Page};
use ashlab_rule::Rule;

use crate::cycle::Cycle;
use crate::identity::{Identity, Kind, Tally, listed};
use crate::inquiry::Inquiry;
use crate::lab::{Crew, Lab};
use crate::shape::{Orientation, Point, Shape, union};

/// The most pairs of cells, one from each object, over all their phases.
const MAX_PAIRS: u64 = 2_000_000;

/// The most collisions that are followed to their end.
const MAX_COLLISIONS: usize = 100_000;

/// One way in which two objects meet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collision {
    /// The two, a little before they meet.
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

    fn generation(&self, lab: &Lab, time: i64) -> u64 {
        (self.cycles[0].start as i64 + self.times[0] + time).rem_euclid(lab.beat() as i64) as u64
    }

    /// Whether the next generation is other than the two would make it apart. Cells that coincide count as that.
    fn interacts(&self, lab: &Lab, time: i64) -> bool {
        let ([a, b], [next_a, next_b], mut places) = (self.at(time), self.at(time + 1), BTreeSet::new());
        a.near_pairs(&b, lab.gap(), |cell, _| places.extend(lab.around([a[cell].x, a[cell].y])));
        places.into_iter().any(|place| {
            let alone = [next_a.state_at(place), next_b.state_at(place)];
            let together =
                lab.next_state(place, self.generation(lab, time), |seen| a.state_at(seen).max(b.state_at(seen)));
            (a.state_at(place) != 0 && b.state_at(place) != 0)
                || !alone.contains(&0)
                || together != Some(alone[0].max(alone[1]))
        })
    }

    /// How long before now the two were still clear of each other, if they have not interacted since.
    fn approach(&self, lab: &Lab) -> Option<i64> {
        let track = |side: usize| {
            let (track, time) = (self.cycles[side].track(), self.times[side] as f64);
            let later = |corner: [f64; 2]| [0, 1].map(|axis| corner[axis] + track.velocity[axis] * time);
            crate::cycle::Track { least: later(track.least), most: later(track.most), ..track }
        };
        let [first, _] = track(0).meeting(&track(1).moved(self.offset), lab.gap())?;
        let (length, beat) = (1 - first.floor() as i64, lab.beat() as i64);
        // The start is at a generation that the rule takes for 0.
        let length = length + (self.generation(lab, -length) as i64) % beat;
        (1..=length).all(|back| !self.interacts(lab, -back)).then_some(length)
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
        let ((a, first_name), (b, second_name)) =
            (self.object(&patterns[0], "first", control)?, self.object(&patterns[1], "second", control)?);
        let cells = |cycle: &Cycle| cycle.phases.iter().map(|phase| phase.len() as u64).sum::<u64>();
        if !a.moves() && !b.moves() {
            return Err(Error::input("neither of the two moves, so they never meet"));
        } else if cells(&a) * cells(&b) * (rule.reach() as u64).pow(2) > MAX_PAIRS {
            return Err(Error::limit(format!(
                "the two are too large: the cells in all phases of one times those of the other may be {} at most",
                with_commas(MAX_PAIRS)
            )));
        }
        let mut crew = Crew::new(rule, &self.settings, control)?;
        let starts = starts(crew.lab(), &a, &b)?;
        let done = AtomicUsize::new(0);
        let list = crew.map(starts.len(), |lab, number| {
            let start = starts[number].clone().cropped();
            let outcome = self.identify_shape(lab, &start, 0)?.lightened();
            let end = outcome.lifespan.map(|lifespan| {
                let mut walk = lab.walk(&start, 0)?;
                walk.advance(lifespan).and_then(|()| Ok(lab.pattern(&walk.shape()?, lifespan)))
            });
            control.report(&((done.fetch_add(1, Ordering::Relaxed) + 1) * 1000 / starts.len()).into());
            lab.spend(0).and_then(|()| Ok(Collision { start: lab.pattern(&start, 0), outcome, end: end.transpose()? }))
        });
        let mut list = list.into_iter().collect::<Result<Vec<_>>>()?;
        let rank = |outcome: &Identity| {
            (outcome.final_population.unwrap_or(u64::MAX), outcome.objects.as_deref().map(listed), outcome.lifespan)
        };
        list.sort_by_cached_key(|collision| rank(&collision.outcome));
        Ok(Collisions { rule: rule.clone(), names: [first_name, second_name], list })
    }

    fn object(&self, pattern: &Pattern, which: &str, control: &Control) -> Result<(Cycle, String)> {
        let lab = self.lab_for(pattern, control)?;
        let (shape, born) = lab.take(pattern)?;
        let (shape, identity) = (shape.clone().cropped(), self.identify_shape(&lab, &shape, born)?);
        let period =
            identity.period.filter(|_| matches!(identity.kind, Kind::StillLife | Kind::Oscillator | Kind::Spaceship));
        let cycle =
            period.map(|period| Cycle::find(&lab, &shape, born, period)).transpose()?.flatten().ok_or_else(|| {
                Error::input(format!("the {which} pattern is no small still life, oscillator or spaceship"))
                    .help(format!("what it is: {identity}"))
            })?;
        Ok((cycle, identity.name.or(identity.apgcode).unwrap_or_default()))
    }
}

/// One start for each distinct collision, with `a` as it is.
fn starts(lab: &Lab, a: &Cycle, b: &Cycle) -> Result<Vec<Shape>> {
    let (mut found, gap) = (BTreeMap::new(), lab.gap());
    let (own, other) = (a.orientations(lab)?, b.orientations(lab)?);
    let shared: Vec<Orientation> = own.into_iter().filter(|orientation| other.contains(orientation)).collect();
    for turned in other
        .into_iter()
        .map(|orientation| b.turned(orientation))
        .filter(|turned| turned.track().velocity != a.track().velocity)
    {
        for (i, j) in (0..a.phases.len()).flat_map(|i| (0..b.phases.len()).map(move |j| (i, j))) {
            lab.spend(0)?;
            if !(a.start + i as u64).abs_diff(b.start + j as u64).is_multiple_of(lab.beat()) {
                continue;
            }
            let touching = a.phases[i]
                .iter()
                .flat_map(|own| turned.phases[j].iter().map(|other| [own.x - other.x, own.y - other.y]));
            let near = |[x, y]: Point| (-gap..=gap).flat_map(move |dy| (-gap..=gap).map(move |dx| [x + dx, y + dy]));
            let touching: BTreeSet<_> = touching.collect();
            for offset in touching.iter().copied().flat_map(near).collect::<BTreeSet<_>>() {
                let encounter = Encounter { cycles: [a, &turned], times: [i as i64, j as i64], offset };
                let is_meeting = !touching.contains(&offset) && encounter.interacts(lab, 0);
                let Some(length) = is_meeting.then(|| encounter.approach(lab)).flatten() else { continue };
                let moment = union(encounter.at(0));
                let least = shared.iter().map(|&orientation| moment.turned(orientation).cropped()).min();
                found.entry((least, encounter.generation(lab, 0))).or_insert_with(|| union(encounter.at(-length)));
            }
            if found.len() > MAX_COLLISIONS {
                return Err(Error::limit(format!("the two meet in more than {} ways", with_commas(MAX_COLLISIONS))));
            }
        }
    }
    Ok(found.into_values().collect())
}

impl Collisions {
    /// Keeps those that leave all of some objects and, if `only` is set, no others. One that is not known to settle is dropped.
    pub fn keep_making(&mut self, wanted: &[Tally], only: bool) {
        let total = |objects: &[Tally], code: Option<&str>| {
            objects
                .iter()
                .filter(|tally| code.is_none_or(|code| tally.apgcode == code))
                .map(|tally| tally.count)
                .sum::<u64>()
        };
        let fits = |left: &Vec<Tally>| {
            wanted.iter().all(|tally| total(left, Some(&tally.apgcode)) >= total(wanted, Some(&tally.apgcode)))
                && (!only || total(left, None) == total(wanted, None))
        };
        self.list.retain(|collision| collision.outcome.objects.as_ref().is_some_and(fits));
    }

    /// Refuses a path that [`save`](Self::save) would.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &[".html", ".csv"]).map(drop)
    }

    /// Writes a gallery as `.html`, or a table as `.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if Files::default().check_output(path, &[".html", ".csv"])? == ".csv" {
            let rows = self.list.iter().map(|Collision { start, outcome, .. }| {
                let [lifespan, left] = [outcome.lifespan, outcome.final_population]
                    .map(|count| count.map_or_else(String::new, |count| count.to_string()));
                let objects: Vec<_> = outcome
                    .objects
                    .iter()
                    .flatten()
                    .map(|tally| format!("{}={}", tally.apgcode, tally.count))
                    .collect();
                Ok(format!("{},{lifespan},{left},{},{}\n", outcome.kind, objects.join(" "), start.to_bare_rle()?))
            });
            let rows = rows.collect::<Result<String>>()?;
            return Files::default()
                .write(path, |out| write!(out, "kind,lifespan,final_population,objects,rle\n{rows}"));
        }
        let mut page = Page::new(&format!("{} meets {}", self.names[0], self.names[1]));
        page.paragraph(&format!(
            "Collisions in {}: {}. Each is shown a little before it happens, and once it has settled.",
            self.rule,
            with_commas(self.list.len())
        ));
        for Collision { start, outcome, end } in &self.list {
            let title = outcome.objects.as_deref().map_or_else(|| outcome.to_string(), listed);
            let lines = outcome.lifespan.map(|lifespan| format!("after {} generations", with_commas(lifespan)));
            let pictures = [start].into_iter().chain(end).cloned().collect();
            page.card(Card { pictures, title: &title, lines: lines.into_iter().collect(), source: Some(start) })?;
        }
        page.save(path)
    }
}
