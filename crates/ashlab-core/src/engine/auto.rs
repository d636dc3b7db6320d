//! The default engine for the plane, which moves between tiles and HashLife as the pattern changes.
//!
//! What tiles will cost can be seen at once, but HashLife is slow until it has learnt a pattern, and only a trial
//! tells whether it ever will. So HashLife runs on an allowance: it may fall behind what tiles would have cost by a
//! small share of the whole job. If it overspends, tiles take over until a larger allowance has built up. Costs are
//! counted in tile visits, not seconds, so a busy machine does not change the choice.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::hashlife::HashLife;
use super::tiles::{self, Tiles};
use super::{Advance, Choice, Context, Engine, EngineKind};
use crate::control::Control;
use crate::error::Result;
use crate::grid::{Body, Quadtree};
use crate::kernel::tile::HALO;

/// What HashLife spends on a node.
const NODE_COST: f64 = 10.0;

/// What a move to the other engine and back spends on a tile, and a look at the tree on a square.
const MOVE_COST: f64 = 60.0;
const SURVEY_COST: f64 = 3.0;

/// The allowance: this share of what tiles have ahead of them, and this share of what has been spent.
const SHARE_AHEAD: f64 = 0.03;
const SHARE_SPENT: f64 = 0.12;

/// An allowance below this, about a millisecond, teaches HashLife nothing.
const LEAST_ALLOWANCE: f64 = 4e4;

/// Leaves with live cells for each tile with live cells, in typical patterns.
const LEAVES_PER_TILE: f64 = 1.5;

enum Running {
    Tiles(Tiles),
    HashLife(HashLife),
}

pub(super) struct Auto {
    running: Running,
    /// What a generation costs on tiles: measured while they run, and estimated otherwise.
    tile_rate: f64,
    /// The pattern's size in tiles, when that rate was last set.
    tiles: f64,
    spent: f64,
    /// How far HashLife is behind in this trial, and how far it was at the end of all earlier ones together.
    behind: f64,
    lost: f64,
    /// What will have been spent when the tree is next looked at, and when tiles are next timed.
    next_survey: f64,
    next_probe: f64,
}

fn real(count: &BigUint) -> f64 {
    count.to_f64().unwrap_or(f64::MAX).min(1e100)
}

impl Auto {
    /// Starts on the engine that takes `body` as it is, if it fits there.
    pub(super) fn new(context: &Context, body: &Body) -> Result<(Self, Choice)> {
        let on = |running| Self {
            running,
            tile_rate: 1.0,
            tiles: 1.0,
            spent: 0.0,
            behind: 0.0,
            lost: 0.0,
            next_survey: 0.0,
            next_probe: 0.0,
        };
        let reason = match body {
            Body::Tree(_) => "the pattern is already a quadtree",
            Body::Rows(cells) => match Tiles::new(context, cells) {
                Ok(tiles) => {
                    return Ok((
                        on(Running::Tiles(tiles)),
                        Choice::new(EngineKind::Tiles, "a run on the plane starts there"),
                    ));
                }
                Err(_) => "the pattern does not fit in memory as tiles",
            },
        };
        let hashlife = HashLife::new(context, &body.tree(context.kernel.planes()))?;
        Ok((on(Running::HashLife(hashlife)), Choice::new(EngineKind::HashLife, reason)))
    }

    fn engine(&self) -> &dyn Engine {
        match &self.running {
            Running::Tiles(tiles) => tiles,
            Running::HashLife(hashlife) => hashlife,
        }
    }

    fn allowance(&self, left: f64) -> f64 {
        SHARE_AHEAD * self.tile_rate * left + SHARE_SPENT * self.spent - self.lost
    }

    fn move_to_hashlife(&mut self, context: &Context, reason: &'static str) -> Result<Advance> {
        let tree = self.engine().body().tree(context.kernel.planes()).into_owned();
        self.running = Running::HashLife(HashLife::new(context, &tree)?);
        self.behind = MOVE_COST * self.tiles;
        self.next_probe = self.spent + 20.0 * MOVE_COST * self.tiles;
        Ok(Advance::moved(Choice::new(EngineKind::HashLife, reason)))
    }

    fn move_to_tiles(&mut self, context: &Context, reason: &'static str) -> Result<Advance> {
        let tree = self.engine().body();
        if let Running::HashLife(hashlife) = &mut self.running {
            hashlife.release_scratch();
        }
        self.running = Running::Tiles(Tiles::new(context, &*tree.rows(context.budget)?)?);
        self.lost += std::mem::take(&mut self.behind);
        Ok(Advance::moved(Choice::new(EngineKind::Tiles, reason)))
    }

    fn advance_tiles(&mut self, context: &Context, generation: &BigUint, limit: &BigUint) -> Result<Advance> {
        let least = LEAST_ALLOWANCE.max(4.0 * MOVE_COST * self.tiles).max(self.lost / 2.0);
        let is_worth_a_trial = self.spent > 0.0 && self.allowance(real(limit)) > least;
        if is_worth_a_trial {
            match self.move_to_hashlife(context, "the rest of the run is long enough to repay a trial") {
                Err(_) => self.lost = f64::INFINITY,
                moved => return moved,
            }
        }
        let Running::Tiles(tiles) = &mut self.running else { unreachable!("the caller checked") };
        // Short spells at first, so that a long run does not wait for its trial.
        let most_visits = (self.spent / 4.0).clamp(500.0, tiles::VISITS_PER_CALL as f64);
        let spell = match tiles.run(context, generation, limit, most_visits as usize) {
            Ok(spell) => spell,
            Err(error) if self.lost.is_infinite() => return Err(error),
            Err(error) => {
                return self.move_to_hashlife(context, "the pattern has outgrown the memory as tiles").or(Err(error));
            }
        };
        self.spent += spell.visits as f64;
        (self.tile_rate, self.tiles) = (spell.visits as f64 / real(&spell.generations), tiles.len() as f64);
        Ok(Advance::certain(spell.generations))
    }

    fn advance_hashlife(&mut self, context: &Context, limit: &BigUint, control: &Control) -> Result<Advance> {
        if self.spent >= self.next_survey {
            self.survey(context);
        }
        let allowance = self.allowance(real(limit)).max(2.0 * MOVE_COST * self.tiles);
        let can_move = context.budget.allows(tiles::bytes_for(context, self.tiles)) && self.lost.is_finite();
        let Running::HashLife(hashlife) = &mut self.running else { unreachable!("the caller checked") };
        let on_tiles = self.tile_rate * real(&(BigUint::from(1u8) << hashlife.next_step_log(limit)));
        let patience = if can_move { (allowance - self.behind + 2.0 * on_tiles) / NODE_COST } else { f64::MAX };
        let before = hashlife.work();
        let stepped = hashlife.step(context, limit, patience as u64, control);
        let cost = NODE_COST * (hashlife.work() - before + 1) as f64;
        self.spent += cost;
        self.behind = (self.behind + cost - self.tile_rate * stepped.as_ref().map_or(0.0, real)).max(0.0);
        match stepped {
            Err(error) if can_move => {
                self.lost = f64::INFINITY;
                self.move_to_tiles(context, "the pattern has outgrown the memory in HashLife").or(Err(error))
            }
            Ok(generations)
                if can_move && self.behind > allowance && generations != *limit && !control.is_cancelled() =>
            {
                let moved =
                    self.move_to_tiles(context, "the pattern repeats itself too little for HashLife to be faster");
                self.lost = if moved.is_ok() { self.lost } else { f64::INFINITY };
                Ok(Advance { generations, ..moved.unwrap_or(Advance::certain(BigUint::ZERO)) })
            }
            stepped => stepped.map(Advance::certain),
        }
    }

    /// Estimates what tiles would cost now: by timing them if that is cheap, and otherwise from the pattern's size.
    fn survey(&mut self, context: &Context) {
        let Running::HashLife(hashlife) = &self.running else { return };
        let tree = hashlife.tree();
        self.next_survey = self.spent + 30.0 * SURVEY_COST * tree.size() as f64;
        let tiles = (real(&tree.occupied_leaves()) / LEAVES_PER_TILE).max(1.0);
        let awake_share = if self.spent == 0.0 { 1.0 / HALO as f64 } else { self.tile_rate / self.tiles };
        (self.tile_rate, self.tiles) = (awake_share * tiles, tiles);
        let has_room = context.budget.allows(hashlife.bytes() as u128 + tiles::bytes_for(context, tiles));
        if self.spent >= self.next_probe + 20.0 * MOVE_COST * tiles && has_room {
            self.next_probe = self.spent;
            self.tile_rate = probe(context, tree).unwrap_or(self.tile_rate);
        }
    }
}

/// What a generation of `tree` costs on tiles, once those that can sleep have.
fn probe(context: &Context, tree: Quadtree) -> Option<f64> {
    let mut tiles = Tiles::new(context, &*Body::Tree(tree).shape(context.budget).ok()?).ok()?;
    let mut step = || tiles.run(context, &BigUint::ZERO, &HALO.into(), usize::MAX).ok();
    step().and_then(|_| step()).map(|spell| spell.visits.max(1) as f64 / HALO as f64)
}

impl Engine for Auto {
    fn advance(
        &mut self,
        context: &Context,
        generation: &BigUint,
        limit: &BigUint,
        control: &Control,
    ) -> Result<Advance> {
        match self.running {
            Running::Tiles(_) => self.advance_tiles(context, generation, limit),
            Running::HashLife(_) => self.advance_hashlife(context, limit, control),
        }
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        self.engine().counts(context)
    }

    fn body(&self) -> Body {
        self.engine().body()
    }
}
