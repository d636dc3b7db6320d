//! The games between two sets of weights, as jobs that a journal can keep and a remote worker can play.

use std::ops::Range;

use ashlab_base::{Control, Decoder, Result, damaged, encoded};
use ashlab_engine::Workers;
use ashlab_game::{Bot, Game, Level, Weights};
use ashlab_run::remote::{JobKind, unreadable};
use ashlab_run::{Jobs, Scheduler, TakeResult};
use xxhash_rust::xxh3::xxh3_64;

use super::matches::{Match, MatchReport};
use super::player::Player;

struct TrialGames<'a> {
    /// Each has the positions for a move, the game's number, both sets of weights, and the game before its first move.
    jobs: Vec<Vec<u8>>,
    workers: Workers,
    control: &'a Control,
}

/// Returns the record of the game, or None if `control` is cancelled.
fn play(mut job: &[u8], control: &Control) -> Result<Option<Vec<u8>>> {
    let mut input = Decoder(&mut job);
    let mut read = || {
        let (positions, number) = (input.number()?, input.number()?);
        let mut player = || {
            let numbers = input.reals()?;
            let (leads, cushion) = numbers
                .split_first_chunk()
                .and_then(|(leads, rest)| Some((*leads, *rest.first()?)))
                .ok_or_else(damaged)?;
            std::io::Result::Ok(Player::Bot(
                Bot::new(Level::Hard).or_positions(positions).with_weights(Weights { leads, cushion }),
            ))
        };
        Ok((number, [player()?, player()?], input.bytes()?))
    };
    let (number, players, record) = read().map_err(unreadable)?;
    let game = Game::parse(record)?;
    let played = Match::new(players, *game.position().terms(), 0).play_one(number, game, 1, control)?;
    Ok(played.map(|(game, _)| game.record().into_bytes()))
}

impl Jobs for TrialGames<'_> {
    const KIND: JobKind = JobKind::Games;

    fn count(&self) -> usize {
        self.jobs.len()
    }

    fn key(&self, job: usize) -> u64 {
        xxh3_64(&self.jobs[job])
    }

    fn run(&mut self, jobs: &[usize], take: TakeResult<'_>) -> Result<()> {
        self.workers.stream(0..jobs.len() as u64, |(), job| play(&self.jobs[jobs[job as usize]], self.control), take)
    }

    fn pack(&self, jobs: &[usize]) -> Result<(Vec<u8>, usize)> {
        Ok((encoded(|out| jobs.iter().try_for_each(|&job| out.bytes(&self.jobs[job]))), jobs.len()))
    }
}

/// Plays the games of `games` between two versions of `hard`. `before` is what is added to the progress.
pub(super) fn play_trial(
    games: &Match,
    (rivals, positions): ([Weights; 2], u64),
    before: u64,
    scheduler: &mut Scheduler<'_>,
    control: &Control,
) -> Result<MatchReport> {
    let job = |number: u64| {
        let record = games.game(number)?.record();
        Ok(encoded(|out| {
            out.numbers([positions, number])?;
            rivals.iter().try_for_each(|own| out.reals(&[&own.leads[..], &[own.cushion]].concat()))?;
            out.bytes(record.as_bytes())
        }))
    };
    let (jobs, workers) = ((0..games.games).map(job).collect::<Result<_>>()?, Workers::new(games.threads));
    let progress = |done: usize| control.report(&(before + done as u64).into());
    let records =
        scheduler.results(&mut TrialGames { jobs, workers, control: &control.silenced() }, control, &progress)?;
    let mut report = MatchReport::default();
    for record in records.ok_or_else(|| scheduler.interruption("tuning"))? {
        report.add(&Game::parse(record)?, Default::default());
    }
    Ok(report)
}

/// Plays a batch on one thread. If `control` is cancelled, the result must be discarded.
pub(crate) fn answer_games(jobs: Range<u64>, input: &mut Decoder<'_>, control: &Control) -> Result<Vec<u8>> {
    let mut records = Vec::new();
    for _ in jobs {
        let record = play(&input.bytes().map_err(unreadable)?, control)?.unwrap_or_default();
        records.extend(encoded(|out| out.bytes(&record)));
    }
    Ok(records)
}
