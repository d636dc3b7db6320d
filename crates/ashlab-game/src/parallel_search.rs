//! The search on several threads. Each first move has its own tree, which any thread may take. At each depth the best
//! move so far is searched alone, and the others then share its value as their bound.

use std::sync::{Mutex, PoisonError};

use ashlab_base::Control;
use ashlab_engine::Workers;

use crate::Position;
use crate::evaluation::{Evaluator, ScoredMove};
use crate::search::{Limit, Search, Tree, is_decided, last_depth};

/// There is one evaluator for each thread.
pub(crate) fn best_in_parallel(
    position: &Position,
    evaluators: &mut [Evaluator],
    workers: &Workers,
    limit: Limit,
    control: &Control,
) -> ScoredMove {
    let threads = evaluators.len();
    let mut searches: Vec<_> = evaluators.iter_mut().map(|evaluator| Search::new(evaluator, limit, control)).collect();
    searches.iter_mut().for_each(|search| search.fit_to_limit(position, threads));
    let mut trees = searches[0].first_moves(position);
    let mut best = trees[0].scored();
    for depth in 2..=last_depth(position) {
        if trees.len() == 1 || is_decided(position, best) {
            break;
        }
        let stored: usize = trees.iter().map(Tree::size).sum();
        let Some(first) = searches[0].deepen(position, &mut trees[0], (0, stored), depth, f32::NEG_INFINITY) else {
            break;
        };
        let leader = Mutex::new((first, 0));
        let others: Vec<_> = trees[1..].iter_mut().map(Mutex::new).collect();
        let finished = workers.share(&mut searches, others.len(), |search, job| {
            let (mut tree, alpha) = (others[job].lock().ok()?, leader.lock().ok()?.0.value);
            let found = search.deepen(position, &mut tree, (job + 1, stored), depth, alpha)?;
            let mut leader = leader.lock().ok()?;
            if found.value > leader.0.value {
                *leader = (found, job + 1);
            }
            Some(())
        });
        let (found, rank) = leader.into_inner().unwrap_or_else(PoisonError::into_inner);
        best = found;
        if finished.contains(&None) {
            break;
        }
        trees[..=rank].rotate_right(1);
        trees[1..].sort_by(|a, b| b.scored().value.total_cmp(&a.scored().value));
    }
    best
}
