//! The folder of a match: a record of each game, and a log that identifies the match. See `docs/formats.md`.
//!
//! A game's lines are appended to the log before its record is written, so every record is in the log. Resuming reads
//! the records that exist, and plays the other games.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ashlab_base::{Error, Files, Result, printable};
use ashlab_game::Game;

use super::matches::Showing;
use crate::host::FileLock;

const LOG: &str = "match.log";
const SIGNATURE: &str = "ashlab match ";
const VERSION: &str = "1";

/// The prefix of the log's line for one player in one game.
const PLAYED: &str = "played ";

pub(super) struct MatchFolder {
    path: PathBuf,
    log: File,
    /// By the number of the game.
    showings: HashMap<u64, [Showing; 2]>,
    _lock: FileLock,
}

fn has_games(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.path().extension().is_some_and(|extension| extension == "game"))
}

/// The complete lines of the log after its first, or `None` if no game has been saved.
fn read_log(folder: &Path) -> Result<Option<String>> {
    let path = folder.join(LOG);
    let reject = |cause: String| Err(Error::input(cause).help("choose another folder"));
    let text = match fs::read(&path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).replace("\r\n", "\n"),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Error::io("read", &path, &error)),
        Err(_) if has_games(folder) => {
            return reject(format!("{} has games in it already, and no {LOG} to resume by", folder.display()));
        }
        Err(_) => return Ok(None),
    };
    let name = path.display();
    let whole = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
    match whole.strip_prefix(SIGNATURE).and_then(|rest| rest.split_once('\n')) {
        Some((VERSION, rest)) => Ok(has_games(folder).then(|| rest.into())),
        Some((version, _)) => {
            reject(format!("{name} has version {version:.20}, and this ashlab reads only version {VERSION}"))
        }
        None => reject(format!("{name} is not the log of a match, so it was left as it is")),
    }
}

pub(super) fn saved_seed(folder: &Path) -> Result<Option<u64>> {
    Ok(read_log(folder)?.and_then(|log| log.lines().next()?.strip_prefix("seed ")?.parse().ok()))
}

fn played_line(number: u64, player: usize, showing: &Showing) -> String {
    let Showing { faults, positions, time, longest_move, first_fault, .. } = showing;
    let (time, longest, fault) = (time.as_micros(), longest_move.as_micros(), first_fault.as_deref().unwrap_or("-"));
    format!("{PLAYED}{} {} {faults} {positions} {time} {longest} {}\n", number + 1, player + 1, printable(fault))
}

fn read_played(line: &str) -> Option<(u64, usize, Showing)> {
    let words: Vec<_> = line.strip_prefix(PLAYED)?.splitn(7, ' ').collect();
    let numbers: Vec<u64> = words.iter().take(6).map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let &[number @ 1..=u64::MAX, player @ 1..=2, faults, positions, time, longest] = &numbers[..] else { return None };
    let [time, longest_move] = [time, longest].map(Duration::from_micros);
    let first_fault = words.get(6).filter(|_| faults > 0).map(|fault| printable(fault));
    Some((number - 1, player as usize - 1, Showing { wins: 0, faults, first_fault, positions, time, longest_move }))
}

impl MatchFolder {
    /// `settings` are the lines, from the seed on, that a folder must have to be resumed.
    pub(super) fn open(path: &Path, settings: &str) -> Result<Self> {
        fs::create_dir_all(path).map_err(|error| Error::io("create", path, &error))?;
        let log_path = path.join(LOG);
        let lock = FileLock::take(&log_path)?;
        let saved = read_log(path)?.unwrap_or(settings.into());
        let mut lines = saved.lines();
        for ours in settings.lines() {
            let theirs = lines.next().unwrap_or_default();
            if theirs != ours {
                let difference = format!("it has `{theirs:.200}`, where this one has `{ours:.200}`");
                let error = Error::input(format!("this folder holds another match: {difference}"));
                return Err(error.in_file(&path.to_string_lossy()).help("give the same options, or another folder"));
            }
        }
        let mut showings = HashMap::<_, [Showing; 2]>::new();
        for line in lines {
            let damaged = || Error::input("this log is damaged").in_file(&log_path.to_string_lossy());
            let (number, player, showing) = read_played(line).ok_or_else(damaged)?;
            showings.entry(number).or_default()[player] = showing;
        }
        // This also drops an incomplete line left by a crash.
        Files::default().write_progress(&log_path, &format!("{SIGNATURE}{VERSION}\n{saved}"))?;
        let log =
            File::options().append(true).open(&log_path).map_err(|error| Error::io("write", &log_path, &error))?;
        Ok(Self { path: path.into(), log, showings, _lock: lock })
    }

    fn record_path(&self, number: u64) -> PathBuf {
        self.path.join(format!("{:04}.game", number + 1))
    }

    /// The game with this number, if it was played before. It must have the same start as `fresh`.
    pub(super) fn load(&self, number: u64, fresh: &Game) -> Result<Option<(Game, [Showing; 2])>> {
        let path = self.record_path(number);
        let Some(game) = path.exists().then(|| Game::load(&path)).transpose()? else { return Ok(None) };
        let has_same_start = game.seed() == fresh.seed() && game.positions()[0] == *fresh.position();
        if !has_same_start || game.names() != fresh.names() || game.outcome().is_none() {
            let error = Error::input("this is not a finished game of this match").in_file(&path.to_string_lossy());
            return Err(error.help("move it elsewhere, and that game is played again"));
        }
        Ok(Some((game, self.showings.get(&number).cloned().unwrap_or_default())))
    }

    pub(super) fn save(&self, number: u64, game: &Game, showings: &[Showing; 2]) -> Result<()> {
        let lines = [0, 1].map(|player| played_line(number, player, &showings[player])).concat();
        (&self.log).write_all(lines.as_bytes()).map_err(|error| Error::io("write", &self.path.join(LOG), &error))?;
        game.save(self.record_path(number))
    }
}
