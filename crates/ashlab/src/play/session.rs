//! A game in progress, with its bots and the file that it is saved to. Nothing here draws or reads keys.

use std::path::PathBuf;

use ashlab_core::Control;
use ashlab_core::game::{ActivePlayer, Bot, Game, Level, Move, Outcome, Player, Seat, Side};

use crate::{Result, console};

/// `None` for a human.
type Players = [Option<Player>; 2];

pub(crate) struct Session {
    pub(crate) game: Game,
    pub(crate) path: Option<PathBuf>,
    players: Players,
    seat: Seat,
    /// Cleared after anything that may have shut a bot down, so that it joins again.
    bots: [Option<ActivePlayer>; 2],
    /// Whether a human has moved since the game was saved.
    pub(crate) is_unsaved: bool,
    /// A game that was loaded finished can only be viewed.
    pub(super) is_read_only: bool,
}

impl Session {
    pub(crate) fn new(game: Game, players: Players, seat: Seat, path: Option<PathBuf>) -> Result<Self> {
        let is_read_only = game.outcome().is_some();
        let mut session = Self { game, path, players, seat, bots: [None, None], is_unsaved: false, is_read_only };
        session.start_bots()?;
        if session.path.as_ref().is_some_and(|path| !path.exists()) {
            session.save()?;
        }
        Ok(session)
    }

    fn start_bots(&mut self) -> Result<()> {
        for (side, (player, bot)) in Side::BOTH.into_iter().zip(self.players.iter().zip(&mut self.bots)) {
            if let (Some(player), None) = (player, &bot) {
                *bot = Some(player.join(&self.game, side, self.seat)?);
            }
        }
        Ok(())
    }

    pub(super) fn is_human(&self, side: Side) -> bool {
        self.players[side as usize].is_none()
    }

    pub(super) fn is_bots_turn(&self) -> bool {
        self.game.outcome().is_none() && !self.is_human(self.game.position().mover())
    }

    /// The bot for a person to play next, and its side: the next level after a win on the ladder, or the first level
    /// after a loss to `easy`.
    pub(crate) fn next_opponent(&self) -> Option<(Side, Bot)> {
        let side = Side::BOTH.into_iter().find(|&side| self.is_human(side.other()) && !self.is_human(side))?;
        let bot = self.players[side as usize].as_ref()?.bot()?;
        let next = match self.game.outcome()? {
            Outcome::Won(winner) if winner != side => bot.next_on_ladder(),
            Outcome::Won(_) if bot.level() == Level::Easy => Bot::ladder(1).ok(),
            _ => None,
        };
        Some((side, next?))
    }

    /// Saves the game, under a new name if it has none. From then on, every move is saved.
    pub(crate) fn save(&mut self) -> Result<String> {
        let fresh = || (1..).map(|number| PathBuf::from(format!("ashlab-{number}.game"))).find(|path| !path.exists());
        let path = self.path.clone().or_else(fresh).unwrap_or_default();
        self.game.save(&path)?;
        self.is_unsaved = false;
        Ok(self.path.insert(path).display().to_string())
    }

    fn save_if_named(&mut self) -> Result<()> {
        if self.path.is_some() && !self.is_read_only { self.save().map(drop) } else { Ok(()) }
    }

    pub(super) fn play(&mut self, chosen: Move) -> Result<()> {
        self.game.play(chosen)?;
        self.is_unsaved = true;
        self.save_if_named()
    }

    pub(super) fn resign(&mut self) -> Result<()> {
        self.game.resign(self.game.position().mover())?;
        self.is_unsaved = true;
        self.save_if_named()
    }

    /// Undoes a human's resignation, or else their last move and any reply. Returns whether there was one.
    pub(super) fn undo(&mut self) -> Result<bool> {
        let earlier = &self.game.positions()[..self.game.moves().len() + usize::from(self.game.forfeit().is_some())];
        let Some(moves) = earlier.iter().rposition(|position| self.is_human(position.mover())) else {
            return Ok(false);
        };
        self.game.undo_to(moves);
        self.bots = [None, None];
        self.save_if_named().map(|()| true)
    }

    /// Returns an external bot's fault, if there was one.
    pub(super) fn let_bot_move(&mut self, control: &Control) -> Result<Option<String>> {
        self.start_bots()?;
        let Some(bot) = &mut self.bots[self.game.position().mover() as usize] else { return Ok(None) };
        let fault = bot.take_turn(&mut self.game, control)?;
        if control.is_cancelled() {
            self.bots = [None, None];
        }
        self.save_if_named().map(|()| fault)
    }

    pub(crate) fn play_without_screen(&mut self, control: &Control) -> Result<()> {
        let (path, mut played) = (self.path.take(), Ok(()));
        while played.is_ok() && self.is_bots_turn() && !control.is_cancelled() {
            played = self.let_bot_move(control).map(|fault| console::warn(fault.as_slice()));
        }
        self.path = path;
        self.save_if_named().and(played)
    }
}
