//! The two-player game, as `ashlab/_game.py` calls it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ashlab_core::game::{self, Cell, Layout, Match, Move, Outcome, Player, Seat, Side, Start, Strategy, Terms};
use ashlab_core::{Control, Scheduler, json};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::errors_and_interrupts::{CallError, CallbackError, Result, bad_input, interruptible, warn};
use crate::executor::JobOptions;
use crate::options::Speed;
use crate::pattern::{Pattern, Picture};

#[derive(FromPyObject)]
enum StartLayout {
    Pattern(Py<Pattern>),
    Layout(String),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct GameSettings {
    mode: String,
    quick: bool,
    terms: Vec<(String, String)>,
    start: Option<StartLayout>,
    tokens: Option<usize>,
}

impl GameSettings {
    fn read(&self) -> Result<(Terms, Start)> {
        let (terms, mut start) = (Terms::new(self.mode.parse()?), Start::default());
        let mut terms = if self.quick { terms.quick() } else { terms };
        self.terms.iter().try_for_each(|(name, value)| terms.set(name, value))?;
        let layout = |board: &StartLayout| match board {
            StartLayout::Pattern(pattern) => Ok(Layout::Pattern(pattern.get().0.clone().into())),
            StartLayout::Layout(name) => name.parse(),
        };
        start.tokens = self.tokens;
        start.layout = self.start.as_ref().map(layout).transpose()?;
        Ok((terms, start))
    }
}

/// A player's name, and its function unless it is a bot.
type PlayerSpec = (String, Option<Py<PyAny>>);

fn player((name, function): PlayerSpec, callback_error: &CallbackError, cancel: &Arc<AtomicBool>) -> Result<Player> {
    let Some(function) = function else { return Ok(name.parse()?) };
    let (callback_error, cancel) = (callback_error.clone(), Arc::clone(cancel));
    Ok(Player::Function(Strategy::new(&name, move |position| {
        let chosen = Python::attach(|py| {
            let text: String = function.call1(py, (Position(*position),))?.extract(py)?;
            position.read_move(&text).map_err(|error| CallError::from(error).into())
        });
        callback_error.catch(&cancel, chosen).unwrap_or_default()
    })))
}

#[pyclass(frozen, eq, module = "ashlab._ashlab")]
#[derive(PartialEq)]
pub(crate) struct Position(pub(crate) game::Position);

impl Position {
    fn partial(&self, cells: &[[usize; 2]]) -> Result<Move> {
        cells.iter().enumerate().try_fold(Move::default(), |chosen, (number, &cell @ [x, y])| {
            if cells[..number].contains(&cell) {
                return Err(bad_input(format!("{x},{y} is named twice")));
            }
            Ok(self.0.toggled(&chosen, cell)?)
        })
    }

    fn each_cell<'py>(&self, py: Python<'py>, value: impl Fn([usize; 2]) -> u8) -> Bound<'py, PyByteArray> {
        let [width, height] = self.0.terms().size();
        PyByteArray::new(py, &(0..width * height).map(|cell| value([cell % width, cell / width])).collect::<Vec<_>>())
    }
}

#[pymethods]
impl Position {
    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn mode(&self) -> String {
        self.0.terms().mode().to_string()
    }

    fn size(&self) -> [usize; 2] {
        self.0.terms().size()
    }

    fn mover(&self) -> String {
        self.0.mover().to_string()
    }

    fn turn(&self) -> usize {
        self.0.turn()
    }

    fn moves_left(&self) -> usize {
        self.0.moves_left()
    }

    fn allowance(&self) -> usize {
        self.0.allowance()
    }

    fn score(&self) -> u32 {
        self.0.score()
    }

    fn populations(&self) -> [u32; 2] {
        self.0.populations()
    }

    fn board<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        self.each_cell(py, |cell| match self.0.cell(cell) {
            Cell::Empty => 0,
            Cell::Token(side) => 1 + side as u8,
            Cell::Tie => 3,
        })
    }

    /// Whether each cell may be added to those that are chosen.
    fn choices<'py>(&self, py: Python<'py>, cells: Vec<[usize; 2]>) -> Result<Bound<'py, PyByteArray>> {
        let chosen = self.partial(&cells)?;
        Ok(self.each_cell(py, |cell| (!cells.contains(&cell) && self.0.toggled(&chosen, cell).is_ok()).into()))
    }

    /// The move that changes these cells.
    fn text(&self, cells: Vec<[usize; 2]>) -> Result<String> {
        let chosen = self.partial(&cells)?;
        self.0.check(&chosen)?;
        Ok(chosen.text(self.0.terms().mode()))
    }

    fn preview(&self, text: &str) -> Result<Self> {
        Ok(Self(self.0.preview(&self.0.read_move(text)?).0))
    }

    fn hint(&self, py: Python<'_>, bot: &str, seed: u64) -> Result<String> {
        let bot: game::Bot = bot.parse()?;
        if let Some(outcome) = self.0.outcome() {
            return Err(bad_input(format!("the game is over: {outcome}")));
        }
        interruptible(py, None, |control| Ok(bot.choose(&self.0, seed, control).text(self.0.terms().mode())))
    }

    fn advice(&self, py: Python<'_>, text: &str) -> Result<String> {
        let (played, mode) = (self.0.read_move(text)?, self.0.terms().mode());
        interruptible(py, None, |control| Ok(json::advice(&self.0.advice(&played, control)?, mode).to_string()))
    }

    fn pattern(&self) -> Result<Pattern> {
        Ok(Pattern(self.0.pattern()?))
    }
}

#[pyclass(module = "ashlab._ashlab")]
pub(crate) struct Game(game::Game);

#[pymethods]
impl Game {
    #[new]
    fn new(rules: GameSettings, seed: u64) -> Result<Self> {
        let (terms, start) = rules.read()?;
        Ok(Self(game::Game::new(terms, &start, seed)?))
    }

    #[staticmethod]
    fn parse(record: &str) -> Result<Self> {
        Ok(Self(game::Game::parse(record)?))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(game::Game::load(path)?))
    }

    fn record(&self) -> String {
        self.0.record()
    }

    /// With the options of a picture, it writes an animation.
    fn save(this: &Bound<'_, Self>, path: PathBuf, picture: Option<Picture>) -> Result<()> {
        let (game, options) = (this.borrow().0.clone(), picture.map(Picture::options).transpose()?);
        let save = |control: &Control| match &options {
            Some(options) => game.save_animation(&path, options, control),
            None => game.save(&path),
        };
        interruptible(this.py(), None, |control| Ok(save(control)?))
    }

    fn seed(&self) -> u64 {
        self.0.seed()
    }

    fn position(&self) -> Position {
        Position(*self.0.position())
    }

    fn advice(this: &Bound<'_, Self>, number: usize) -> Result<String> {
        let game = this.borrow().0.clone();
        let mode = game.position().terms().mode();
        interruptible(this.py(), None, |control| Ok(json::advice(&game.advice(number, control)?, mode).to_string()))
    }

    fn moves(&self) -> Vec<String> {
        self.0.moves().iter().map(|played| played.unwrap_or_default().text(self.0.position().terms().mode())).collect()
    }

    /// The outcome as text, and the winner.
    fn outcome(&self) -> Option<(String, Option<String>)> {
        let winner = |outcome| if let Outcome::Won(side) = outcome { Some(side.to_string()) } else { None };
        self.0.outcome().map(|outcome| (outcome.to_string(), winner(outcome)))
    }

    fn play(&mut self, text: &str) -> Result<()> {
        // A finished game reports that it is over, whatever the move.
        let chosen = if self.0.outcome().is_some() { Move::default() } else { self.0.position().read_move(text)? };
        Ok(self.0.play(chosen)?)
    }

    fn resign(&mut self, side: &str) -> Result<()> {
        Ok(self.0.resign(side.parse()?)?)
    }

    fn is_given_up(&self) -> bool {
        self.0.forfeit().is_some()
    }

    fn undo_to(&mut self, moves: usize) {
        self.0.undo_to(moves);
    }

    /// It runs on the calling thread, so that Ctrl-C reaches a function that is slow.
    fn finish(this: &Bound<'_, Self>, white: PlayerSpec, black: PlayerSpec) -> Result<()> {
        let (py, mut game) = (this.py(), this.borrow().0.clone());
        let (control, callback_error, mut players) = (Control::default(), CallbackError::default(), Vec::new());
        let both = [white, black].map(|spec| player(spec, &callback_error, &control.cancel_flag()));
        let both = both.into_iter().collect::<Result<Vec<_>>>()?;
        let seat = Seat { uses_bank: both.iter().any(Player::is_external), shows_errors: true, ..Seat::default() };
        for (side, player) in Side::BOTH.into_iter().zip(both) {
            players.push((matches!(player, Player::Function(_)), player.join(&game, side, seat)?));
            game.set_name(side, &player.to_string());
        }
        let mut play_to_end = || {
            while game.outcome().is_none() {
                let (is_function, active) = &mut players[game.position().mover() as usize];
                let fault = if *is_function {
                    // The function may read the Python object, so keep that up to date.
                    this.borrow_mut().0.clone_from(&game);
                    active.take_turn(&mut game, &control)?
                } else {
                    interruptible(py, None, |control| Ok(active.take_turn(&mut game, control)?))?
                };
                callback_error.raise().and(warn(py, fault.as_slice()))?;
            }
            Ok(())
        };
        let outcome = play_to_end();
        this.borrow_mut().0 = game;
        outcome
    }
}

#[pyfunction]
pub(crate) fn contest(
    first: PlayerSpec,
    second: PlayerSpec,
    rules: GameSettings,
    games: u64,
    speed: Speed,
    progress: &Bound<'_, PyAny>,
) -> Result<String> {
    let ((terms, start), settings, callback_error) = (rules.read()?, speed.settings()?, CallbackError::default());
    let is_inline = (first.1.is_some() || second.1.is_some()) && settings.threads.is_some_and(|max| max.get() == 1);
    let play = |control: &Control| {
        let cancel = control.cancel_flag();
        let players = [player(first, &callback_error, &cancel)?, player(second, &callback_error, &cancel)?];
        let mut contest = Match::new(players, terms, settings.seed);
        (contest.start, contest.games, contest.threads) = (start, games, settings.threads);
        Ok(contest.play(control).map(|report| (contest, report))?)
    };
    // Ctrl-C reaches a function only on the calling thread.
    let outcome = if is_inline {
        let control = Control::default();
        let (listener, noted, cancel) = (progress.clone().unbind(), callback_error.clone(), control.cancel_flag());
        let control =
            control.on_progress(move |done| _ = noted.catch(&cancel, Python::attach(|py| listener.call1(py, (done,)))));
        progress.py().detach(|| play(&control))
    } else {
        interruptible(progress.py(), Some(progress), play)
    };
    let (contest, report) = callback_error.raise().and(outcome)?;
    warn(progress.py(), &report.players.iter().filter_map(|player| player.first_fault.clone()).collect::<Vec<_>>())?;
    Ok(json::contest(&contest, &report).to_string())
}

#[pyfunction]
pub(crate) fn tune(
    rules: GameSettings,
    positions: u64,
    speed: Speed,
    campaign: JobOptions,
    progress: &Bound<'_, PyAny>,
) -> Result<String> {
    let ((terms, start), settings) = (rules.read()?, speed.settings()?);
    interruptible(progress.py(), Some(progress), |control| {
        campaign.schedule(Scheduler::new(campaign.file.as_deref(), &[])?, settings.seed, control, |seed, scheduler| {
            let mut template =
                Match::new([(); 2].map(|()| Player::Bot(game::Bot::new(game::Level::Hard))), terms, seed);
            (template.start, template.games, template.threads) = (start, campaign.count, settings.threads);
            Ok(game::Tuning::run(&template, positions, scheduler, control)?.json(seed).to_string())
        })
    })
}

#[pyfunction]
pub(crate) fn train(path: PathBuf, games: Option<u64>, speed: Speed, progress: &Bound<'_, PyAny>) -> Result<()> {
    let settings = speed.settings()?;
    let mut training = game::Training::new(settings.seed);
    (training.games, training.threads) = (games.unwrap_or(training.games), settings.threads);
    game::Networks::check_path(&path)?;
    interruptible(progress.py(), Some(progress), |control| Ok(training.run(control)?.save(&path)?))
}

#[pyfunction]
pub(crate) fn training_rounds() -> u64 {
    game::Training::rounds()
}
