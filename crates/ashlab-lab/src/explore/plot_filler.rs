//! Measures the generations that a jump or a fast run skipped, on a copy of the run, while the session is idle.
//!
//! One pass samples the whole run evenly. Another then measures every early generation, where most peaks are.

use std::time::Duration;

use ashlab_base::{Control, Result};
use ashlab_run::Universe;
use num_bigint::{BigInt, BigUint};

use super::messages::{floor, to_float};
use super::plot::PARTS;
use super::timeline::{TimeSlice, Timeline};

/// The second pass ends here.
const EARLY_GENERATIONS: u32 = 1 << 14;

/// What a pass has not reached in this much work stays unmeasured.
const MAX_WORK: [Duration; 2] = [Duration::from_secs(30), Duration::from_secs(5)];

#[derive(Default)]
pub(super) struct PlotFiller {
    /// An index into [`MAX_WORK`], or beyond it when all is done.
    pass: usize,
    universe: Option<Universe>,
    work: Duration,
}

impl PlotFiller {
    pub(super) fn is_done(&self) -> bool {
        self.pass >= MAX_WORK.len()
    }
}

impl Timeline {
    pub(super) fn fill_plot(&mut self, deadline: Duration, control: &Control) {
        let mut filler = std::mem::take(&mut self.plot_filler);
        let started = control.now();
        // A copy that fails, as for lack of memory, leaves gaps. That is no reason to stop the user's run.
        let is_finished = self.continue_pass(&mut filler, deadline, control).unwrap_or(true);
        filler.work += control.now().saturating_sub(started);
        if is_finished || filler.work > MAX_WORK[filler.pass] {
            filler = PlotFiller { pass: filler.pass + 1, ..PlotFiller::default() };
        }
        self.plot_filler = filler;
    }

    /// Returns whether the pass is finished.
    fn continue_pass(&mut self, filler: &mut PlotFiller, deadline: Duration, control: &Control) -> Result<bool> {
        let first = self.replay.history.first_generation().clone();
        let length = &self.furthest - &first;
        let (from, end, interval) = if filler.pass == 0 {
            // A power of two is one step of HashLife.
            let interval = BigUint::from(1u8) << (&length / PARTS).bits().saturating_sub(1);
            (self.plot.first_gap(to_float(&length)).map(floor), length, interval)
        } else {
            (Some(BigInt::from(self.plot.complete)), length.min(EARLY_GENERATIONS.into()), 1u8.into())
        };
        let Some(from) = from.map(|from| from.into_parts().1).filter(|from| *from < end) else { return Ok(true) };
        let universe = match &mut filler.universe {
            Some(universe) => universe,
            empty => {
                let universe = empty.insert(self.universe_before(&(&first + from))?);
                self.plot.add(to_float(&(universe.generation() - &first)), universe, &universe.series());
                universe
            }
        };
        let goal = &first + end;
        if *universe.generation() < goal {
            let mut slice = TimeSlice { deadline, first: &first, interval: Some(interval), plot: &mut self.plot };
            universe.run(Some(&goal - universe.generation()), &mut (&mut self.replay, &mut slice), control)?;
        }
        Ok(*universe.generation() >= goal)
    }
}
