//! Alpha-beta, deeper and deeper until the time is up.
//!
//! To find a position's candidates costs hundreds of simulations, so the tree is small, and is kept from one depth to the
//! next. Most moves need no candidates at all: a reply that was good against one move is good against most others, and one
//! vector of such *killers* is enough to show that they are no better.

use std::ops::Range;
use std::time::Duration;

use ashlab_base::Control;
use ashlab_engine::kernel::game_boards::LANES;

use crate::candidates::{Breadth, Candidates};
use crate::judge::{HORIZON, Judge, Judged, WIN};
use crate::moves::Move;
use crate::position::Position;
use crate::terms::Mode;

/// About 150 MB.
const MAX_NODES: usize = 1 << 22;
const MAX_DEPTH: usize = 32;
const REVIEW_DEPTH: usize = 3;

/// In self-play, more replies were worth more than more depth.
const ROOT: Breadth = Breadth { stems: 96, twigs: 48, kept: 200 };
const INNER: Breadth = Breadth { stems: 14, twigs: 8, kept: 28 };

/// A search of more positions than this looks at more replies, by the fourth root.
const WIDENED_FROM: f32 = 2e5;

/// What a CPU with wide vectors advances, and how many times slower one may be.
const ROWS_IN_MICROSECOND: u64 = 800;
const SLOWEST_CPU: usize = 6;

/// Later moves than these are searched a turn less deep, unless they then look the best.
const FULLY_SEARCHED: usize = 5;

/// Partners need no replies refuted, and so no cut-offs thin their tree.
const PARTNER: Breadth = Breadth { kept: 3, ..INNER };

/// In `coexist`, how much the moves to come count beside this one.
const FORESIGHT: f32 = 0.7;

/// Of each position's candidates, so many become killers.
const NEW_KILLERS: usize = 4;

/// Enough that those which can be made on a board fill a vector.
const KILLERS: usize = 2 * LANES;

const ANY_VALUE: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

/// A search stops at whichever of these comes first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limit {
    /// By the clock of the search's [`Control`].
    pub(crate) deadline: Option<Duration>,
    /// How many it may judge.
    pub positions: Option<u64>,
}

struct Node {
    /// As first judged.
    judged: Judged,
    /// By the latest search.
    value: f32,
    replies: Range<u32>,
    /// Otherwise its reply is a killer, if it has one.
    has_candidates: bool,
}

pub(crate) struct Search<'a> {
    judge: &'a mut Judge,
    candidates: Candidates,
    nodes: Vec<Node>,
    /// For each move of the game that the search can reach, the latest first.
    killers: [Vec<Move>; MAX_DEPTH],
    inner: Breadth,
    limit: Limit,
    control: &'a Control,
}

fn add(nodes: &mut Vec<Node>, moves: &[Judged]) -> Range<u32> {
    let first = nodes.len() as u32;
    nodes.extend(moves.iter().map(|&judged| Node {
        judged,
        value: judged.value,
        replies: 0..0,
        has_candidates: false,
    }));
    first..nodes.len() as u32
}

impl<'a> Search<'a> {
    pub(crate) fn new(judge: &'a mut Judge, limit: Limit, control: &'a Control) -> Self {
        Self {
            judge,
            candidates: Candidates::default(),
            nodes: Vec::new(),
            killers: Default::default(),
            inner: INNER,
            limit,
            control,
        }
    }

    pub(crate) fn best(&mut self, position: &Position) -> Judged {
        let affordable = self.affordable(position);
        let widening = (affordable as f32 / WIDENED_FROM).sqrt().sqrt().clamp(1.0, 2.0);
        let [stems, twigs, kept] =
            [INNER.stems, INNER.twigs, INNER.kept].map(|usual| (usual as f32 * widening) as usize);
        self.inner = Breadth { stems, twigs, kept };
        // On a large board with little time, the first moves must not use it all.
        let stems = affordable / (SLOWEST_CPU * ROOT.twigs * position.allowance().max(1)) as u64;
        let moves = self.expand(position, Breadth { stems: stems.clamp(1, ROOT.stems as u64) as usize, ..ROOT });
        let mut best = self.nodes[0].judged;
        for depth in 2..=position.moves_left().min(MAX_DEPTH) {
            if moves.len() == 1 || (best.value > WIN && position.terms.mode != Mode::Coexist) {
                break;
            }
            let mut found = None;
            let is_complete = self.best_of(position, moves.clone(), depth, ANY_VALUE, &mut found).is_some();
            // The best so far goes first, so even an unfinished round knows more than the last.
            best = found.unwrap_or(best);
            if !is_complete {
                break;
            }
        }
        best
    }

    /// About how many positions the limit allows.
    fn affordable(&self, position: &Position) -> u64 {
        let rows = position.terms.size[1] * (position.terms.generations - 1 + HORIZON);
        let time = self.limit.deadline.map(|deadline| deadline.saturating_sub(self.control.now()));
        let in_time = time.map_or(u64::MAX, |time| time.as_micros() as u64 * ROWS_IN_MICROSECOND / rows as u64);
        in_time.min(self.limit.positions.unwrap_or(u64::MAX))
    }

    /// The best move, and the value of the one that was `played`, both searched to the same small depth.
    pub(crate) fn second_opinion(
        judge: &mut Judge,
        position: &Position,
        played: Move,
        control: &Control,
    ) -> (Judged, f32) {
        let mut own = Judged { played, value: 0.0 };
        judge.judge(position, &[played], |_, values| own.value = values[0]);
        if position.allowance() == 0 {
            return (own, own.value);
        }
        let (mut search, mut best) = (Search::new(judge, Limit::default(), control), None);
        let moves = search.expand(position, ROOT);
        search.best_of(position, moves, REVIEW_DEPTH, ANY_VALUE, &mut best);
        let node = add(&mut search.nodes, &[own]).start as usize;
        own.value = search.value_of(position, node, REVIEW_DEPTH, ANY_VALUE).unwrap_or(own.value);
        (best.filter(|best| best.value > own.value && best.played.sorted() != played).unwrap_or(own), own.value)
    }

    fn is_spent(&self) -> bool {
        let is_at_limit = self.limit.deadline.is_some_and(|deadline| self.control.now() >= deadline)
            || self.limit.positions.is_some_and(|most| self.judge.positions >= most);
        is_at_limit || self.nodes.len() > MAX_NODES || self.control.is_cancelled()
    }

    fn expand(&mut self, position: &Position, breadth: Breadth) -> Range<u32> {
        let (found, killers) =
            (self.candidates.find(self.judge, position, breadth), &mut self.killers[position.moves_made % MAX_DEPTH]);
        for played in found.iter().take(NEW_KILLERS).rev().map(|judged| judged.played.sorted()) {
            killers.retain(|&known| known != played);
            killers.truncate(KILLERS - 1);
            killers.insert(0, played);
        }
        add(&mut self.nodes, found)
    }

    /// The value of the best of some moves, unless the search is spent. It is exact only within the window.
    fn best_of(
        &mut self,
        position: &Position,
        moves: Range<u32>,
        depth: usize,
        [mut alpha, beta]: [f32; 2],
        found: &mut Option<Judged>,
    ) -> Option<f32> {
        let moves = moves.start as usize..moves.end as usize;
        let (mut best, mut best_node) = (f32::NEG_INFINITY, moves.start);
        for node in moves.clone() {
            // It is cheaper to ask whether a move is better than by how much.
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
                *found = Some(Judged { value, ..self.nodes[node].judged });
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
        let (Judged { played, value }, is_shared) = (self.nodes[node].judged, position.terms.mode == Mode::Coexist);
        // A reply can hardly make a move look better.
        if depth == 1 || (depth == 2 && value <= alpha && !is_shared) {
            return Some(value);
        } else if self.is_spent() {
            return None;
        }
        let next = position.after(&self.judge.game_boards, &played, |_, _| position.mover().other());
        if next.outcome().is_some() {
            return Some(value);
        } else if !self.nodes[node].has_candidates {
            if alpha > f32::NEG_INFINITY && !is_shared {
                let bound = self.after_killer(&next, node, depth, alpha)?;
                if bound <= alpha {
                    return Some(bound);
                }
            }
            self.nodes[node].replies = self.expand(&next, if is_shared { PARTNER } else { self.inner });
            self.nodes[node].has_candidates = true;
        }
        let replies = self.nodes[node].replies.clone();
        Some(if is_shared {
            (1.0 - FORESIGHT) * value + FORESIGHT * self.best_of(&next, replies, depth - 1, ANY_VALUE, &mut None)?
        } else {
            -self.best_of(&next, replies, depth - 1, [-beta, -alpha], &mut None)?
        })
    }

    /// The most that a move is worth, if that is no more than `alpha`.
    fn after_killer(&mut self, next: &Position, node: usize, depth: usize, alpha: f32) -> Option<f32> {
        if self.nodes[node].replies.is_empty() {
            let killer = self.candidates.best_of(self.judge, next, &self.killers[next.moves_made % MAX_DEPTH]);
            self.nodes[node].replies = add(&mut self.nodes, killer);
        }
        match self.nodes[node].replies.clone() {
            none if none.is_empty() => Some(f32::INFINITY),
            killer => Some(-self.best_of(next, killer, depth - 1, [(-alpha).next_down(), -alpha], &mut None)?),
        }
    }
}
