//! Both sides of the line protocol between a referee and a bot. It is the protocol of the Game of Life and Death, with
//! extra settings and updates for any game that differs from that.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use ashlab_base::{Control, Error, Result, quoted};
use ashlab_engine::kernel::game_boards::Tokens;

use crate::{Bot, Cell, Clock, Game, Level, Mode, Position, Side, Terms};

fn is_extended(terms: &Terms) -> bool {
    terms.mode != Mode::Golad || terms.wraps || terms.generations > 1 || terms.placed > 0
}

/// The lines sent to a bot once, at the start.
pub fn settings_lines(terms: &Terms, side: Side, clock: Clock) -> String {
    let (id, [width, height]) = (side as usize, terms.size);
    let mut lines = vec![
        ("player_names", "player0,player1".into()),
        ("your_bot", format!("player{id}")),
        ("timebank", clock.bank.as_millis().to_string()),
        ("time_per_move", clock.per_move.as_millis().to_string()),
        ("your_botid", id.to_string()),
        ("field_width", width.to_string()),
        ("field_height", height.to_string()),
        ("max_rounds", terms.turns.to_string()),
    ];
    if is_extended(terms) {
        lines.push(("game", terms.mode.to_string()));
        lines.extend(terms.settings());
    }
    lines.iter().map(|(name, value)| format!("settings {name} {value}\n")).collect()
}

/// The lines sent to a bot before each of its moves.
pub fn move_request(game: &Game, bank: Duration) -> String {
    let position = game.position();
    let ([width, height], mode) = (position.terms.size, position.terms.mode);
    let item = |cell| match position.cell([cell % width, cell / width]) {
        Cell::Token(side) => ["0", "1"][side as usize],
        _ => ".",
    };
    let field: Vec<_> = (0..width * height).map(item).collect();
    let mut lines = format!("update game round {}\nupdate game field {}\n", position.turn(), field.join(","));
    if is_extended(&position.terms) {
        let phase = if position.is_placing() { "placing" } else { "playing" };
        _ = writeln!(lines, "update game moves_made {}", position.moves_made);
        _ = writeln!(lines, "update game phase {phase}");
        _ = writeln!(lines, "update game allowance {}", position.allowance());
    }
    for (side, tokens) in Side::BOTH.into_iter().zip(position.populations()) {
        _ = writeln!(lines, "update player{} living_cells {tokens}", side as usize);
        if side != position.mover() {
            let last = game.moves.last().copied().flatten();
            let last = last.map_or("null".into(), |last| last.text(mode).replace(' ', "_"));
            _ = writeln!(lines, "update player{} move {last}", side as usize);
        }
    }
    lines + &format!("action move {}\n", bank.as_millis())
}

/// A built-in bot that answers a referee.
pub struct BotClient {
    bot: Bot,
    seed: u64,
    /// The latest value of each name in `TERMS`, `SETTINGS` and `UPDATES`. Any others are ignored.
    values: BTreeMap<&'static str, String>,
}

/// The settings that [`Terms::set`] takes.
const TERMS: [&str; 6] = ["grid", "budget", "generations", "turns", "handicap", "placed"];

const SETTINGS: [&str; 7] =
    ["game", "field_width", "field_height", "max_rounds", "your_botid", "your_bot", "time_per_move"];
const UPDATES: [&str; 3] = ["round", "moves_made", "field"];

impl BotClient {
    /// `seed` is for the bot's own random choices.
    pub fn new(bot: Bot, seed: u64) -> Result<Self> {
        if matches!(bot.level(), Level::Mirror | Level::Retaliate) {
            return Err(Error::input(format!(
                "{bot} needs the position before the last move, which a referee does not send"
            )));
        }
        Ok(Self { bot, seed, values: BTreeMap::new() })
    }

    /// Reads a line, and answers it if it is an `action`. After an error, the caller should answer `pass`.
    pub fn receive(&mut self, line: &str) -> Result<Option<String>> {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["action", ref rest @ ..] => return self.answer(rest.get(1).and_then(|bank| bank.parse().ok())).map(Some),
            ["settings", name, value] | ["update", "game", name, value] => {
                let name = if name == "board" { "field" } else { name };
                let key = TERMS.into_iter().chain(SETTINGS).chain(UPDATES).find(|key| *key == name);
                self.values.extend(key.map(|key| (key, value.into())));
            }
            _ => {}
        }
        Ok(None)
    }

    fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    fn number(&self, name: &str) -> Result<Option<usize>> {
        let Some(text) = self.value(name) else { return Ok(None) };
        let number: u32 = text.parse().map_err(|_| Error::input(format!("{name} is {}, not a count", quoted(text))))?;
        Ok(Some(number as usize))
    }

    fn terms(&self) -> Result<Terms> {
        let mut terms = Terms::new(self.value("game").unwrap_or("golad").parse()?);
        let width = self.number("field_width")?.unwrap_or(terms.size[0]);
        let height = self.number("field_height")?.unwrap_or(terms.size[1]);
        terms.set("grid", &format!("{width}x{height}"))?;
        terms.turns = self.number("max_rounds")?.unwrap_or(terms.turns);
        for name in TERMS {
            self.value(name).map(|value| terms.set(name, value)).transpose()?;
        }
        Ok(terms)
    }

    fn position(&self) -> Result<Position> {
        let (mut terms, mut tokens) = (self.terms()?, Tokens::default());
        let [width, height] = terms.size;
        let items: Vec<_> = self.value("field").unwrap_or_default().trim_end_matches(',').split(',').collect();
        if items.len() != width * height || items.iter().any(|item| ![".", "0", "1"].contains(item)) {
            return Err(Error::input(format!("the field is not {width}x{height} of the items `.`, `0` and `1`")));
        }
        for (cell, item) in items.into_iter().enumerate().filter(|(_, item)| *item != ".") {
            tokens[cell / width][usize::from(item == "1")] |= 1 << (cell % width);
        }
        let is_black = self.value("your_botid").or(self.value("your_bot")).is_some_and(|id| id.ends_with('1'));
        let by_round = 2 * self.number("round")?.unwrap_or(1).saturating_sub(1) + usize::from(is_black);
        let moves_made = self.number("moves_made")?.unwrap_or(by_round);
        // If the referee asks for a move, the game is not over, whatever the turn limit says.
        if moves_made >= terms.max_moves() {
            terms.turns = moves_made + 1;
        }
        Ok(Position { moves_made, ..Position::new(terms, tokens) })
    }

    fn answer(&self, bank: Option<u64>) -> Result<String> {
        let position = self.position()?;
        let per_move =
            self.number("time_per_move")?.map_or(Clock::default().per_move, |time| Duration::from_millis(time as u64));
        let bank = bank.map_or(per_move, Duration::from_millis);
        // A late answer loses the game, so half of the bank is left for delays.
        let bot = self.bot.on_clock(Clock { per_move, bank }, bank).with_max_time(bank / 2);
        Ok(bot.choose(&position, self.seed, &Control::default()).text(position.terms.mode))
    }
}
