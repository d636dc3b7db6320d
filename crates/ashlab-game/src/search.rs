//! Alpha-beta search with iterative deepening, which runs until a time or position limit.
//!
//! Finding a position's candidate moves costs hundreds of simulations, so the tree is small, and is kept from one depth
//! to the next. Most nodes need no candidates: a reply that refuted one move usually refutes others, so one vector of
//! these killer moves is enough for a cut-off.

use std::ops::Range;
use std::time::Duration;

use ashlab_base::Control;
use ashlab_engine::kernel::game_boards::LANES;

use crate::candidate_moves::{Breadth, Candidates};
use crate::evaluation::{Evaluator, HORIZON, ScoredMove, WIN};
use crate::{Mode, Move, Position};

/// About 150 MB.
const MAX_NODES: usize = 1 << 22;
const MAX_DEPTH: usize = 32;
const REVIEW_DEPTH: usize = 3;

/// In self-play, more replies were worth more than more depth.
const ROOT: Breadth = Breadth { beam: 96, singles: 48, kept: 200 };
const INNER: Breadth = Breadth { beam: 14, singles: 8, kept: 28 };

/// Above this many positions, the number of replies grows with the fourth root of the limit.
const WIDENED_FROM: f32 = 2e5;

/// The board rows that a CPU with wide vectors advances, and how many times slower a CPU may be.
const ROWS_IN_MICROSECOND: u64 = 800;
const SLOWEST_CPU: usize = 6;

/// Late move reduction: moves after this many are searched one turn less deep, unless they then look best.
const FULLY_SEARCHED: usize = 5;

/// In `coexist` the players cooperate, so there are no cut-offs to prune the tree.
const COOPERATIVE: Breadth = Breadth { kept: 3, ..INNER };

/// In `coexist`, the weight of future moves relative to this one.
const DISCOUNT: f32 = 0.7;

/// This many of each position's candidates become killer moves.
const NEW_KILLERS: usize = 4;

/// Enough that those which are legal on a board fill a vector.
const KILLERS: usize = 2 * LANES;

const FULL_WINDOW: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

/// A search stops at whichever of these comes first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limit {
    /// By the clock of the search's [`Control`].
    pub(crate) deadline: Option<Duration>,
    /// How many it may evaluate.
    pub(crate) positions: Option<u64>,
}

struct Node {
    /// With its static evaluation.
    scored: ScoredMove,
    /// The value from the latest search.
    value: f32,
    replies: Range<u32>,
    /// If false, its only reply is a killer move, or it has none.
    has_candidates: bool,
}

pub(crate) struct Search<'a> {
    evaluator: &'a mut Evaluator,
    candidates: Candidates,
    nodes: Vec<Node>,
    /// For each move of the game that the search can reach, the latest first.
    killers: [Vec<Move>; MAX_DEPTH],
    inner: Breadth,
    limit: Limit,
    control: &'a Control,
}

fn add(nodes: &mut Vec<Node>, moves: &[ScoredMove]) -> Range<u32> {
    let first = nodes.len() as u32;
    let leaf = |&scored: &ScoredMove| Node { scored, value: scored.value, replies: 0..0, has_candidates: false };
    nodes.extend(moves.iter().map(leaf));
    first..nodes.len() as u32
}

impl<'a> Search<'a> {
    pub(crate) fn new(evaluator: &'a mut Evaluator, limit: Limit, control: &'a Control) -> Self {
        let candidates = Candidates::default();
        Self { evaluator, candidates, nodes: Vec::new(), killers: Default::default(), inner: INNER, limit, control }
    }

    pub(crate) fn best(&mut self, position: &Position) -> ScoredMove {
        let position_budget = self.position_budget(position);
        let widening = (position_budget as f32 / WIDENED_FROM).sqrt().sqrt().clamp(1.0, 2.0);
        let widened = |width: usize| (width as f32 * widening) as usize;
        self.inner = Breadth { beam: widened(INNER.beam), singles: widened(INNER.singles), kept: widened(INNER.kept) };
        // On a large board with little time, the first moves must not use it all.
        let beam = position_budget / (SLOWEST_CPU * ROOT.singles * position.allowance().max(1)) as u64;
        let moves = self.expand(position, Breadth { beam: beam.clamp(1, ROOT.beam as u64) as usize, ..ROOT });
        let mut best = self.nodes[0].scored;
        for depth in 2..=position.moves_left().min(MAX_DEPTH) {
            if moves.len() == 1 || (best.value > WIN && position.terms.mode != Mode::Coexist) {
                break;
            }
            let mut found = None;
            let is_complete = self.best_of(position, moves.clone(), depth, FULL_WINDOW, &mut found).is_some();
            // The best move so far is searched first, so even an unfinished iteration improves on the last.
            best = found.unwrap_or(best);
            if !is_complete {
                break;
            }
        }
        best
    }

    /// About how many positions the limit allows.
    fn position_budget(&self, position: &Position) -> u64 {
        let rows = position.terms.size[1] * (position.terms.generations - 1 + HORIZON);
        let time = self.limit.deadline.map(|deadline| deadline.saturating_sub(self.control.now()));
        let in_time = time.map_or(u64::MAX, |time| time.as_micros() as u64 * ROWS_IN_MICROSECOND / rows as u64);
        in_time.min(self.limit.positions.unwrap_or(u64::MAX))
    }

    /// The best move, and the value of the one that was `played`, both searched to the same small depth.
    pub(crate) fn review(mut self, position: &Position, played: Move) -> (ScoredMove, f32) {
        let mut own = ScoredMove { played, value: 0.0 };
        self.evaluator.evaluate(position, &[played], |_, values| own.value = values[0]);
        if position.allowance() == 0 {
            return (own, own.value);
        }
        let (moves, mut best) = (self.expand(position, ROOT), None);
        self.best_of(position, moves, REVIEW_DEPTH, FULL_WINDOW, &mut best);
        let node = add(&mut self.nodes, &[own]).start as usize;
        own.value = self.value_of(position, node, REVIEW_DEPTH, FULL_WINDOW).unwrap_or(own.value);
        (best.filter(|best| best.value > own.value && best.played.sorted() != played).unwrap_or(own), own.value)
    }

    fn should_stop(&self) -> bool {
        let is_at_limit = self.limit.deadline.is_some_and(|deadline| self.control.now() >= deadline)
            || self.limit.positions.is_some_and(|max| self.evaluator.positions >= max);
        is_at_limit || self.nodes.len() > MAX_NODES || self.control.is_cancelled()
    }

    fn expand(&mut self, position: &Position, breadth: Breadth) -> Range<u32> {
        let found = self.candidates.find(self.evaluator, position, breadth);
        let killers = &mut self.killers[position.moves_made % MAX_DEPTH];
        for played in found.iter().take(NEW_KILLERS).rev().map(|scored| scored.played.sorted()) {
            killers.retain(|&known| known != played);
            killers.truncate(KILLERS - 1);
            killers.insert(0, played);
        }
        add(&mut self.nodes, found)
    }

    /// The value of the best of some moves, or `None` if the limit is reached. It is exact only within the window.
    fn best_of(
        &mut self,
        position: &Position,
        moves: Range<u32>,
        depth: usize,
        [mut alpha, beta]: [f32; 2],
        found: &mut Option<ScoredMove>,
    ) -> Option<f32> {
        let moves = moves.start as usize..moves.end as usize;
        let (mut best, mut best_node) = (f32::NEG_INFINITY, moves.start);
        for node in moves.clone() {
            // A null-window search is cheaper than finding the exact value.
            let is_first = node == moves.start || position.terms.mode == Mode::Coexist;
            let first_depth = if node - moves.start >= FULLY_SEARCHED && depth > 2 { depth - 2 } else { depth };
            let mut value = if is_first {
                f32::INFINITY
            } else {
                self.value_of(position, node, first_depth, [alpha, alpha.next_up()])?
            };
            if is_first || (value > alpha && (value < beta || first_depth < depth)) {
                value = self.value_of(position, node, depth, [alpha, beta])?;
            }
            self.nodes[node].value = value;
            if value > best {
                (best, alpha, best_node) = (value, alpha.max(value), node);
                *found = Some(ScoredMove { value, ..self.nodes[node].scored });
            }
            if best >= beta {
                break;
            }
        }
        self.nodes[moves.start..=best_node].rotate_right(1);
        self.nodes[moves.start + 1..moves.end].sort_by(|a, b| b.value.total_cmp(&a.value));
        Some(best)
    }

    fn value_of(&mut self, position: &Position, node: usize, depth: usize, [alpha, beta]: [f32; 2]) -> Option<f32> {
        let (ScoredMove { played, value }, is_shared) = (self.nodes[node].scored, position.terms.mode == Mode::Coexist);
        // A reply rarely raises the value of a move.
        if depth == 1 || (depth == 2 && value <= alpha && !is_shared) {
            return Some(value);
        } else if self.should_stop() {
            return None;
        }
        let next = position.after(&self.evaluator.game_boards, &played, |_, _| position.mover().other());
        if next.outcome().is_some() {
            return Some(value);
        } else if !self.nodes[node].has_candidates {
            if alpha > f32::NEG_INFINITY && !is_shared {
                let bound = self.after_killer(&next, node, depth, alpha)?;
                if bound <= alpha {
                    return Some(bound);
                }
            }
            self.nodes[node].replies = self.expand(&next, if is_shared { COOPERATIVE } else { self.inner });
            self.nodes[node].has_candidates = true;
        }
        let replies = self.nodes[node].replies.clone();
        Some(if is_shared {
            (1.0 - DISCOUNT) * value + DISCOUNT * self.best_of(&next, replies, depth - 1, FULL_WINDOW, &mut None)?
        } else {
            -self.best_of(&next, replies, depth - 1, [-beta, -alpha], &mut None)?
        })
    }

    /// An upper bound on a move's value, from a killer reply. It is valid only if it is at most `alpha`.
    fn after_killer(&mut self, next: &Position, node: usize, depth: usize, alpha: f32) -> Option<f32> {
        if self.nodes[node].replies.is_empty() {
            let killer = self.candidates.best_of(self.evaluator, next, &self.killers[next.moves_made % MAX_DEPTH]);
            self.nodes[node].replies = add(&mut self.nodes, killer);
        }
        match self.nodes[node].replies.clone() {
            none if none.is_empty() => Some(f32::INFINITY),
            killer => Some(-self.best_of(next, killer, depth - 1, [(-alpha).next_down(), -alpha], &mut None)?),
        }
    }
}
