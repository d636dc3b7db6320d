//! The default engine for the plane, which moves between tiles and HashLife as the pattern changes.
//!
//! The cost of tiles is known at once, but HashLife is slow until it has cached a pattern's parts, and only a trial
//! shows whether it will catch up. So each trial has a budget: HashLife may fall behind the estimated cost of tiles by
//! a small share of the whole job. If it exceeds that, tiles take over until the budget has grown again. Costs are
//! counted in visits to a tile of Life, not seconds, so on one thread the same run always makes the same choices.

use ashlab_base::{Control, Result};
use ashlab_grid::{CellStates, Quadtree};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::hashlife::HashLife;
use crate::kernel::tile::HALO;
use crate::tiles::{self, Tiles};
use crate::{Advance, Choice, Context, Engine, EngineKind};

/// What HashLife spends on a node of Life, and how much of that is the kernel's.
const NODE_COST: f64 = 12.0;
const KERNEL_COST: f64 = 1.0;

/// The same for a lookup. This is low, since on the patterns where its nodes are many, tiles miss their cache too.
const LOOKUP_NODE_COST: f64 = 1.0;

/// HashLife is mostly the faster for a lookup. So its first trial starts at once, if there are this many generations.
const MIN_LOOKUP_GENERATIONS: u32 = 16;

/// The cost for each tile of switching engines and back, and for each square of estimating the cost of tiles.
const MOVE_COST: f64 = 40.0;
const ESTIMATE_COST: f64 = 3.0;

/// The share of the whole job that HashLife may lose.
const ALLOWED_SHARE: f64 = 0.16;

/// However long the job, HashLife may lose no more than this, about a second, plus a share of the useful work so far.
const MAX_INITIAL_LOSS: f64 = 4e7;
const LOSS_PER_USEFUL_WORK: f64 = 0.5;

/// A trial shorter than this, a few milliseconds, caches nothing useful.
const MIN_TRIAL_BUDGET: f64 = 2.5e5;

/// While HashLife is this many times as fast as tiles were estimated to be, the estimate is not renewed.
const SAFE_LEAD: f64 = 32.0;

/// Leaves with live cells for each tile with live cells, in typical patterns.
const LEAVES_PER_TILE: f64 = 1.5;

enum Running {
    Tiles(Tiles),
    HashLife(HashLife),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Trend {
    #[default]
    Unknown,
    /// A pattern that is losing cells will soon be cheap on tiles, and what HashLife cached would not recur.
    Shrinking,
    Steady,
    Growing,
}

/// The costs that decide the choice of engine.
#[derive(Default)]
struct Costs {
    /// What a generation costs on tiles: measured while they run, and estimated otherwise.
    tile_rate: f64,
    /// The pattern's size in tiles, when that rate was last set.
    tiles: f64,
    population: Option<f64>,
    trend: Trend,
    spent: f64,
    /// What was spent, less anything by which HashLife was the slower.
    useful: f64,
    /// How far HashLife is behind in this trial, and how far it was at the end of all earlier ones together.
    behind: f64,
    lost: f64,
    /// How many times as fast as tiles HashLife's last step was.
    lead: f64,
    /// The value of `spent` at which the next estimate is due, and its value when tiles were last timed.
    next_estimate: f64,
    last_probe: f64,
    /// One engine has run out of memory, so the other stays.
    must_stay: bool,
}

impl Costs {
    fn trial_budget(&self, generations_left: f64) -> f64 {
        let growth_factor = match self.trend {
            Trend::Shrinking => 0.1,
            Trend::Unknown | Trend::Steady => 1.0,
            Trend::Growing => 1.7,
        };
        let of_the_job = ALLOWED_SHARE * (self.spent + growth_factor * self.tile_rate * generations_left);
        of_the_job.min(MAX_INITIAL_LOSS.max(20.0 * MOVE_COST * self.tiles) + LOSS_PER_USEFUL_WORK * self.useful)
            - self.lost
    }

    fn note_population(&mut self, counts: &[BigUint]) {
        let now = to_float(&counts.iter().sum());
        self.trend = match self.population.replace(now) {
            None => Trend::Unknown,
            Some(before) if now < 0.97 * before => Trend::Shrinking,
            Some(before) if now > 1.05 * before => Trend::Growing,
            Some(_) => Trend::Steady,
        };
    }

    fn wants_trial(&self, generations_left: f64) -> bool {
        let min_budget = MIN_TRIAL_BUDGET.max(2.0 * MOVE_COST * self.tiles).max(self.lost / 2.0);
        matches!(self.trend, Trend::Steady | Trend::Growing)
            && !self.must_stay
            && self.trial_budget(generations_left) > min_budget
    }
}

fn to_float(count: &BigUint) -> f64 {
    count.to_f64().unwrap_or(f64::MAX).min(1e100)
}

pub(crate) struct Auto {
    running: Running,
    costs: Costs,
}

impl Auto {
    /// Starts on the engine that needs no conversion of `states`, if it fits in memory there.
    pub(crate) fn new(context: &Context, states: &CellStates) -> Result<(Self, Choice)> {
        let on = |running| Self { running, costs: Costs::default() };
        let reason = match states {
            CellStates::Tree(_) => "the pattern is already a quadtree",
            _ => match Tiles::new(context, &*states.rows(context.budget)?) {
                Ok(tiles) => {
                    let choice = Choice::new(EngineKind::Tiles, "they are the quickest to start");
                    return Ok((on(Running::Tiles(tiles)), choice));
                }
                Err(_) => "the pattern does not fit in memory as tiles",
            },
        };
        let hashlife = HashLife::new(context, &*states.tree(context.kernel.planes(), context.budget)?)?;
        Ok((on(Running::HashLife(hashlife)), Choice::new(EngineKind::HashLife, reason)))
    }

    fn engine(&self) -> &dyn Engine {
        match &self.running {
            Running::Tiles(tiles) => tiles,
            Running::HashLife(hashlife) => hashlife,
        }
    }

    /// Moves to the other engine, unless the pattern does not fit there.
    fn switch(&mut self, context: &Context, reason: &'static str) -> Option<Choice> {
        let (states, costs) = (self.engine().states(), &mut self.costs);
        let moved = match &mut self.running {
            Running::Tiles(tiles) => {
                tiles.release_scratch();
                (costs.behind, costs.last_probe) = (MOVE_COST * costs.tiles, costs.spent);
                let tree = states.tree(context.kernel.planes(), context.budget);
                let engine = tree.and_then(|tree| HashLife::new(context, &tree));
                engine.map(|engine| (Running::HashLife(engine), EngineKind::HashLife))
            }
            Running::HashLife(hashlife) => {
                hashlife.release_scratch();
                costs.lost += costs.behind;
                let tiles = states.rows(context.budget).and_then(|cells| Tiles::new(context, &cells));
                tiles.map(|engine| (Running::Tiles(engine), EngineKind::Tiles))
            }
        };
        costs.must_stay |= moved.is_err();
        let (running, kind) = moved.ok()?;
        self.running = running;
        Some(Choice::new(kind, reason))
    }
}

/// What an engine did, and a reason to leave it if there is one.
type Progress = Result<(BigUint, Option<&'static str>)>;

fn run_tiles(tiles: &mut Tiles, costs: &mut Costs, context: &Context, start: &BigUint, limit: &BigUint) -> Progress {
    let is_untried = !costs.must_stay && costs.lost == 0.0;
    if context.kernel.is_lookup() && is_untried && *limit >= MIN_LOOKUP_GENERATIONS.into() {
        return Ok((BigUint::ZERO, Some("it suits most large rule tables")));
    }
    if costs.spent >= costs.next_estimate {
        costs.note_population(&tiles.counts(context));
        costs.next_estimate = 2.0 * costs.spent + 1.0;
    }
    if costs.wants_trial(to_float(limit)) {
        return Ok((BigUint::ZERO, Some("the rest of the run is long enough to repay a trial")));
    }
    // Short calls at first, so that a long run does not wait for its trial.
    let effort = context.kernel.effort();
    let max_cost = (costs.spent / 2.0).clamp(1000.0, tiles::VISITS_PER_CALL as f64);
    let stats = tiles.run(context, start, limit, (max_cost as usize).div_ceil(effort))?;
    let cost = (stats.visits * effort) as f64;
    costs.spent += cost;
    costs.useful += cost;
    (costs.tile_rate, costs.tiles) = (cost / to_float(&stats.generations), tiles.len() as f64);
    Ok((stats.generations, None))
}

fn run_hashlife(
    hashlife: &mut HashLife,
    costs: &mut Costs,
    context: &Context,
    generation: &BigUint,
    limit: &BigUint,
    control: &Control,
) -> Progress {
    // An estimate is costly, above all for a lookup. It can wait while HashLife is safely ahead of the last one.
    let can_wait = costs.lead >= if context.kernel.is_lookup() { 1.0 } else { SAFE_LEAD };
    if costs.spent >= costs.next_estimate && !can_wait {
        estimate_tile_cost(hashlife, costs, context, generation);
    }
    let circuit_cost = NODE_COST + KERNEL_COST * (context.kernel.effort() - 1) as f64;
    let node_cost = if context.kernel.is_lookup() { LOOKUP_NODE_COST } else { circuit_cost };
    let can_leave = !costs.must_stay && context.budget.allows(tiles::bytes_for(context, costs.tiles));
    // A lookup's first steps fill the lowest levels, however regular its pattern is.
    let min_budget = 2.0 * MOVE_COST * costs.tiles + if context.kernel.is_lookup() { MIN_TRIAL_BUDGET } else { 0.0 };
    let trial_budget = if can_leave { costs.trial_budget(to_float(limit)).max(min_budget) } else { f64::MAX };
    let on_tiles = costs.tile_rate * to_float(&(BigUint::from(1u8) << hashlife.next_step_log(limit)));
    let max_work = (trial_budget - costs.behind + 1.5 * on_tiles).max(1.0) / node_cost;
    let before = hashlife.work();
    let generations = hashlife.step(context, generation, limit, max_work.ceil() as u64, control)?;
    let cost = node_cost * (hashlife.work() - before + 1) as f64;
    let saved = costs.tile_rate * to_float(&generations);
    costs.lead = saved / cost;
    costs.spent += cost;
    costs.useful += cost.min(saved);
    costs.behind = (costs.behind + cost - saved).max(0.0);
    let has_lost = costs.behind > trial_budget && generations != *limit;
    Ok((generations, has_lost.then_some("the pattern repeats itself too little for HashLife to be faster")))
}

/// Estimates what tiles would cost now: by timing them if that is cheap, and otherwise from the pattern's size.
fn estimate_tile_cost(hashlife: &HashLife, costs: &mut Costs, context: &Context, generation: &BigUint) {
    let tree = hashlife.tree();
    costs.note_population(&tree.counts(context.kernel.states()));
    costs.next_estimate = costs.spent + (40.0 * ESTIMATE_COST * tree.size() as f64).max(costs.spent / 4.0);
    let tiles = (to_float(&tree.occupied_leaves()) / LEAVES_PER_TILE).max(1.0);
    let rate_per_tile =
        if costs.tiles > 0.0 { costs.tile_rate / costs.tiles } else { context.kernel.effort() as f64 / HALO as f64 };
    (costs.tile_rate, costs.tiles) = (rate_per_tile * tiles, tiles);
    let has_room = context.budget.allows(hashlife.bytes() as u128 + 2 * tiles::bytes_for(context, tiles));
    if costs.spent >= costs.last_probe + 40.0 * MOVE_COST * tiles && has_room {
        costs.last_probe = costs.spent;
        costs.tile_rate = probe(context, tree, generation).unwrap_or(costs.tile_rate);
    }
}

/// What a generation of `tree` costs on tiles, once those that can sleep have.
fn probe(context: &Context, tree: Quadtree, generation: &BigUint) -> Option<f64> {
    let mut tiles = Tiles::new(context, &*CellStates::Tree(tree).shape(context.budget).ok()?).ok()?;
    let mut step = || tiles.run(context, generation, &HALO.into(), usize::MAX).ok();
    step().and_then(|_| step()).map(|stats| (stats.visits.max(1) * context.kernel.effort()) as f64 / HALO as f64)
}

impl Engine for Auto {
    fn advance(&mut self, context: &Context, start: &BigUint, limit: &BigUint, control: &Control) -> Result<Advance> {
        let progress = match &mut self.running {
            Running::Tiles(tiles) => run_tiles(tiles, &mut self.costs, context, start, limit),
            Running::HashLife(hashlife) => run_hashlife(hashlife, &mut self.costs, context, start, limit, control),
        };
        let (generations, moved_to) = match progress {
            Ok((generations, reason)) => (generations, reason.and_then(|reason| self.switch(context, reason))),
            // If HashLife has lost a long trial, it would be very slow, and run out of memory only a little later.
            Err(error) if matches!(self.running, Running::Tiles(_)) && self.costs.lost >= MAX_INITIAL_LOSS => {
                return Err(error);
            }
            Err(error) if std::mem::replace(&mut self.costs.must_stay, true) => return Err(error),
            Err(error) => {
                (BigUint::ZERO, Some(self.switch(context, "the other engine ran out of memory").ok_or(error)?))
            }
        };
        Ok(Advance { moved_to, ..Advance::certain(generations) })
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        self.engine().counts(context)
    }

    fn states(&self) -> CellStates {
        self.engine().states()
    }

    fn release_scratch(&mut self) {
        match &mut self.running {
            Running::Tiles(tiles) => tiles.release_scratch(),
            Running::HashLife(hashlife) => hashlife.release_scratch(),
        }
    }
}
