//! The default engine for the plane, which moves between tiles and HashLife as the pattern changes.
//!
//! What tiles will cost can be seen at once, but HashLife is slow until it has learnt a pattern, and only a trial
//! tells whether it ever will. So HashLife runs on an allowance: it may fall behind what tiles would have cost by a
//! small share of the whole job. If it overspends, tiles take over until a new allowance has built up. Costs are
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

/// What a move to the other engine and back spends on a tile, and a look at the tree on a square.
const MOVE_COST: f64 = 40.0;
const SURVEY_COST: f64 = 3.0;

/// The share of the whole job that HashLife may lose.
const ALLOWED_SHARE: f64 = 0.16;

/// Where the kernel remembers its work, tiles gain from all that a trial has computed, so trials may be this much longer.
const SHARED_WORK_FACTOR: f64 = 3.0;

/// However long the job, HashLife may lose no more than this, about a second, plus a share of the useful work so far.
const FIRST_STAKE: f64 = 4e7;
const STAKED_SHARE: f64 = 0.5;

/// An allowance below this, a few milliseconds, teaches HashLife nothing.
const MIN_ALLOWANCE: f64 = 2.5e5;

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
    /// A pattern that is losing cells will soon be cheap on tiles, and what HashLife learnt of it would not recur.
    BurningOut,
    Steady,
    Growing,
}

/// What the choice of engine rests on.
#[derive(Default)]
struct Accounts {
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
    /// What will have been spent when the pattern is next looked at, and what had been when tiles were last timed.
    next_survey: f64,
    last_probe: f64,
    /// One engine has run out of memory, so the other stays.
    must_stay: bool,
    /// The share of the whole job that HashLife may lose.
    share: f64,
}

impl Accounts {
    fn allowance(&self, generations_left: f64) -> f64 {
        let outlook = match self.trend {
            Trend::BurningOut => 0.1,
            Trend::Unknown | Trend::Steady => 1.0,
            Trend::Growing => 1.7,
        };
        let of_the_job = self.share * (self.spent + outlook * self.tile_rate * generations_left);
        of_the_job.min(FIRST_STAKE.max(20.0 * MOVE_COST * self.tiles) + STAKED_SHARE * self.useful) - self.lost
    }

    fn note_population(&mut self, counts: &[BigUint]) {
        let now = real(&counts.iter().sum());
        self.trend = match self.population.replace(now) {
            None => Trend::Unknown,
            Some(before) if now < 0.97 * before => Trend::BurningOut,
            Some(before) if now > 1.05 * before => Trend::Growing,
            Some(_) => Trend::Steady,
        };
    }

    fn wants_trial(&self, generations_left: f64) -> bool {
        let least = MIN_ALLOWANCE.max(2.0 * MOVE_COST * self.tiles).max(self.lost / 2.0);
        matches!(self.trend, Trend::Steady | Trend::Growing)
            && !self.must_stay
            && self.allowance(generations_left) > least
    }
}

fn real(count: &BigUint) -> f64 {
    count.to_f64().unwrap_or(f64::MAX).min(1e100)
}

pub(crate) struct Auto {
    running: Running,
    accounts: Accounts,
}

impl Auto {
    /// Starts on the engine that takes `body` as it is, if it fits there.
    pub(crate) fn new(context: &Context, body: &CellStates) -> Result<(Self, Choice)> {
        let share = ALLOWED_SHARE * if context.kernel.remembers() { SHARED_WORK_FACTOR } else { 1.0 };
        let on = |running| Self { running, accounts: Accounts { share, ..Accounts::default() } };
        let reason = match body {
            CellStates::Tree(_) => "the pattern is already a quadtree",
            _ => match Tiles::new(context, &*body.rows(context.budget)?) {
                Ok(tiles) => {
                    let choice = Choice::new(EngineKind::Tiles, "they are the quickest to start");
                    return Ok((on(Running::Tiles(tiles)), choice));
                }
                Err(_) => "the pattern does not fit in memory as tiles",
            },
        };
        let hashlife = HashLife::new(context, &*body.tree(context.kernel.planes(), context.budget)?)?;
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
        let (body, accounts) = (self.engine().states(), &mut self.accounts);
        let moved = match &mut self.running {
            Running::Tiles(tiles) => {
                tiles.release_scratch();
                (accounts.behind, accounts.last_probe) = (MOVE_COST * accounts.tiles, accounts.spent);
                body.tree(context.kernel.planes(), context.budget)
                    .and_then(|tree| HashLife::new(context, &tree))
                    .map(|engine| (Running::HashLife(engine), EngineKind::HashLife))
            }
            Running::HashLife(hashlife) => {
                hashlife.release_scratch();
                accounts.lost += accounts.behind;
                let tiles = body.rows(context.budget).and_then(|cells| Tiles::new(context, &cells));
                tiles.map(|engine| (Running::Tiles(engine), EngineKind::Tiles))
            }
        };
        accounts.must_stay |= moved.is_err();
        let (running, kind) = moved.ok()?;
        self.running = running;
        Some(Choice::new(kind, reason))
    }
}

/// What an engine did, and a reason to leave it if there is one.
type Turn = Result<(BigUint, Option<&'static str>)>;

fn run_tiles(
    tiles: &mut Tiles,
    accounts: &mut Accounts,
    context: &Context,
    generation: &BigUint,
    limit: &BigUint,
) -> Turn {
    if accounts.spent >= accounts.next_survey {
        accounts.note_population(&tiles.counts(context));
        accounts.next_survey = 2.0 * accounts.spent + 1.0;
    }
    if accounts.wants_trial(real(limit)) {
        return Ok((BigUint::ZERO, Some("the rest of the run is long enough to repay a trial")));
    }
    // Short spells at first, so that a long run does not wait for its trial.
    let (effort, most) = (context.kernel.effort(), (accounts.spent / 2.0).clamp(1000.0, tiles::VISITS_PER_CALL as f64));
    let spell = tiles.run(context, generation, limit, (most as usize).div_ceil(effort))?;
    let cost = (spell.visits * effort) as f64;
    accounts.spent += cost;
    accounts.useful += cost;
    (accounts.tile_rate, accounts.tiles) = (cost / real(&spell.generations), tiles.len() as f64);
    Ok((spell.generations, None))
}

fn run_hashlife(
    hashlife: &mut HashLife,
    accounts: &mut Accounts,
    context: &Context,
    generation: &BigUint,
    limit: &BigUint,
    control: &Control,
) -> Turn {
    if accounts.spent >= accounts.next_survey {
        survey(hashlife, accounts, context, generation);
    }
    let node_cost = NODE_COST + KERNEL_COST * (context.kernel.effort() - 1) as f64;
    let can_leave = !accounts.must_stay && context.budget.allows(tiles::bytes_for(context, accounts.tiles));
    let allowance =
        if can_leave { accounts.allowance(real(limit)).max(2.0 * MOVE_COST * accounts.tiles) } else { f64::MAX };
    let on_tiles = accounts.tile_rate * real(&(BigUint::from(1u8) << hashlife.next_step_log(limit)));
    let patience = (allowance - accounts.behind + 1.5 * on_tiles).max(1.0) / node_cost;
    let before = hashlife.work();
    let generations = hashlife.step(context, generation, limit, patience.ceil() as u64, control)?;
    let cost = node_cost * (hashlife.work() - before + 1) as f64;
    let saved = accounts.tile_rate * real(&generations);
    accounts.spent += cost;
    accounts.useful += cost.min(saved);
    accounts.behind = (accounts.behind + cost - saved).max(0.0);
    let has_lost = accounts.behind > allowance && generations != *limit;
    Ok((generations, has_lost.then_some("the pattern repeats itself too little for HashLife to be faster")))
}

/// Estimates what tiles would cost now: by timing them if that is cheap, and otherwise from the pattern's size.
fn survey(hashlife: &HashLife, accounts: &mut Accounts, context: &Context, generation: &BigUint) {
    let tree = hashlife.tree();
    accounts.note_population(&tree.counts(context.kernel.states()));
    accounts.next_survey = accounts.spent + (40.0 * SURVEY_COST * tree.size() as f64).max(accounts.spent / 4.0);
    let tiles = (real(&tree.occupied_leaves()) / LEAVES_PER_TILE).max(1.0);
    let rate_per_tile = if accounts.tiles > 0.0 {
        accounts.tile_rate / accounts.tiles
    } else {
        context.kernel.effort() as f64 / HALO as f64
    };
    (accounts.tile_rate, accounts.tiles) = (rate_per_tile * tiles, tiles);
    let has_room = context.budget.allows(hashlife.bytes() as u128 + 2 * tiles::bytes_for(context, tiles));
    if accounts.spent >= accounts.last_probe + 40.0 * MOVE_COST * tiles && has_room {
        accounts.last_probe = accounts.spent;
        accounts.tile_rate = probe(context, tree, generation).unwrap_or(accounts.tile_rate);
    }
}

/// What a generation of `tree` costs on tiles, once those that can sleep have.
fn probe(context: &Context, tree: Quadtree, generation: &BigUint) -> Option<f64> {
    let mut tiles = Tiles::new(context, &*CellStates::Tree(tree).shape(context.budget).ok()?).ok()?;
    let mut step = || tiles.run(context, generation, &HALO.into(), usize::MAX).ok();
    step().and_then(|_| step()).map(|spell| (spell.visits.max(1) * context.kernel.effort()) as f64 / HALO as f64)
}

impl Engine for Auto {
    fn advance(
        &mut self,
        context: &Context,
        generation: &BigUint,
        limit: &BigUint,
        control: &Control,
    ) -> Result<Advance> {
        let turn = match &mut self.running {
            Running::Tiles(tiles) => run_tiles(tiles, &mut self.accounts, context, generation, limit),
            Running::HashLife(hashlife) => {
                run_hashlife(hashlife, &mut self.accounts, context, generation, limit, control)
            }
        };
        let (generations, moved_to) = match turn {
            Ok((generations, reason)) => (generations, reason.and_then(|reason| self.switch(context, reason))),
            // A pattern that has beaten HashLife before would crawl there, only to run out of memory a little later.
            Err(error) if matches!(self.running, Running::Tiles(_)) && self.accounts.lost >= FIRST_STAKE => {
                return Err(error);
            }
            Err(error) if std::mem::replace(&mut self.accounts.must_stay, true) => return Err(error),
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
