//! Many games between two players. Each start is played twice, with the colours swapped.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ashlab_base::{Control, Error, Result, printable, wilson_limits};
use ashlab_engine::Workers;
use ashlab_game::{Clock, Game, Mode, Outcome, Side, Start, Terms};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::match_folder::{self, MatchFolder};
use super::player::{Player, Seat};

/// A match. The first player has white in the first game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Match {
    /// The two players.
    pub players: [Player; 2],
    /// The settings of each game.
    pub terms: Terms,
    /// How each begins.
    pub start: Start,
    /// How many games.
    pub games: u64,
    /// The seed of the starts, the coin tosses and the bots' random choices.
    pub seed: u64,
    /// The time control of both players.
    pub clock: Clock,
    /// Whether built-in bots spend the clock's bank against each other, and not only its time for each move. Against an
    /// external program they always do.
    pub uses_bank: bool,
    /// The most threads, each of which plays a game. Any that are left over help `expert`. By default there is one for
    /// each core.
    pub threads: Option<NonZeroUsize>,
    /// A folder for a record of each game. If it has some of this match already, only the others are played.
    pub records: Option<PathBuf>,
    /// Whether external programs may write to standard error.
    pub shows_errors: bool,
}

/// What one player did in a match.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Showing {
    /// The games that it won.
    pub wins: u64,
    /// Its illegal, unreadable and missing answers.
    pub faults: u64,
    /// The first of those.
    pub first_fault: Option<String>,
    /// The positions that it evaluated, if it is built in.
    pub positions: u64,
    /// The time of all its moves.
    pub time: Duration,
    /// The time of its slowest.
    pub longest_move: Duration,
}

/// The result of a match.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MatchReport {
    /// The games that were finished.
    pub games: u64,
    /// How many of them differ from each other on the board.
    pub distinct_games: u64,
    /// How many of them the folder had already.
    pub resumed: u64,
    /// The first player's, then the second's.
    pub players: [Showing; 2],
    /// The games that nobody won.
    pub draws: u64,
    /// The games that white won.
    pub first_player_wins: u64,
    /// The turns of each side, in all games.
    pub turns: u64,
    /// In `coexist`, the sum of the shared scores.
    pub shared_score: u64,
    /// The pairs of games that are the same.
    repeated_pairs: u64,
    /// How often each game was repeated, by its digest.
    times: HashMap<u64, u64>,
}

impl MatchReport {
    /// The first player's share of the points, a draw being half a win: the low end of Wilson's 95% interval, the
    /// share, and the high end. A game that came several times is one trial with that much weight. Draws and swapped
    /// colours make the true interval narrower.
    pub fn score(&self) -> [f64; 3] {
        let games = self.games.max(1) as f64;
        let share = if self.games == 0 { 0.5 } else { (self.players[0].wins as f64 + self.draws as f64 / 2.0) / games };
        // Kish's effective sample size: the square of the sum of the weights, over the sum of their squares.
        let [low, high] = wilson_limits(share, games * games / (games + 2.0 * self.repeated_pairs as f64));
        [low, share, high]
    }

    /// The same as Elo points by which the first player is ahead. A clean sweep makes some of them infinite.
    pub fn elo(&self) -> [f64; 3] {
        self.score().map(|share| 400.0 * libm::log10(share / (1.0 - share)))
    }

    pub(super) fn add(&mut self, game: &Game, showings: [Showing; 2]) {
        let (number, repeats) =
            (self.games, *self.times.entry(digest(game)).and_modify(|times| *times += 1).or_default());
        self.games += 1;
        self.distinct_games += u64::from(repeats == 0);
        self.repeated_pairs += repeats;
        self.turns += game.positions()[game.moves().len().saturating_sub(1)].turn() as u64;
        self.first_player_wins += u64::from(game.outcome() == Some(Outcome::Won(Side::White)));
        match game.outcome() {
            Some(Outcome::Won(side)) => self.players[player_of(side, number)].wins += 1,
            Some(Outcome::Shared(score)) => {
                self.draws += 1;
                self.shared_score += u64::from(score);
            }
            _ => self.draws += 1,
        }
        for (total, part) in self.players.iter_mut().zip(showings) {
            total.faults += part.faults;
            total.first_fault = total.first_fault.take().or(part.first_fault);
            total.positions += part.positions;
            total.time += part.time;
            total.longest_move = total.longest_move.max(part.longest_move);
        }
    }
}

fn player_of(side: Side, game: u64) -> usize {
    (side as usize + game as usize) % 2
}

/// A hash that is equal for games with the same boards and outcome, whoever played them.
fn digest(game: &Game) -> u64 {
    let mut hasher = Xxh3Default::new();
    game.positions().iter().for_each(|position| hasher.update(position.to_string().as_bytes()));
    hasher.update(format!("{:?}", game.outcome()).as_bytes());
    hasher.digest()
}

impl Match {
    /// 100 games with the default start and clock.
    pub fn new(players: [Player; 2], terms: Terms, seed: u64) -> Self {
        let (start, clock, uses_bank, threads, records, shows_errors) = Default::default();
        Self { players, terms, start, games: 100, seed, clock, uses_bank, threads, records, shows_errors }
    }

    /// The seed of the match that its folder holds, if that holds one.
    pub fn saved_seed(&self) -> Result<Option<u64>> {
        Ok(self.records.as_deref().map(match_folder::saved_seed).transpose()?.flatten())
    }

    /// Plays until the games are done, or `control` is cancelled.
    pub fn play(&self, control: &Control) -> Result<MatchReport> {
        if self.terms.mode() == Mode::Watch {
            return Err(Error::input("in watch nobody moves, so there can be no match"));
        } else if self.games == 0 {
            return Err(Error::input("a match needs at least one game"));
        }
        let settings = self.settings()?;
        let folder = self.records.as_deref().map(|path| MatchFolder::open(path, &settings)).transpose()?;
        let workers = Workers::new(self.threads);
        let threads_of_bot = (workers.threads() as u64 / self.games).max(1) as usize;
        let work = |(): &mut (), number| {
            let fresh = self.game(number)?;
            let saved = folder.as_ref().map(|folder| folder.load(number, &fresh)).transpose()?.flatten();
            let is_saved = saved.is_some();
            let played = if is_saved { saved } else { self.play_one(number, fresh, threads_of_bot, control)? };
            Ok(played.map(|(game, showings)| (game, showings, is_saved)))
        };
        let mut report = MatchReport::default();
        workers.stream_large(0..self.games, work, |(game, showings, is_saved)| {
            if let Some(folder) = folder.as_ref().filter(|_| !is_saved) {
                folder.save(report.games, &game, &showings)?;
            }
            report.resumed += u64::from(is_saved);
            report.add(&game, showings);
            control.report(&report.games.into());
            Ok(())
        })?;
        Ok(report)
    }

    fn has_external_player(&self) -> bool {
        self.players.iter().any(Player::is_external)
    }

    /// Everything that determines the games, as lines of the log.
    fn settings(&self) -> Result<String> {
        let [first, second] = self.players.each_ref().map(|player| printable(&player.identity()));
        let game = self.game(0)?;
        let terms = game.position().terms().settings();
        let terms: String = terms.iter().map(|(name, value)| format!(", {name} {value}")).collect();
        let (seed, mode) = (self.seed, self.terms.mode());
        let spent = if self.uses_bank && !self.has_external_player() { " spent" } else { "" };
        let clock = format!("{} {}{spent}", self.clock.per_move.as_millis(), self.clock.bank.as_millis());
        let start = xxh3_64(game.position().to_string().as_bytes());
        let players = format!("first {first}\nsecond {second}");
        Ok(format!("seed {seed}\n{players}\ngame {mode}{terms}\nclock {clock}\nstart {start:016x}\n"))
    }

    /// The game with this number, before its first move.
    pub(super) fn game(&self, number: u64) -> Result<Game> {
        let mut game = Game::of_match(self.terms, &self.start, self.seed, number)?;
        Side::BOTH.into_iter().for_each(|side| game.set_name(side, &self.players[player_of(side, number)].to_string()));
        Ok(game)
    }

    pub(super) fn play_one(
        &self,
        number: u64,
        mut game: Game,
        threads: usize,
        control: &Control,
    ) -> Result<Option<(Game, [Showing; 2])>> {
        let (mut players, mut showings) = (Vec::new(), <[Showing; 2]>::default());
        let (uses_bank, threads) = (self.uses_bank || self.has_external_player(), NonZeroUsize::new(threads));
        let seat = Seat { clock: self.clock, uses_bank, threads, shows_errors: self.shows_errors };
        for side in Side::BOTH {
            players.push(self.players[player_of(side, number)].join(&game, side, seat)?);
        }
        while game.outcome().is_none() {
            let (side, asked) = (game.position().mover(), Instant::now());
            let (player, showing) = (&mut players[side as usize], &mut showings[player_of(side, number)]);
            let fault = player.take_turn(&mut game, control)?;
            if control.is_cancelled() {
                return Ok(None);
            }
            showing.faults += u64::from(fault.is_some());
            showing.first_fault = showing.first_fault.take().or(fault.map(|why| format!("game {}: {why}", number + 1)));
            showing.positions = player.positions;
            showing.time += asked.elapsed();
            showing.longest_move = showing.longest_move.max(asked.elapsed());
        }
        Ok(Some((game, showings)))
    }
}
