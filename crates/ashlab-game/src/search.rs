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
use crate::network::DISCOUNT;
use crate::settings::DEFAULT_CELLS;
use crate::{Mode, Move, Position};

/// About 150 MB.
const MAX_NODES: usize = 1 << 22;
const MAX_DEPTH: usize = 32;
const REVIEW_DEPTH: usize = 3;

/// In self-play, more replies were worth more than more depth.
pub(crate) const ROOT: Breadth = Breadth { beam: 96, singles: 48, kept: 200, cells: usize::MAX };
const INNER: Breadth = Breadth { beam: 14, singles: 8, kept: 28, cells: 64 };

/// How much a reply may raise the network's value of a move. By populations alone, a reply rarely raises it at all.
const NETWORK_MARGIN: f32 = 0.05;

/// How many times as long a position takes with the network.
const NETWORK_COST: u64 = 2;

/// Above this many positions, the number of replies grows with the fourth root of the limit.
const WIDENED_FROM: f32 = 2e5;

/// The board rows that a CPU with wide vectors advances, and how many times slower a CPU may be.
const ROWS_IN_MICROSECOND: u64 = 800;
const SLOWEST_CPU: usize = 6;

/// Late move reduction: moves after this many are searched one turn less deep, unless they then look best.
const FULLY_SEARCHED: usize = 5;

/// In `coexist` the players cooperate, so there are no cut-offs to prune the tree.
const COOPERATIVE: Breadth = Breadth { kept: 3, ..INNER };

/// In `coexist`, the weight of future moves relative to this one, if values are populations.
const POPULATION_DISCOUNT: f32 = 0.7;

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

impl Limit {
    pub(crate) fn is_reached(&self, positions: u64, control: &Control) -> bool {
        self.deadline.is_some_and(|deadline| control.now() >= deadline)
            || self.positions.is_some_and(|max| positions >= max)
            || control.is_cancelled()
    }

    /// The limit of the first of some `parts` that share what is left after this many `positions`.
    pub(crate) fn share(&self, parts: usize, positions: u64, control: &Control) -> Self {
        let now = control.now();
        Self {
            deadline: self.deadline.map(|deadline| now + deadline.saturating_sub(now) / parts as u32),
            positions: self.positions.map(|max| positions + max.saturating_sub(positions) / parts as u64),
        }
    }

    /// About how many positions it allows one thread.
    fn position_budget(&self, position: &Position, evaluator: &Evaluator, control: &Control) -> u64 {
        let rows = (position.terms.size[1] * (position.terms.generations - 1 + HORIZON)) as u64;
        let cost = if evaluator.network().is_some() { NETWORK_COST * rows } else { rows };
        let time = self.deadline.map(|deadline| deadline.saturating_sub(control.now()));
        let in_time = time.map_or(u64::MAX, |time| time.as_micros() as u64 * ROWS_IN_MICROSECOND / cost);
        in_time.min(self.positions.unwrap_or(u64::MAX))
    }

    /// On a large board with little time, the first moves must not use it all.
    pub(crate) fn first_breadth(&self, position: &Position, evaluator: &Evaluator, control: &Control) -> Breadth {
        let cost = SLOWEST_CPU * ROOT.singles * position.allowance().max(1);
        let beam = self.position_budget(position, evaluator, control) / cost as u64;
        Breadth { beam: beam.clamp(1, ROOT.beam as u64) as usize, ..ROOT }
    }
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

/// One first move, and all that has been found after it.
pub(crate) struct Tree(Vec<Node>);

impl Tree {
    /// With the value from the latest search.
    pub(crate) fn scored(&self) -> ScoredMove {
        ScoredMove { value: self.0[0].value, ..self.0[0].scored }
    }

    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }
}

pub(crate) fn last_depth(position: &Position) -> usize {
    position.moves_left().min(MAX_DEPTH)
}

/// Whether a move is known to win, so that no further search is needed.
pub(crate) fn is_decided(position: &Position, best: ScoredMove) -> bool {
    best.value > WIN && position.terms.mode != Mode::Coexist
}

pub(crate) struct Search<'a> {
    evaluator: &'a mut Evaluator,
    candidates: Candidates,
    nodes: Vec<Node>,
    /// For each move of the game that the search can reach, the latest first.
    killers: [Vec<Move>; MAX_DEPTH],
    inner: Breadth,
    margin: f32,
    max_nodes: usize,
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
        let margin = if evaluator.network().is_some() { NETWORK_MARGIN } else { 0.0 };
        let (candidates, nodes, killers) = Default::default();
        Self { evaluator, candidates, nodes, killers, inner: INNER, margin, max_nodes: MAX_NODES, limit, control }
    }

    /// Chooses the number of replies, for a search on this many threads.
    pub(crate) fn fit_to_limit(&mut self, position: &Position, threads: usize) {
        let positions = self.limit.position_budget(position, self.evaluator, self.control) as f32 * threads as f32;
        self.set_breadth(position, (positions / WIDENED_FROM).sqrt().sqrt().clamp(1.0, 2.0));
    }

    fn set_breadth(&mut self, position: &Position, widening: f32) {
        let widened = |width: usize| (width as f32 * widening) as usize;
        // The share of the cells that are tried is the same on any board.
        let cells =
            widened(INNER.cells) * position.terms.size.iter().product::<usize>().max(DEFAULT_CELLS) / DEFAULT_CELLS;
        self.inner =
            Breadth { beam: widened(INNER.beam), singles: widened(INNER.singles), kept: widened(INNER.kept), cells };
    }

    /// The candidates, best first, each as a tree for [`deepen`](Self::deepen).
    pub(crate) fn first_moves(&mut self, position: &Position) -> Vec<Tree> {
        self.expand(position, self.limit.first_breadth(position, self.evaluator, self.control));
        self.nodes.drain(..).map(|node| Tree(vec![node])).collect()
    }

    /// Searches the tree of the move that had this `rank`, while all trees together have `stored` nodes. The value is
    /// exact only if it is above `alpha`.
    pub(crate) fn deepen(
        &mut self,
        position: &Position,
        tree: &mut Tree,
        (rank, stored): (usize, usize),
        depth: usize,
        alpha: f32,
    ) -> Option<ScoredMove> {
        // The other trees grow by about the same factor as this one.
        self.max_nodes = MAX_NODES / stored.div_ceil(tree.size()).min(ROOT.kept);
        std::mem::swap(&mut self.nodes, &mut tree.0);
        let value = self.search_move(position, 0, rank, depth, [alpha, f32::INFINITY]);
        std::mem::swap(&mut self.nodes, &mut tree.0);
        value.map(|_| tree.scored())
    }

    pub(crate) fn best(&mut self, position: &Position) -> ScoredMove {
        self.fit_to_limit(position, 1);
        let moves = self.expand(position, self.limit.first_breadth(position, self.evaluator, self.control));
        let mut best = self.nodes[0].scored;
        for depth in 2..=last_depth(position) {
            if moves.len() == 1 || is_decided(position, best) {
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

    /// The best move, and the values of some `others`, all searched to the same small depth. If none is better than the
    /// first of those, that is the best.
    pub(crate) fn compare<const N: usize>(mut self, position: &Position, others: [Move; N]) -> (ScoredMove, [f32; N]) {
        let mut others = self.evaluator.score_each(position, &others);
        let mut best = None;
        if position.allowance() > 0 {
            self.set_breadth(position, 1.0);
            let moves = self.expand(position, ROOT);
            self.best_of(position, moves, REVIEW_DEPTH, FULL_WINDOW, &mut best);
            for other in &mut others {
                let node = add(&mut self.nodes, &[*other]).start as usize;
                other.value = self.value_of(position, node, REVIEW_DEPTH, FULL_WINDOW).unwrap_or(other.value);
            }
        }
        let best = best.filter(|best| best.value > others[0].value && best.played.sorted() != others[0].played);
        (best.unwrap_or(others[0]), std::array::from_fn(|place| others[place].value))
    }

    fn should_stop(&self) -> bool {
        self.limit.is_reached(self.evaluator.positions, self.control) || self.nodes.len() > self.max_nodes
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
            let value = self.search_move(position, node, node - moves.start, depth, [alpha, beta])?;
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

    /// Updates the value of a move that had this `rank` among the moves of its position.
    fn search_move(
        &mut self,
        position: &Position,
        node: usize,
        rank: usize,
        depth: usize,
        [alpha, beta]: [f32; 2],
    ) -> Option<f32> {
        let is_first = rank == 0 || position.terms.mode == Mode::Coexist;
        let first_depth = if rank >= FULLY_SEARCHED && depth > 2 { depth - 2 } else { depth };
        // A null-window search is cheaper than finding the exact value.
        let mut value = if is_first {
            f32::INFINITY
        } else {
            self.value_of(position, node, first_depth, [alpha, alpha.next_up()])?
        };
        if is_first || (value > alpha && (value < beta || first_depth < depth)) {
            value = self.value_of(position, node, depth, [alpha, beta])?;
        }
        self.nodes[node].value = value;
        Some(value)
    }

    fn value_of(&mut self, position: &Position, node: usize, depth: usize, [alpha, beta]: [f32; 2]) -> Option<f32> {
        let (ScoredMove { played, value }, is_shared) = (self.nodes[node].scored, position.terms.mode == Mode::Coexist);
        if depth == 1 || (depth == 2 && value + self.margin <= alpha && !is_shared) {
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
            let discount = if self.evaluator.network().is_some() { DISCOUNT } else { POPULATION_DISCOUNT };
            (1.0 - discount) * value + discount * self.best_of(&next, replies, depth - 1, FULL_WINDOW, &mut None)?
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
