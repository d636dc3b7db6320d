//! The exact chances of a cell's next state in a model, found by following both outcomes of every draw that has a say.

use ashlab_base::{Error, Result};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Zero};

use crate::{Expr, Function, Model, Step, entry};

/// The most draws that may decide one cell.
const MAX_DRAWS: usize = 12;

/// The number that was typed, rather than the binary one nearest to it.
pub fn decimal(number: impl ToString) -> BigRational {
    let text = number.to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    BigRational::new(
        format!("{whole}{fraction}").parse().unwrap_or_default(),
        BigInt::from(10).pow(fraction.len() as u32),
    )
}

/// A draw, by its stream and its probability.
type Draw = (Option<u32>, f32);

struct Cell<'a> {
    own: u8,
    /// The weight of the neighbours in each state.
    weights: &'a [f32],
    decided: &'a [(Draw, bool)],
}

impl Cell<'_> {
    /// Fails with the first draw that is not decided yet.
    fn value(&self, expr: &Expr) -> std::result::Result<f64, Draw> {
        let drawn = |draw: Draw| match self.decided.iter().find(|(known, _)| *known == draw) {
            _ if !(draw.1 > 0.0 && draw.1 < 1.0) => Ok((draw.1 >= 1.0).into()),
            known => known.map(|&(_, holds)| holds.into()).ok_or(draw),
        };
        Ok(match expr {
            Expr::Is([first, last]) => (first..=last).contains(&&self.own).into(),
            Expr::Count([first, last]) => {
                self.weights[usize::from(*first)..=usize::from(*last)].iter().sum::<f32>().into()
            }
            Expr::Coin => drawn((None, 0.5))?,
            Expr::Chance(stream, probability) => drawn((Some(*stream), self.value(probability)? as f32))?,
            Expr::Entry(list, index) => entry(list, self.value(index)?),
            Expr::Between(precision, number, bounds) => precision.is_between(self.value(number)?, *bounds).into(),
            Expr::If(parts) => self.value(&parts[if self.value(&parts[0])? != 0.0 { 1 } else { 2 }])?,
            Expr::Apply(function, precision, parts) => match (function, self.value(&parts[0])?) {
                (Function::And, 0.0) => 0.0,
                (Function::Or, first) if first != 0.0 => 1.0,
                (_, first) => precision.apply(*function, first, self.value(&parts[1])?),
            },
            _ => expr.constant().unwrap_or_default(),
        })
    }

    fn next(mut self, steps: &[Step]) -> std::result::Result<u8, Draw> {
        for step in steps {
            let Step::Transitions(transitions) = step else { continue };
            for transition in transitions {
                if self.value(&transition.condition)? != 0.0 {
                    self.own = transition.to;
                    break;
                }
            }
        }
        Ok(self.own)
    }
}

impl Model {
    /// Refuses a model in which more than a cell's own neighbourhood and `chance` decide its next state.
    pub fn check_odds(&self) -> Result<()> {
        let is_foreign = |part: &Expr| {
            matches!(
                part,
                Expr::Place(_) | Expr::Side(_) | Expr::Generation | Expr::Total(_) | Expr::Cells | Expr::Random(_)
            )
        };
        let reasons = [
            (!self.fields.is_empty(), "it has fields"),
            (
                !self.variables.is_empty() || self.steps.iter().any(|step| !matches!(step, Step::Transitions(_))),
                "it has events or variables",
            ),
            (self.steps.iter().any(|step| step.has(is_foreign)), "it uses places, time, totals or random()"),
            (
                self.steps.iter().skip(1).any(|step| step.has(|part| matches!(part, Expr::Count(_)))),
                "it counts neighbours again after `then`",
            ),
        ];
        reasons.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, reason)| {
            Err(Error::unsupported(format!("this model has no mean-field map, because {reason}")))
        })
    }

    /// The chance of each state, for a cell whose neighbours have these `weights` in each.
    pub fn odds(&self, own: u8, weights: &[f32]) -> Result<Vec<BigRational>> {
        let (mut odds, mut open) = (vec![BigRational::zero(); weights.len()], vec![(Vec::new(), BigRational::one())]);
        while let Some((decided, chance)) = open.pop() {
            match (Cell { own, weights, decided: &decided }).next(&self.steps) {
                Ok(next) => odds[usize::from(next)] += chance,
                Err(_) if decided.len() == MAX_DRAWS => {
                    return Err(Error::limit(format!("a mean-field map allows {MAX_DRAWS} draws for a cell")));
                }
                Err(draw) if decided.iter().any(|((stream, _), _)| *stream == draw.0) => {
                    return Err(Error::unsupported(
                        "this model has no mean-field map, because it compares one draw with two chances",
                    ));
                }
                Err(draw) => {
                    let holding = &chance * decimal(draw.1);
                    open.push(([&decided[..], &[(draw, false)]].concat(), chance - &holding));
                    open.push(([&decided[..], &[(draw, true)]].concat(), holding));
                }
            }
        }
        Ok(odds)
    }
}
