//! Draws the terminal game: the board, a preview beside it, both populations over time, and the keys.

use std::io;

use ashlab_core::game::{Advice, Effect, Game, Mode, Move, Position, Side};
use crossterm::style::{StyledContent, Stylize};

use super::drawing::{COLOURS, Line, TOKENS, Window, paint, plain, side_by_side, token, token_or_change, wrapped};
use super::{Session, UiState};
use crate::commands::game_summary::result_text;
use crate::console::sparkline;

const MAX_TEXT_COLUMNS: usize = 60;

const KEYS: &str = "?: help  q: quit  click or space: cell  enter: play  c: coach  h: hint  u: undo";
const SPECTATOR_KEYS: &str = "?: help  q: quit  space: pause  [ ]: back, forward  s: save";
const GAME_OVER_KEYS: &str = "?: help  q: quit  [ ]: back, forward  c: coach  s: save";

const COACH_LEGEND: &str =
    "Green cells will change in your favour, and red ones against you. * is the better move; ! the reply.";

const P2LIFE: &str = "In each generation, all cells change at once:
  An empty cell beside exactly 3 tokens of one colour gets that colour.
  With 3 of each, a coin decides; the preview shows ? there.
  A token stays if its own colour around it outnumbers the other by 2 or 3,
  or by 1 if at least 2 neighbours are of its colour.";

const IMMIGRATION: &str = "In each generation, all cells change at once:
  A token stays if it has 2 or 3 neighbours, of either colour.
  An empty cell with 3 neighbours gets the colour that most of them have.";

const ALL_KEYS: &str = "click, or arrows and space   choose a cell, or drop it again
enter, or right click        play the move; twice with no cell chosen, pass
h  hint      u  undo         Esc  clear the move
s  save      q  quit         g  give up
c                            the coach, on the chosen move or your last one
[ ]  Home  End               step through the game
p                            the preview, if it is not beside the board

Any key goes back to the game.";

fn help(mode: Mode) -> Vec<Line> {
    let change = "Place tokens on empty cells, or remove your own.";
    let aim = match mode {
        Mode::Duel => format!("{change}\nWipe out the other colour, or have more tokens at the turn limit."),
        Mode::Coexist => format!("{change}\nAfter each move, you both score the smaller population. Keep both alive."),
        Mode::Golad => "Kill any one token, or give up two of yours for a birth on an empty cell.\n\
            Wipe out the other colour. At the turn limit it is a draw."
            .into(),
        _ => "Nobody moves. The larger population at the end wins.".into(),
    };
    let rule = if mode == Mode::Golad { IMMIGRATION } else { P2LIFE };
    format!("{aim}\n\n{rule}\n\n{ALL_KEYS}").lines().map(plain).collect()
}

pub(super) fn window(session: &Session, ui: &UiState, screen: [u16; 2]) -> Window {
    Window::new(session.game.position().terms().size(), ui.cursor, screen)
}

fn with_advice(look: StyledContent<char>, advice: &Advice, cell: [usize; 2]) -> StyledContent<char> {
    let uses =
        |effect: &Option<Effect>| effect.iter().any(|effect| effect.played.cells().any(|(used, _)| used == cell));
    let look = match () {
        () if uses(&advice.better) => '*'.white().bold(),
        () if uses(&advice.reply) => '!'.magenta().bold(),
        () => look,
    };
    match () {
        () if advice.effect.gains.contains(&cell) => look.on_dark_green(),
        () if advice.effect.losses.contains(&cell) => look.on_dark_red(),
        () => look,
    }
}

fn boards(session: &Session, ui: &UiState, number: usize, window: &Window, columns: usize) -> Vec<Line> {
    let (position, is_present) = (&session.game.positions()[number], ui.viewing.is_none());
    let shown_move = if is_present { ui.pending } else { session.game.moves()[number].unwrap_or_default() };
    let has_next_move = !is_present || session.game.outcome().is_none();
    let has_cursor = is_present && has_next_move && !session.is_bots_turn();
    let last = number.checked_sub(1).and_then(|last| session.game.moves()[last]).unwrap_or_default();
    let marked = |look: StyledContent<char>, cell| match () {
        () if has_cursor && cell == ui.cursor => look.reverse(),
        () if last.cells().any(|(changed, _)| changed == cell) => look.underlined(),
        () => look,
    };
    let now = window.board("now", |cell| {
        let look = token_or_change(position, &shown_move, cell);
        marked(ui.advice.as_ref().map_or(look, |advice| with_advice(look, advice, cell)), cell)
    });
    if let Some(advice) = &ui.advice {
        let text = format!("{}\n{COACH_LEGEND}", advice.sentences.join("\n"));
        return match (window.has_two_boards, ui.shows_preview) {
            (true, _) => {
                let words = wrapped(&text, (columns - window.width() - 1).min(MAX_TEXT_COLUMNS));
                let indented = words.into_iter().map(|line| [plain(" "), line].concat()).collect();
                side_by_side(now, window.width(), indented)
            }
            (false, true) => wrapped(&format!("{text} p shows the board."), columns),
            (false, false) => now,
        };
    }
    if !has_next_move || position.terms().mode() == Mode::Watch || !(window.has_two_boards || ui.shows_preview) {
        return now;
    }
    let (preview, generations) = position.preview(&shown_move);
    let ([white, black], (unmoved, unmoved_generations)) = (preview.populations(), position.preview(&Move::default()));
    let when = if generations == 1 { "next generation".into() } else { format!("{generations} generations on") };
    let next = window.board(&format!("{when}: {white} to {black}"), |cell| match token(preview.cell(cell)) {
        // What the move changes stands out.
        look if generations == unmoved_generations && preview.cell(cell) != unmoved.cell(cell) => look.on_dark_blue(),
        look if has_cursor && cell == ui.cursor => look.reverse(),
        look => look,
    });
    if window.has_two_boards { side_by_side(now, window.width(), next) } else { next }
}

fn population_line(game: &Game, number: usize, side: Side, columns: usize) -> Line {
    let (index, past) = (side as usize, &game.positions()[..=number]);
    let counts: Vec<_> = past.iter().map(|position| position.populations()[index] as f32).collect();
    let max = past.iter().flat_map(Position::populations).max().unwrap_or(0) as f32;
    let name = if game.position().terms().mode() == Mode::Watch { "" } else { &game.names()[index] };
    let label = format!("{} {side} {name:12.12} {:>4} ", TOKENS[index], counts[number]);
    vec![(label + &sparkline(&counts, [0.0, max], columns.saturating_sub(28))).with(COLOURS[index])]
}

fn title(position: &Position) -> String {
    let (terms, generation) = (position.terms(), position.generation());
    let phase = if position.is_placing() {
        format!("placing the start, {} moves to go", position.placing_moves_left())
    } else {
        format!("turn {} of {}", position.turn(), terms.turns())
    };
    let score =
        if terms.mode() == Mode::Coexist { format!("   shared score {}", position.score()) } else { String::new() };
    format!("ashlab {}   {phase}   generation {generation}{score}", terms.mode())
}

fn move_text(game: &Game, number: usize) -> String {
    let before = &game.positions()[number];
    let played = game.moves()[number].map_or("failed to move".into(), |played| played.text(before.terms().mode()));
    format!("{}: {played}", before.mover())
}

fn prompt(session: &Session, ui: &UiState) -> String {
    let (game, position) = (&session.game, session.game.position());
    let (mover, mode, moves) = (position.mover(), position.terms().mode(), game.moves().len());
    let (chosen, has_birth) = (ui.pending.cells().len(), ui.pending.cells().any(|(_, places)| places));
    match ui.viewing {
        Some(number) if mode == Mode::Watch => format!("Step {number} of {moves}. Esc returns."),
        Some(number) => format!("Before move {} of {moves}, {}. Esc returns.", number + 1, move_text(game, number)),
        None if game.outcome().is_some() => format!("Game over: {}.", result_text(game)),
        None if ui.is_paused => "Paused.".into(),
        None if mode == Mode::Watch => String::new(),
        None if session.is_bots_turn() => format!("{mover} is thinking."),
        None if mode == Mode::Golad && !position.is_placing() => match (chosen, has_birth) {
            (0, _) => format!("{mover} to move: choose any token to kill, or an empty cell for a birth."),
            (1, false) => format!("{mover} to move: Enter kills that token."),
            (_, false) => format!("{mover} to move: now choose an empty cell for the birth."),
            _ => format!("{mover} to move: a birth costs 2 of your tokens, and {} are chosen.", chosen - 1),
        },
        None => {
            let closing = if position.moves_left() == 1 { " for the last time" } else { "" };
            format!("{mover} to move{closing}: {chosen} of {} cells chosen.", position.allowance())
        }
    }
}

fn status_line(game: &Game, ui: &UiState, window: &Window) -> StyledContent<String> {
    let last = game.moves().len().checked_sub(1).filter(|_| ui.viewing.is_none() && game.position().allowance() > 0);
    match last {
        _ if !ui.message.is_empty() => ui.message.replace(char::is_control, " ").bold(),
        Some(last) => format!("Last move, {}", move_text(game, last)).stylize(),
        _ if window.size != game.position().terms().size() => {
            "The board is larger than this window; arrows scroll it.".to_owned().bold()
        }
        _ => String::new().stylize(),
    }
}

pub(super) fn frame(session: &Session, ui: &UiState, screen: [u16; 2]) -> io::Result<Vec<u8>> {
    let (game, window) = (&session.game, window(session, ui, screen));
    let number = ui.viewing.unwrap_or(game.moves().len());
    let mut lines = vec![vec![title(&game.positions()[number]).bold()]];
    if ui.shows_help {
        lines.extend(help(game.position().terms().mode()));
    } else {
        let keys = match Side::BOTH.map(|side| session.is_human(side)) {
            _ if game.outcome().is_some() => GAME_OVER_KEYS,
            [false, false] => SPECTATOR_KEYS,
            _ => KEYS,
        };
        lines.extend(boards(session, ui, number, &window, screen[0].into()));
        lines.extend(Side::BOTH.map(|side| population_line(game, number, side, screen[0].into())));
        lines.push(plain(prompt(session, ui)));
        lines.push(vec![status_line(game, ui, &window)]);
        lines.push(vec![keys.to_owned().dark_grey()]);
    }
    paint(lines, screen)
}
