//! What a remote worker does with a batch of jobs of any kind.

use ashlab_analysis::{answer_census, answer_reactions};
use ashlab_base::{Control, Result};
use ashlab_experiment::{answer_pairings, answer_runs};
use ashlab_run::remote::{self, JobKind, Worker};

use crate::game::trial_games::answer_games;

/// Runs a batch from an executor on one thread. If `control` is cancelled, the result must be discarded.
pub fn answer(batch: &[u8], worker: Worker, control: &Control) -> Result<Vec<u8>> {
    remote::open(batch, control, |kind, jobs, input| match kind {
        JobKind::Runs => answer_runs(jobs, input, worker, control),
        JobKind::Census => answer_census(jobs, input, worker, control),
        JobKind::Reactions => answer_reactions(jobs, input, worker, control),
        JobKind::Games => answer_games(jobs, input, control),
        JobKind::Pairings => answer_pairings(jobs, input, control),
    })
}
