//! The run loop. Whatever happens during a run, such as recording, settling or saving, is an [`Observer`] of it.

use std::io;
use std::ops::ControlFlow;

use ashlab_base::{Control, Decoder, Encoder, Result};
use ashlab_engine::CycleDetector;
use num_bigint::BigUint;
use num_traits::Zero;

use crate::Universe;

/// Every period up to this is found from the first generation of its cycle.
const MAX_PERIOD: u64 = 1_000_000;

pub trait Observer {
    /// The most generations that may pass before the next call of [`observe`](Self::observe).
    fn until_next(&self, _universe: &Universe) -> Option<BigUint> {
        None
    }

    /// Called many times a second. `advanced` is the generations since the last call, and may be 0.
    fn observe(&mut self, universe: &mut Universe, advanced: &BigUint, control: &Control) -> Result<ControlFlow<()>>;
}

impl Observer for () {
    fn observe(&mut self, _: &mut Universe, _: &BigUint, _: &Control) -> Result<ControlFlow<()>> {
        Ok(ControlFlow::Continue(()))
    }
}

/// The second sees the universe as the first has left it.
impl<A: Observer + ?Sized, B: Observer + ?Sized> Observer for (&mut A, &mut B) {
    fn until_next(&self, universe: &Universe) -> Option<BigUint> {
        self.0.until_next(universe).into_iter().chain(self.1.until_next(universe)).min()
    }

    fn observe(&mut self, universe: &mut Universe, advanced: &BigUint, control: &Control) -> Result<ControlFlow<()>> {
        let first = self.0.observe(universe, advanced, control)?;
        let second = self.1.observe(universe, advanced, control)?;
        Ok(if first.is_break() { first } else { second })
    }
}

/// Calls a function at a fixed interval.
struct Sampler<'a, F> {
    interval: &'a BigUint,
    since_sample: BigUint,
    sample: F,
}

impl<F: FnMut(&mut Universe) -> ControlFlow<()>> Observer for Sampler<'_, F> {
    fn until_next(&self, _: &Universe) -> Option<BigUint> {
        Some(self.interval - &self.since_sample)
    }

    fn observe(&mut self, universe: &mut Universe, advanced: &BigUint, _: &Control) -> Result<ControlFlow<()>> {
        self.since_sample += advanced;
        if self.since_sample < *self.interval {
            return Ok(ControlFlow::Continue(()));
        }
        self.since_sample = BigUint::ZERO;
        Ok((self.sample)(universe))
    }
}

impl Universe {
    /// Advances until `generations` have passed, `observer` stops it or `control` is cancelled. In each case, and after
    /// an error too, the universe is left at a whole generation.
    #[doc(hidden)]
    pub fn run(&mut self, generations: Option<BigUint>, observer: &mut dyn Observer, control: &Control) -> Result<()> {
        let mut left = generations;
        while !left.as_ref().is_some_and(BigUint::is_zero) && !control.is_cancelled() {
            let next = observer.until_next(self);
            let advanced = match (&left, &next) {
                (Some(left), Some(next)) => self.advance_briefly(left.min(next), control)?,
                (Some(limit), None) | (None, Some(limit)) => self.advance_briefly(limit, control)?,
                (None, None) => self.advance_briefly(&(1u128 << 64).into(), control)?,
            };
            if let Some(left) = &mut left {
                *left -= &advanced;
            }
            if observer.observe(self, &advanced, control)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Runs for some generations, or until `control` is cancelled. Either way, and after an error too, the universe is
    /// left at a whole generation.
    pub fn advance(&mut self, generations: impl Into<BigUint>, control: &Control) -> Result<()> {
        self.run(Some(generations.into()), &mut (), control)
    }

    /// Like [`advance`](Self::advance), with a call of `sample` after every `interval` generations.
    #[doc(hidden)]
    pub fn advance_sampling(
        &mut self,
        generations: BigUint,
        interval: &BigUint,
        control: &Control,
        sample: impl FnMut(&mut Self) -> ControlFlow<()>,
    ) -> Result<()> {
        self.run(Some(generations), &mut Sampler { interval, since_sample: BigUint::ZERO, sample }, control)
    }
}

/// Hashes every generation of a bounded grid, until one repeats with no random number drawn in between.
pub struct CycleWatcher {
    detector: CycleDetector,
    observed: u64,
}

impl Default for CycleWatcher {
    fn default() -> Self {
        Self { detector: CycleDetector::new(MAX_PERIOD as usize), observed: 0 }
    }
}

impl CycleWatcher {
    /// Returns the period if this generation is the first to repeat an earlier one.
    pub fn period(&mut self, universe: &mut Universe) -> Option<u64> {
        let hash = universe.digest()?;
        if universe.take_has_drawn() {
            self.detector.reset();
        }
        self.observed = self.observed.wrapping_add(1);
        let period = self.observed.wrapping_sub(self.detector.observe(hash, self.observed)?);
        // A longer cycle may have begun among the forgotten generations, so its start is not known.
        (1..=MAX_PERIOD).contains(&period).then_some(period)
    }

    pub fn save(&self, out: &mut Encoder<'_>) -> io::Result<()> {
        out.number(self.observed).and_then(|()| self.detector.save(out))
    }

    pub fn restore(&mut self, input: &mut Decoder<'_>) -> io::Result<()> {
        self.observed = input.number()?;
        self.detector.restore(input)
    }
}
