//! One generation of the general engine, stage by stage.

use ashlab_base::{Error, Result, with_commas};
use ashlab_rule::UpdateOrder;

use super::{sequential, synchronous};
use crate::Context;
use crate::kernel::model_vm::{Columns, Cursor, Inputs, Pass, Script, Space, Stage, Strip, Summand, run_events};

/// The most event lines in a generation: a fixed number, plus some for each cell.
const MAX_WORK: u64 = 1 << 28;
const MAX_WORK_PER_CELL: u64 = 100;

/// How many cells of a strip take as long as one cell on its own.
pub(super) const SEQUENTIAL_CELL_COST: usize = 100;

pub(super) struct StageRunner<'a> {
    pub(super) context: &'a Context,
    pub(super) inputs: Inputs<'a>,
    /// For bytes alone, and with floats.
    pub(super) strips: &'a [Vec<Strip>; 2],
    /// The series of random draws that the latest script used.
    pub(super) series: u64,
    /// The lines that events have run.
    pub(super) work: u64,
}

/// About how many times as long as Life as a model a cell takes, apart from events.
pub(super) fn effort(stages: &[Stage], space: &Space) -> usize {
    let cost = |stage: &Stage| match stage {
        Stage::Pass(pass) => {
            pass.program.effort(space) * if pass.order == UpdateOrder::Sync { 1 } else { SEQUENTIAL_CELL_COST }
        }
        _ => 1,
    };
    stages.iter().map(cost).sum()
}

/// Whether they may fail for too much work.
pub(super) fn has_events(stages: &[Stage]) -> bool {
    stages.iter().any(|stage| match stage {
        Stage::Pass(_) => false,
        Stage::Script(script) => script.has_events(),
        Stage::At(_, stages) => has_events(stages),
    })
}

impl<'a> StageRunner<'a> {
    /// Returns whether the result depended on a random number or on the generation.
    pub(super) fn run(&mut self, stages: &[Stage], now: &mut Columns, next: &mut Columns) -> Result<bool> {
        let mut drew = false;
        for stage in stages {
            drew |= match stage {
                Stage::Pass(pass) => self.pass(pass, drew, now, next),
                Stage::At(generation, stages) if *generation == self.inputs.generation => {
                    self.run(stages, now, next).map(|_| true)?
                }
                Stage::At(generation, _) => *generation > self.inputs.generation,
                Stage::Script(script) => {
                    let mut cursor = self.cursor(script, now);
                    let max = MAX_WORK + MAX_WORK_PER_CELL * self.inputs.space.cells() as u64;
                    self.series += 1;
                    let Some(left) = run_events(script, &mut cursor, now, self.series, max - self.work) else {
                        let cause =
                            format!("the model's events take over {} lines in one generation", with_commas(max));
                        return Err(Error::limit(cause));
                    };
                    self.work = max - left;
                    cursor.drew
                }
            };
        }
        Ok(drew)
    }

    fn cursor(&self, script: &Script, now: &Columns) -> Cursor<'a> {
        script.cursor(self.inputs, now, |Summand { shared, program }| {
            let inputs = Inputs { shared: &self.values(shared.as_deref(), now), ..self.inputs };
            synchronous::total(self.context, program, inputs, &self.strips[1], now)
        })
    }

    pub(super) fn values(&self, script: Option<&Script>, now: &Columns) -> Vec<f64> {
        script.map(|script| script.values(self.cursor(script, now), now)).unwrap_or_default()
    }

    fn pass(&self, pass: &Pass, has_drawn: bool, now: &mut Columns, next: &mut Columns) -> bool {
        let inputs = Inputs { shared: &self.values(pass.shared.as_deref(), now), ..self.inputs };
        let holds_anywhere = |program| synchronous::holds_anywhere(program, inputs, &self.strips[1], now);
        let may_be_random = !has_drawn && pass.randomness.as_ref().is_some_and(holds_anywhere);
        let strips = &self.strips[usize::from(pass.program.has_floats())];
        let drew = match (&pass.sequential, pass.order) {
            (Some(script), _) => sequential::run_script(pass, script, self.cursor(script, now), now),
            (_, UpdateOrder::Sync) => synchronous::run(self.context, pass, inputs, strips, now, next),
            _ => sequential::run(pass, inputs, now),
        };
        may_be_random || drew
    }
}
