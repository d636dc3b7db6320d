//! One rule's run since the last edit. A seed fixes every draw, so going back is running again from a kept generation.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ashlab_core::{BigUint, Control, Pattern, Result, Settings, Universe};
use num_traits::ToPrimitive;

use super::plot::Plot;

const MAX_KEPT: usize = 64;
const MAX_KEPT_BYTES: usize = 128 << 20;

/// The work between two kept generations, which is what a step back can cost.
const SPACING: Duration = Duration::from_millis(40);

/// A jump on a bounded grid stops about so often for the plot, or an epidemic would show as a straight line.
const STOPS_IN_A_JUMP: u32 = 128;

pub(super) struct Track {
    pub(super) universe: Universe,
    settings: Settings,
    now: OnceCell<Arc<Pattern>>,
    /// In order, from the first generation that can be gone back to.
    kept: Vec<Arc<Pattern>>,
    worked: Duration,
    pub(super) furthest: BigUint,
    pub(super) plot: Plot,
}

pub(super) fn float(number: &impl ToPrimitive) -> f64 {
    number.to_f64().unwrap_or(f64::MAX).clamp(f64::MIN, f64::MAX)
}

impl Track {
    pub(super) fn new(pattern: Pattern, settings: &Settings) -> Result<Self> {
        let universe = Universe::new(pattern, settings)?;
        let now = Arc::new(universe.pattern());
        Ok(Self {
            settings: settings.clone(),
            kept: vec![Arc::clone(&now)],
            now: now.into(),
            worked: Duration::ZERO,
            furthest: universe.generation().clone(),
            plot: Plot::default(),
            universe,
        })
    }

    /// Lets it go back as far as a pattern that leads to its start.
    pub(super) fn preceded_by(&mut self, origin: Arc<Pattern>) {
        self.kept.retain(|kept| kept.generation() > origin.generation());
        self.kept.insert(0, origin);
    }

    pub(super) fn now(&self) -> &Arc<Pattern> {
        self.now.get_or_init(|| Arc::new(self.universe.pattern()))
    }

    pub(super) fn origin(&self) -> &Arc<Pattern> {
        &self.kept[0]
    }

    pub(super) fn generation(&self) -> &BigUint {
        self.universe.generation()
    }

    /// The value of each series, which the plot takes note of.
    pub(super) fn measure(&mut self) -> Vec<f64> {
        let (generation, values) = (float(self.generation()), self.universe.series());
        if self.plot.wants(generation) {
            self.plot.add(generation, &values);
        }
        values
    }

    /// Moves toward `goal`, which is not before the origin, until the deadline or until it is cancelled.
    pub(super) fn approach(&mut self, goal: &BigUint, deadline: Instant, control: &Control) -> Result<()> {
        let nearest = self.kept.iter().rfind(|kept| kept.generation() <= goal).unwrap_or(&self.kept[0]);
        if goal < self.generation() || nearest.generation() > self.generation() {
            self.universe = Universe::new(Pattern::clone(nearest), &self.settings)?;
            self.now = Arc::clone(nearest).into();
        }
        let (started, leg) = (Instant::now(), (goal - self.origin().generation()) / STOPS_IN_A_JUMP + 1u8);
        while self.generation() < goal && !control.is_cancelled() {
            self.now.take();
            let (left, is_new) = (goal - self.generation(), *self.generation() >= self.furthest);
            let stops = is_new && left > leg && self.universe.grid().size().is_some();
            self.universe.run(Some(if stops { leg.clone() } else { left }), &mut Once, control)?;
            if stops && self.plot.wants(float(self.generation())) {
                self.measure();
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        if *self.generation() > self.furthest {
            self.furthest = self.generation().clone();
            self.worked += started.elapsed();
            self.keep_if_due();
        }
        Ok(())
    }

    fn keep_if_due(&mut self) {
        if self.worked < SPACING {
            return;
        }
        self.kept.push(Arc::clone(self.now()));
        self.worked = Duration::ZERO;
        // The older half is thinned, so that the recent past stays cheap to reach.
        while self.kept.len() > MAX_KEPT
            || self.kept[1..].iter().map(|kept| kept.bytes()).sum::<usize>() > MAX_KEPT_BYTES
        {
            let (older, mut number) = (self.kept.len().div_ceil(2).max(2), 0);
            self.kept.retain(|_| {
                number += 1;
                number > older || number % 2 == 1
            });
        }
    }
}

/// Stops the run loop after one call of the engine.
struct Once;

impl ashlab_core::Observer for Once {
    fn observe(&mut self, _: &mut Universe, _: &BigUint, _: &Control) -> Result<std::ops::ControlFlow<()>> {
        Ok(std::ops::ControlFlow::Break(()))
    }
}
