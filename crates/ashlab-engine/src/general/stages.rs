//! One generation of the general engine, stage by stage.

use ashlab_base::{Error, Result, with_commas};
use ashlab_rule::UpdateOrder;

use super::{in_place, together};
use crate::Context;
use crate::kernel::model_vm::{Columns, Cursor, Inputs, Pass, Script, Space, Stage, Strip, Summand, perform};

/// The lines that events may carry out in a generation, and so many more for each cell.
const MAX_WORK: u64 = 1 << 28;
const MAX_WORK_PER_CELL: u64 = 100;

/// How many cells of a strip take as long as one cell on its own.
pub(super) const LONE_CELL_COST: usize = 100;

pub(super) struct Round<'a> {
    context: &'a Context,
    inputs: Inputs<'a>,
    /// For bytes alone, and with floats.
    strips: &'a [Vec<Strip>; 2],
    /// That of the draws of the latest script.
    series: u64,
    /// The lines that events have carried out.
    pub(super) work: u64,
}

/// About how many times as long as Life as a model a cell takes, apart from events.
pub(super) fn effort(stages: &[Stage], space: &Space) -> usize {
    let cost = |stage: &Stage| match stage {
        Stage::Pass(pass) => {
            pass.program.effort(space) * if pass.order == UpdateOrder::Sync { 1 } else { LONE_CELL_COST }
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

impl<'a> Round<'a> {
    /// The events of a start have other draws than those of the first generation.
    pub(super) fn new(context: &'a Context, inputs: Inputs<'a>, strips: &'a [Vec<Strip>; 2], is_start: bool) -> Self {
        Self { context, inputs, strips, series: if is_start { 1 << 16 } else { 1 }, work: 0 }
    }

    /// Returns whether chance or the time had a say.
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
                    let most = MAX_WORK + MAX_WORK_PER_CELL * self.inputs.space.cells() as u64;
                    self.series += 1;
                    let Some(left) = perform(script, &mut cursor, now, self.series, most - self.work) else {
                        let most = with_commas(most);
                        return Err(Error::limit(format!(
                            "the model's events take over {most} lines in one generation"
                        )));
                    };
                    self.work = most - left;
                    cursor.drew
                }
            };
        }
        Ok(drew)
    }

    fn cursor(&self, script: &Script, now: &Columns) -> Cursor<'a> {
        script.cursor(self.inputs, now, |Summand { shared, program }| {
            let inputs = Inputs { shared: &self.values(shared.as_deref(), now), ..self.inputs };
            together::total(self.context, program, inputs, &self.strips[1], now)
        })
    }

    pub(super) fn values(&self, script: Option<&Script>, now: &Columns) -> Vec<f64> {
        script.map(|script| script.values(self.cursor(script, now), now)).unwrap_or_default()
    }

    fn pass(&self, pass: &Pass, has_drawn: bool, now: &mut Columns, next: &mut Columns) -> bool {
        let inputs = Inputs { shared: &self.values(pass.shared.as_deref(), now), ..self.inputs };
        let holds_anywhere = |program| together::holds_anywhere(program, inputs, &self.strips[1], now);
        let is_in_doubt = !has_drawn && pass.doubts.as_ref().is_some_and(holds_anywhere);
        let strips = &self.strips[usize::from(pass.program.has_floats())];
        let drew = match (&pass.lone, pass.order) {
            (Some(script), _) => in_place::run_script(pass, script, inputs, self.cursor(script, now), now),
            (_, UpdateOrder::Sync) => together::run(self.context, pass, inputs, strips, now, next),
            _ => in_place::run(pass, inputs, now),
        };
        is_in_doubt || drew
    }
}
