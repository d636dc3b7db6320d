//! The coach: says what a move gains and risks, and finds a better one.
//!
//! Moves are ranked by the search of `expert`. What they gain is a plain count: the tokens a few generations on if
//! nobody moves again, compared with those after a pass.

use ashlab_base::{Control, Error, Result};

use crate::evaluation::{Evaluator, HORIZON, WIN};
use crate::search::{Limit, Search};
use crate::{Cell, Game, Mode, Move, Networks, Outcome, Position, Side};

/// For each grade from the best down, the least share of the best move's gain over a pass.
const GRADES: [(f32, Grade); 4] =
    [(0.9, Grade::Excellent), (0.5, Grade::Good), (0.15, Grade::Modest), (-0.15, Grade::Useless)];

/// The best move counts as gaining at least this, so that a trifle is not graded as a blunder when little can be gained.
/// It is a lead, or in `coexist` points for each move.
const LEAST_GAIN: f32 = 0.03;
const LEAST_SHARED_GAIN: f32 = 1.0;

const COUNT_DISAGREES: &str = " That count leaves out later moves, which the verdict allows for.";

/// How a move compares with the best that the coach finds, and with a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Grade {
    /// It is about as good as the best.
    Excellent,
    /// It gains at least half as much.
    Good,
    /// It is better than a pass.
    Modest,
    /// It is about as good as a pass.
    Useless,
    /// It is worse than a pass.
    Harmful,
}

/// How a move changes the board a few generations on, compared with a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// The move.
    pub played: Move,
    /// How many generations on the boards are compared.
    pub generations: usize,
    /// The board then.
    pub board: Position,
    /// The change in the tokens of white and of black.
    pub tokens: [i32; 2],
    /// The cells that change in favour of the player who is coached.
    pub gains: Vec<[usize; 2]>,
    /// The cells that change against that player.
    pub losses: Vec<[usize; 2]>,
}

/// What the coach says of a move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Advice {
    /// How good it is.
    pub grade: Grade,
    /// What it does.
    pub effect: Effect,
    /// The opponent's best reply, unless the move ends the game.
    pub reply: Option<Effect>,
    /// A better move, unless this one is excellent.
    pub better: Option<Effect>,
    /// All of that in words, addressed to the player.
    pub sentences: Vec<String>,
}

impl Game {
    /// Judges the move with this number, from 1.
    pub fn advice(&self, number: usize, control: &Control) -> Result<Advice> {
        let played = self.moves.get(number.wrapping_sub(1)).ok_or_else(|| {
            Error::input(format!("there is no move {number}: this game has {}", counted(self.moves.len(), "move")))
        })?;
        self.positions[number - 1].advice(&played.unwrap_or_default(), control)
    }
}

impl Position {
    /// Judges a legal move for the player who is to move. The same move always gets the same advice.
    pub fn advice(&self, played: &Move, control: &Control) -> Result<Advice> {
        if self.outcome().is_some() || self.allowance() == 0 || self.is_placing() {
            return Err(Error::input(
                "the coach judges only the moves of a game in progress, once its start is placed",
            ));
        }
        self.check(played)?;
        let (played, pass, side) = (played.sorted(), Move::default(), self.mover());
        let mut evaluator = Evaluator::with_network(&self.terms, Networks::built_in().of(self.terms.mode));
        let (best, [value, of_pass]) =
            Search::new(&mut evaluator, Limit::default(), control).compare(self, [played, pass]);
        let after = self.after(&evaluator.game_boards, &played, |_, _| side.other());
        let reply = after.outcome().is_none().then(|| {
            let (reply, _) = Search::new(&mut evaluator, Limit::default(), control).compare(&after, [pass]);
            after.effect(reply.played.sorted(), side)
        });
        if control.is_cancelled() {
            return Err(Error::input("the coach was interrupted"));
        }
        let best_value = best.value.max(of_pass);
        let wins = value > WIN && self.terms.mode != Mode::Coexist;
        let least_gain = if self.terms.mode == Mode::Coexist { LEAST_SHARED_GAIN } else { LEAST_GAIN };
        let share = if wins { 1.0 } else { 1.0 - (best_value - value) / (best_value - of_pass).max(least_gain) };
        let grade = GRADES.iter().find(|(least, _)| share >= *least).map_or(Grade::Harmful, |(_, grade)| *grade);
        let better = if best.value > of_pass { best.played.sorted() } else { pass };
        let better = (grade != Grade::Excellent).then(|| self.effect(better, side));
        let mut advice = Advice { grade, effect: self.effect(played, side), reply, better, sentences: Vec::new() };
        advice.sentences = self.explanation(&advice, &after);
        Ok(advice)
    }

    fn effect(&self, played: Move, coached: Side) -> Effect {
        let per_move = self.terms.generations;
        let generations = (per_move - 1 + HORIZON).min(per_move * self.moves_left());
        let ahead = |played: Move| self.unattended(&played).nth(generations - 1).unwrap_or(*self);
        let (with, without, [width, height]) = (ahead(played), ahead(Move::default()), self.terms.size);
        let worth = |cell: Cell| match cell {
            Cell::Token(side) if side == coached || self.terms.mode == Mode::Coexist => 1,
            Cell::Token(_) => -1,
            _ => 0,
        };
        let cells = |sign: i32| {
            let all = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
            all.filter(|&cell| sign * (worth(with.cell(cell)) - worth(without.cell(cell))) > 0).collect()
        };
        let tokens = [0, 1].map(|side| with.populations()[side] as i32 - without.populations()[side] as i32);
        Effect { played, generations, board: with, tokens, gains: cells(1), losses: cells(-1) }
    }

    fn explanation(&self, Advice { grade, effect, reply, better, .. }: &Advice, after: &Self) -> Vec<String> {
        let (side, mode, pass) = (self.mover(), self.terms.mode, Move::default());
        let (other, is_pass) = (side.other(), effect.played == pass);
        let change = |effect: &Effect| {
            let [own, others] = [side, other].map(|side| effect.tokens[side as usize]);
            format!("you {} and {other} {}", gain_or_loss(own, ""), gain_or_loss(others, "s"))
        };
        let gain = |effect: &Effect| match mode {
            Mode::Coexist => effect.tokens[usize::from(self.populations()[1] < self.populations()[0])],
            _ => effect.tokens[side as usize] - effect.tokens[other as usize],
        };
        let mut sentences = vec![String::from(match grade {
            Grade::Excellent if is_pass => "Passing is as good as anything here.",
            _ if is_pass => "Passing misses a chance.",
            Grade::Excellent => "An excellent move.",
            Grade::Good => "A good move.",
            Grade::Modest => "Much more is possible here.",
            Grade::Useless => "This is no better than passing.",
            Grade::Harmful => "This is worse than passing.",
        })];
        match after.outcome() {
            Some(Outcome::Won(winner)) => sentences.push(format!("It ends the game, and {winner} wins.")),
            Some(_) => sentences.push("It ends the game.".into()),
            None if is_pass => {}
            None => {
                let disagrees = matches!(
                    (grade, gain(effect)),
                    (Grade::Useless | Grade::Harmful, 3..) | (Grade::Excellent | Grade::Good | Grade::Modest, ..=0)
                );
                let (when, remark) =
                    (counted(effect.generations, "generation"), if disagrees { COUNT_DISAGREES } else { "" });
                sentences.push(format!("Your move: in {when}, compared with a pass, {}.{remark}", change(effect)));
            }
        }
        let next = |played: &Move| self.preview(played).0.tokens;
        let is_idle = |&(cell, _): &([usize; 2], bool)| next(&effect.played.without(cell)) == next(&effect.played);
        // A sacrifice that changes nothing is the best kind.
        let idle = effect.played.cells().filter(is_idle).filter(|&(_, places)| places || !self.has_golad_moves());
        sentences.extend(idle.map(|([x, y], _)| format!("Cell {x},{y} changes nothing in the next generation.")));
        if self.leads_to_coin(&effect.played) && !self.leads_to_coin(&pass) {
            sentences.push("It leads to a coin toss, which the coach counts as lost.".into());
        }
        sentences.extend(reply.iter().filter(|reply| reply.played != pass).map(|reply| {
            let label = if mode == Mode::Coexist { "Next" } else { "The risk" };
            format!("{label}: {other} can then {}, so that {}.", reply.played.words(mode), change(reply))
        }));
        sentences.extend(better.as_ref().map(|better| match better.played {
            played if played == pass => "Better: pass.".into(),
            played => {
                let later = if gain(better) > gain(effect) { "" } else { " Its advantage comes later." };
                format!("Better: {}, so that {}.{later}", played.words(mode), change(better))
            }
        }));
        sentences
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn gain_or_loss(change: i32, ending: &str) -> String {
    let tokens = counted(change.unsigned_abs() as usize, "token");
    match change {
        0 => format!("gain{ending} nothing"),
        1.. => format!("gain{ending} {tokens}"),
        _ => format!("lose{ending} {tokens}"),
    }
}
