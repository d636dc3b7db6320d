//! One rule's run since the last edit. The seed fixes every random draw, so going back reruns from a snapshot.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use ashlab_base::{Control, Result};
use ashlab_format::Pattern;
use ashlab_run::{Observer, Settings, Universe};
use num_bigint::BigUint;

use super::messages::to_float;
use super::plot::Plot;

const MAX_SNAPSHOTS: usize = 64;
const MAX_SNAPSHOT_BYTES: usize = 128 << 20;

/// The work between two snapshots, which is what a step back can cost.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(40);

/// A jump on a bounded grid is sampled about this many times. Otherwise an epidemic would plot as a straight line.
const SAMPLES_PER_JUMP: u32 = 128;

pub(super) struct Timeline {
    pub(super) universe: Universe,
    settings: Settings,
    now: OnceCell<Arc<Pattern>>,
    /// In order of generation. The first is the origin.
    snapshots: Vec<Arc<Pattern>>,
    work_since_snapshot: Duration,
    pub(super) furthest: BigUint,
    pub(super) plot: Plot,
}

impl Timeline {
    pub(super) fn new(pattern: Pattern, settings: &Settings) -> Result<Self> {
        let universe = Universe::new(pattern, settings)?;
        let now = Arc::new(universe.pattern());
        Ok(Self {
            settings: settings.clone(),
            snapshots: vec![Arc::clone(&now)],
            now: now.into(),
            work_since_snapshot: Duration::ZERO,
            furthest: universe.generation().clone(),
            plot: Plot::default(),
            universe,
        })
    }

    /// Extends it back to an earlier generation of the same run.
    pub(super) fn set_origin(&mut self, origin: Arc<Pattern>) {
        self.snapshots.retain(|snapshot| snapshot.generation() > origin.generation());
        self.snapshots.insert(0, origin);
    }

    pub(super) fn now(&self) -> &Arc<Pattern> {
        self.now.get_or_init(|| Arc::new(self.universe.pattern()))
    }

    pub(super) fn origin(&self) -> &Arc<Pattern> {
        &self.snapshots[0]
    }

    pub(super) fn generation(&self) -> &BigUint {
        self.universe.generation()
    }

    /// Returns the value of each series, and adds them to the plot.
    pub(super) fn measure(&mut self) -> Vec<f64> {
        let (generation, values) = (to_float(self.generation()), self.universe.series());
        if self.plot.needs(generation) {
            self.plot.add(generation, &values);
        }
        values
    }

    /// Moves toward `goal`, which is not before the origin, until the deadline or until it is cancelled.
    pub(super) fn advance_toward(&mut self, goal: &BigUint, deadline: Duration, control: &Control) -> Result<()> {
        let nearest =
            self.snapshots.iter().rfind(|snapshot| snapshot.generation() <= goal).unwrap_or(&self.snapshots[0]);
        if goal < self.generation() || nearest.generation() > self.generation() {
            self.universe = Universe::new(Pattern::clone(nearest), &self.settings)?;
            self.now = Arc::clone(nearest).into();
        }
        let started = control.now();
        if self.generation() < goal {
            self.now.take();
            let remaining = goal - self.generation();
            let interval = (goal - self.origin().generation()) / SAMPLES_PER_JUMP + 1u8;
            let interval = self.universe.grid().size().map(|_| interval);
            let mut slice = TimeSlice { deadline, goal, interval, furthest: &self.furthest, plot: &mut self.plot };
            self.universe.run(Some(remaining), &mut slice, control)?;
        }
        if *self.generation() > self.furthest {
            self.furthest = self.generation().clone();
            self.work_since_snapshot += control.now().saturating_sub(started);
            self.snapshot_if_due();
        }
        Ok(())
    }

    fn snapshot_if_due(&mut self) {
        if self.work_since_snapshot < SNAPSHOT_INTERVAL {
            return;
        }
        self.snapshots.push(Arc::clone(self.now()));
        self.work_since_snapshot = Duration::ZERO;
        // The older half is thinned, so that the recent past stays cheap to reach.
        while self.snapshots.len() > MAX_SNAPSHOTS
            || self.snapshots[1..].iter().map(|snapshot| snapshot.bytes()).sum::<usize>() > MAX_SNAPSHOT_BYTES
        {
            let (older, mut number) = (self.snapshots.len().div_ceil(2).max(2), 0);
            self.snapshots.retain(|_| {
                number += 1;
                number > older || number % 2 == 1
            });
        }
    }
}

/// Stops a run at a deadline, and samples new generations for the plot on the way. The frame samples the goal.
struct TimeSlice<'a> {
    deadline: Duration,
    goal: &'a BigUint,
    /// The generations between samples, on a bounded grid.
    interval: Option<BigUint>,
    furthest: &'a BigUint,
    plot: &'a mut Plot,
}

impl Observer for TimeSlice<'_> {
    fn until_next(&self, universe: &Universe) -> Option<BigUint> {
        self.interval.clone().filter(|_| universe.generation() >= self.furthest)
    }

    fn observe(&mut self, universe: &mut Universe, _: &BigUint, control: &Control) -> Result<ControlFlow<()>> {
        let generation = to_float(universe.generation());
        let is_sampled = self.interval.is_some() && (self.furthest..self.goal).contains(&universe.generation());
        if is_sampled && self.plot.needs(generation) {
            self.plot.add(generation, &universe.series());
        }
        Ok(if control.now() >= self.deadline { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
