//! How `expert` plays `coexist`. Both players want the same, so it plans the moves of both as one sequence, by a beam
//! search. Each further move gets an equal share of the limit, which it spends on the best sequences first.

use ashlab_base::Control;
use ashlab_engine::Workers;

use crate::candidate_moves::{Breadth, Candidates};
use crate::evaluation::{Evaluator, ScoredMove};
use crate::network::DISCOUNT;
use crate::search::Limit;
use crate::{Move, Position};

const LATER: Breadth = Breadth { beam: 10, singles: 10, kept: 6, cells: 64 };

const MAX_DEPTH: usize = 6;
const MAX_SEQUENCES: usize = 1 << 14;

/// A sequence of moves. The last has been evaluated, and not yet made.
#[derive(Clone, Copy)]
struct Plan {
    first: Move,
    /// The position before the last move, among those of its depth.
    before: usize,
    last: Move,
    /// The discounted points before the last move.
    earned: f32,
    /// With those that are expected from the last move on.
    value: f32,
}

/// There is one evaluator for each thread.
pub(crate) fn best_plan(
    position: &Position,
    evaluators: &mut [Evaluator],
    workers: &Workers,
    limit: Limit,
    control: &Control,
) -> ScoredMove {
    let root = limit.first_breadth(position, &evaluators[0], control);
    let mut threads: Vec<_> = evaluators.iter_mut().map(|evaluator| (evaluator, Candidates::default())).collect();
    let (evaluator, candidates) = &mut threads[0];
    let start = |&ScoredMove { played, value }: &ScoredMove| Plan {
        first: played,
        before: 0,
        last: played,
        earned: 0.0,
        value,
    };
    let mut plans: Vec<_> = candidates.find(evaluator, position, root).iter().map(start).collect();
    let (mut positions, mut weight) = (vec![Some(*position)], 1.0);
    for depths_left in (1..position.moves_left().min(MAX_DEPTH)).rev() {
        let share = limit.share(depths_left, threads[0].0.positions, control);
        let extended = workers.share(&mut threads, plans.len(), |(evaluator, candidates), rank| {
            let (plan, mut longer) = (plans[rank], Vec::new());
            let before = positions[plan.before].as_ref()?;
            if share.is_reached(evaluator.positions, control) {
                return None;
            }
            let after = before.after(&evaluator.game_boards, &plan.last, |_, _| before.mover().other());
            let earned = plan.earned + weight * (1.0 - DISCOUNT) * (after.score - before.score) as f32;
            if after.outcome().is_none() {
                longer.extend(candidates.find(evaluator, &after, LATER).iter().map(|next| Plan {
                    before: rank,
                    last: next.played,
                    earned,
                    value: earned + weight * DISCOUNT * next.value,
                    ..plan
                }));
            }
            Some((Box::new(after), longer))
        });
        let mut longer: Vec<_> = extended.iter().flatten().flat_map(|(_, longer)| longer).copied().collect();
        // If time ran out before the best plan was extended, the others must not take its place.
        if longer.is_empty() || extended[0].is_none() {
            break;
        }
        longer.sort_by(|a, b| b.value.total_cmp(&a.value));
        // Equal values nearly always come from the same board.
        longer.dedup_by_key(|plan| plan.value);
        longer.truncate(MAX_SEQUENCES);
        (plans, weight) = (longer, weight * DISCOUNT);
        positions = extended.into_iter().map(|found| found.map(|(after, _)| *after)).collect();
    }
    ScoredMove { played: plans[0].first, value: plans[0].value }
}
