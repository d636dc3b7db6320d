//! The games of the study of strategies, as jobs that a journal can keep and a remote worker can play.

use std::ops::Range;

use ashlab_base::{Control, Decoder, Result, encoded};
use ashlab_engine::Workers;
use ashlab_game::{Bot, Game, Mode, Outcome, Resources, Side, Start, Terms};
use ashlab_run::remote::{JobKind, unreadable};
use ashlab_run::{Jobs, TakeResult};
use xxhash_rust::xxh3::xxh3_64;

use super::game_shapes::{SURVEYED_MOVE, shape_differences};
use crate::runner::Runner;

/// Some of the games that a match between two bots would have.
#[derive(Clone)]
pub(super) struct Pairing {
    pub(super) mode: Mode,
    pub(super) bots: [String; 2],
    pub(super) seed: u64,
    pub(super) games: Range<u64>,
    /// Whether the shapes are counted. Only the first game from each start is then played.
    pub(super) counts_shapes: bool,
}

/// One game, from the side of the first bot.
pub(super) struct Played {
    /// In a duel, 1 for a win and a half for a draw. In `coexist`, the shared score.
    pub(super) score: f64,
    /// The tokens of the first bot and of the second, at the end.
    pub(super) tokens: [f64; 2],
    /// Empty if they are not counted, or the game ended too early.
    pub(super) shapes: Vec<f64>,
}

impl Pairing {
    fn encoded(&self) -> Vec<u8> {
        encoded(|out| {
            out.texts([&self.mode.to_string(), &self.bots[0], &self.bots[1]])?;
            out.numbers([self.seed, self.games.start, self.games.end, self.counts_shapes.into()])
        })
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let mut read = || {
            let [mode, first, second] = input.texts()?.try_into().map_err(|_| ashlab_base::damaged())?;
            Ok((mode, [first, second], input.number()?, input.number()?..input.number()?, input.number()? == 1))
        };
        let (mode, bots, seed, games, counts_shapes): (String, _, _, _, _) = read().map_err(unreadable)?;
        Ok(Self { mode: mode.parse()?, bots, seed, games, counts_shapes })
    }

    /// Returns None if `control` is cancelled.
    fn play(&self, control: &Control) -> Result<Option<Vec<u8>>> {
        let (bots, mut results): ([Bot; 2], _) = ([self.bots[0].parse()?, self.bots[1].parse()?], Vec::new());
        for number in self.games.clone().step_by(if self.counts_shapes { 2 } else { 1 }) {
            let mut game = Game::of_match(Terms::new(self.mode), &Start::default(), self.seed, number)?;
            let resources = Side::BOTH.map(|side| Resources::new(game.seed_of_bot(side), None));
            let first = Side::BOTH[number as usize % 2];
            while game.outcome().is_none() {
                let mover = game.position().mover();
                let bot = bots[usize::from(mover != first)];
                game.play(bot.reply_counting(&game, &resources[mover as usize], control).0)?;
            }
            if control.is_cancelled() {
                return Ok(None);
            }
            let score = match game.outcome() {
                Some(Outcome::Won(side)) => f64::from(side == first),
                Some(Outcome::Shared(score)) => score.into(),
                _ => 0.5,
            };
            let tokens = [first, first.other()].map(|side| game.position().populations()[side as usize].into());
            let is_surveyed = self.counts_shapes && game.moves().len() > SURVEYED_MOVE;
            let shapes = if is_surveyed { shape_differences(&game.positions()[SURVEYED_MOVE]) } else { Vec::new() };
            results.extend(encoded(|out| out.doubles(&[&[score], &tokens[..], &shapes].concat())));
        }
        Ok(Some(results))
    }
}

struct Pairings<'a> {
    pairings: &'a [Pairing],
    workers: Workers,
    control: Control,
}

impl Jobs for Pairings<'_> {
    const KIND: JobKind = JobKind::Pairings;

    fn count(&self) -> usize {
        self.pairings.len()
    }

    fn key(&self, job: usize) -> u64 {
        xxh3_64(&self.pairings[job].encoded())
    }

    fn run(&mut self, jobs: &[usize], take: TakeResult<'_>) -> Result<()> {
        self.workers.stream(0..jobs.len() as u64, |(), job| self.pairings[jobs[job as usize]].play(&self.control), take)
    }

    fn pack(&self, jobs: &[usize]) -> Result<(Vec<u8>, usize)> {
        Ok((jobs.iter().flat_map(|&job| self.pairings[job].encoded()).collect(), jobs.len()))
    }
}

/// The games of each pairing, in order.
pub(super) fn play_all(pairings: &[Pairing], runner: &mut Runner<'_, '_>) -> Result<Vec<Vec<Played>>> {
    let control = runner.control;
    let mut jobs = Pairings { pairings, workers: Workers::new(runner.settings.threads), control: control.silenced() };
    let progress = |done: usize| control.report(&(done * 1000 / pairings.len()).into());
    let results = runner.scheduler.results(&mut jobs, control, &progress)?;
    let games = |result: Vec<u8>| {
        let (mut rest, mut games) = (&result[..], Vec::new());
        while !rest.is_empty() {
            let numbers = Decoder(&mut rest).doubles()?;
            let (&[score, first, second], shapes) = numbers.split_first_chunk().ok_or_else(ashlab_base::damaged)?;
            games.push(Played { score, tokens: [first, second], shapes: shapes.into() });
        }
        Ok(games)
    };
    let results = results.ok_or_else(|| runner.scheduler.interruption("study"))?;
    results.into_iter().map(|result| games(result).map_err(unreadable)).collect()
}

/// Plays a batch on one thread. If `control` is cancelled, the result must be discarded.
pub fn answer_pairings(jobs: Range<u64>, input: &mut Decoder<'_>, control: &Control) -> Result<Vec<u8>> {
    let mut results = Vec::new();
    for _ in jobs {
        let result = Pairing::decode(input)?.play(control)?.unwrap_or_default();
        results.extend(encoded(|out| out.bytes(&result)));
    }
    Ok(results)
}
