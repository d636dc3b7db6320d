//! Expressions of the model language, read into [`Expr`]s. Parameters are known by now, so they are simply numbers.

use std::sync::Arc;

use ashlab_base::{Error, Result, quoted, with_commas};

use super::document::Item;
use super::effects::Effects;
use super::tokens::{Source, Tokens, is_name};
use super::usage::{Part, Usage};
use super::{Expr, Function, Measure, Precision, Real, StateRange};
use crate::did_you_mean;

/// How deeply an expression may nest, and the most parts in all of a model's, with each term written out.
const MAX_DEPTH: usize = 100;
const MAX_PARTS: usize = 10_000;

const KEYWORDS: [&str; 9] = ["if", "and", "or", "not", "in", "any", "then", "true", "false"];

const CONSTANTS: [(&str, Expr); 13] = [
    ("true", Expr::Truth(true)),
    ("false", Expr::Truth(false)),
    ("pi", Expr::Number(Real(std::f64::consts::PI))),
    ("x", Expr::Place(0)),
    ("y", Expr::Place(1)),
    ("z", Expr::Place(2)),
    ("width", Expr::Side(0)),
    ("height", Expr::Side(1)),
    ("depth", Expr::Side(2)),
    ("cells", Expr::Cells),
    ("generation", Expr::Generation),
    ("neighbours", Expr::Count([0, u8::MAX])),
    ("neighbors", Expr::Count([0, u8::MAX])),
];

const ARITHMETIC: [(&str, Function, usize); 10] = [
    ("min", Function::Min, 2),
    ("max", Function::Max, 2),
    ("abs", Function::Abs, 1),
    ("floor", Function::Floor, 1),
    ("sqrt", Function::Sqrt, 1),
    ("exp", Function::Exp, 1),
    ("ln", Function::Ln, 1),
    ("sin", Function::Sin, 1),
    ("cos", Function::Cos, 1),
    ("tanh", Function::Tanh, 1),
];

const OTHER_FUNCTIONS: [&str; 11] =
    ["count", "sum", "diffuse", "total", "mean", "chance", "random", "normal", "coin", "clamp", "if"];

const MEASURES: [(&str, Measure); 5] = [
    ("clusters", Measure::Clusters),
    ("largest_cluster", Measure::LargestCluster),
    ("gyration", Measure::Gyration),
    ("dimension", Measure::Dimension),
    ("front", Measure::Front),
];

/// What a model's own name stands for.
#[derive(Clone)]
pub(super) enum Meaning {
    State(u8),
    Field(usize),
    Variable(usize),
    Event(usize),
    List(Arc<Vec<Real>>),
    Value(Measured),
}

/// An expression, with the number of its parts and its depth, which walking it to find could take too long.
#[derive(Clone)]
pub(super) struct Measured {
    pub(super) expr: Expr,
    parts: usize,
    depth: usize,
}

impl From<Expr> for Measured {
    fn from(expr: Expr) -> Self {
        Self { expr, parts: 1, depth: 1 }
    }
}

#[derive(Default)]
pub struct Scope {
    names: Vec<(String, Meaning)>,
    streams: u32,
    parts: usize,
    pub states: usize,
    /// Of each event so far.
    pub(super) effects: Vec<Effects>,
    pub(super) usage: Usage,
}

impl Scope {
    /// What has been read since the last part ended is its definition.
    pub(super) fn define(&mut self, name: &str, meaning: Meaning) -> Result<()> {
        if !is_name(name) {
            let error = Error::input(format!("{} cannot be a name", quoted(name)));
            return Err(error.help("a name is letters, digits and _, and does not start with a digit"));
        } else if KEYWORDS.contains(&name)
            || ["generation", "population", "state", "node"].contains(&name)
            || self.meaning(name).is_some()
        {
            return Err(Error::input(format!("the name {} is taken", quoted(name))));
        }
        self.usage.end(Part::Definition(name.into()));
        self.names.push((name.into(), meaning));
        Ok(())
    }

    /// Defines the key of `item` as a name, and points any error at that key.
    pub(super) fn define_key(&mut self, item: Item<'_>, meaning: Meaning) -> Result<()> {
        self.define(item.key, meaning).map_err(|error| item.place_key(error))
    }

    pub(super) fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.names.iter().find(|(known, _)| known == name).map(|(_, meaning)| meaning)
    }

    pub(super) fn parser<'a>(&'a mut self, source: Source<'a>) -> Result<Parser<'a>> {
        Ok(Parser { tokens: Tokens::new(source)?, scope: self, nesting: 0 })
    }

    pub(super) fn expression(&mut self, source: Source<'_>) -> Result<Measured> {
        let mut parser = self.parser(source)?;
        let value = parser.whole()?;
        parser.tokens.expect("").map(|()| value)
    }

    /// An expression with one value for the whole grid.
    pub fn shared(&mut self, source: Source<'_>) -> Result<Expr> {
        let mut parser = self.parser(source)?;
        let value = parser.whole()?.expr;
        parser.tokens.expect("")?;
        if value.is_local() { Err(parser.tokens.since(0, not_shared())) } else { Ok(value) }
    }
}

pub(super) struct Parser<'a> {
    pub tokens: Tokens<'a>,
    pub(super) scope: &'a mut Scope,
    nesting: usize,
}

impl Parser<'_> {
    /// An expression that counts towards the model's size.
    pub(super) fn whole(&mut self) -> Result<Measured> {
        let (first, value) = (self.tokens.position(), self.either()?);
        self.scope.parts += value.parts;
        if self.scope.parts > MAX_PARTS { Err(self.tokens.since(first, too_large())) } else { Ok(value) }
    }

    /// Reads a name of one kind, which `pick` recognises.
    pub(super) fn named<T>(&mut self, kind: &str, pick: impl Fn(&Meaning) -> Option<T>) -> Result<T> {
        let (first, name) = (self.tokens.position(), self.tokens.peek());
        if !is_name(name) {
            return Err(self.tokens.unexpected(&format!("a {kind}")));
        }
        self.scope.usage.mention(self.tokens.take());
        self.scope.meaning(name).and_then(&pick).ok_or_else(|| {
            let known = self.scope.names.iter().filter(|(_, meaning)| pick(meaning).is_some());
            let known: Vec<_> = known.map(|(name, _)| &**name).collect();
            let error = Error::input(format!("{} is not a {kind}", quoted(name)));
            let help = match did_you_mean(name, known.iter().copied()) {
                Some(help) => help,
                None if known.is_empty() => format!("the model has no {kind}s"),
                None => format!("the {kind}s are {}", known.join(", ")),
            };
            self.tokens.since(first, error.help(help))
        })
    }

    pub(super) fn state(&mut self) -> Result<u8> {
        self.named("state", |meaning| if let Meaning::State(state) = meaning { Some(*state) } else { None })
    }

    pub(super) fn field(&mut self) -> Result<usize> {
        self.named("field", |meaning| if let Meaning::Field(field) = meaning { Some(*field) } else { None })
    }

    /// States with `,` or `|` between them, in order.
    fn state_list(&mut self) -> Result<Vec<u8>> {
        let mut states = vec![self.state()?];
        while self.tokens.takes(",") || self.tokens.takes("|") {
            states.push(self.state()?);
        }
        states.sort_unstable();
        Ok(states)
    }

    /// A list of states, as one `leaf` for each unbroken range of them.
    pub(super) fn states(&mut self, leaf: fn(StateRange) -> Expr, join: Function) -> Result<Measured> {
        let states = self.state_list()?;
        let mut ranges =
            states.chunk_by(|a, b| b - a <= 1).map(|range| leaf([range[0], range[range.len() - 1]]).into());
        let first = ranges.next().expect("at least one state");
        ranges.try_fold(first, |all, range| self.apply(join, all, range))
    }

    /// An expression that `make` builds of some parts, unless it is too large.
    fn build<const N: usize>(&self, parts: [Measured; N], make: impl FnOnce([Expr; N]) -> Expr) -> Result<Measured> {
        let (size, depth) =
            parts.iter().fold((1, 1), |(size, depth), part| (size + part.parts, depth.max(part.depth + 1)));
        if size > MAX_PARTS || depth > MAX_DEPTH {
            return Err(self.tokens.since(self.tokens.position().saturating_sub(1), too_large()));
        }
        Ok(Measured { expr: make(parts.map(|part| part.expr)), parts: size, depth })
    }

    fn apply(&self, function: Function, a: Measured, b: Measured) -> Result<Measured> {
        self.build([a, b], |[a, b]| Expr::apply(function, Precision::Double, a, b))
    }

    fn apply_to_one(&self, function: Function, a: Measured) -> Result<Measured> {
        self.build([a], |[a]| Expr::apply(function, Precision::Double, a, Expr::Truth(false)))
    }

    pub(super) fn condition(&mut self, read: fn(&mut Self) -> Result<Measured>) -> Result<Measured> {
        let (first, value) = (self.tokens.position(), read(self)?);
        self.as_condition(first, value)
    }

    fn as_condition(&self, first: usize, value: Measured) -> Result<Measured> {
        let error = || {
            Error::input("this is a number, where a condition should be")
                .help("compare it, as in `> 0`, or draw on it with chance()")
        };
        if value.expr.is_condition() {
            Ok(value)
        } else if self.tokens.peek() == "=" {
            Err(self.tokens.unexpected("a comparison"))
        } else {
            Err(self.tokens.since(first, error()))
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Measured>) -> Result<Measured> {
        if self.nesting == MAX_DEPTH {
            return Err(self.tokens.since(self.tokens.position() - 1, too_large()));
        }
        self.nesting += 1;
        read(self).inspect(|_| self.nesting -= 1)
    }

    fn either(&mut self) -> Result<Measured> {
        self.joined("or", Function::Or, |parser| parser.joined("and", Function::And, Self::negation))
    }

    fn joined(&mut self, word: &str, function: Function, read: fn(&mut Self) -> Result<Measured>) -> Result<Measured> {
        let (first, mut value) = (self.tokens.position(), read(self)?);
        while self.tokens.peek() == word {
            value = self.as_condition(first, value)?;
            self.tokens.take();
            let other = self.condition(read)?;
            value = self.apply(function, value, other)?;
        }
        Ok(value)
    }

    fn negation(&mut self) -> Result<Measured> {
        if !self.tokens.takes("not") {
            return self.comparison();
        }
        let inner = self.nested(|parser| parser.condition(Self::negation))?;
        self.apply_to_one(Function::Not, inner)
    }

    /// As in mathematics, `2 <= n <= 3` is two comparisons.
    fn comparison(&mut self) -> Result<Measured> {
        let (mut left, mut all) = (self.arithmetic(0)?, None);
        if self.tokens.takes("in") {
            return self.membership(&left);
        } else if self.tokens.takes("not") {
            let is_in = self.tokens.expect("in").and_then(|()| self.membership(&left))?;
            return self.apply_to_one(Function::Not, is_in);
        }
        while let sign @ ("<" | "<=" | ">" | ">=" | "==" | "!=") = self.tokens.peek() {
            self.tokens.take();
            let right = self.arithmetic(0)?;
            let (a, b) = if sign.starts_with('>') { (right.clone(), left) } else { (left, right.clone()) };
            let function = match sign {
                "<" | ">" => Function::Less,
                "<=" | ">=" => Function::AtMost,
                _ => Function::Equal,
            };
            let holds = self.apply(function, a, b)?;
            let holds = if sign == "!=" { self.apply_to_one(Function::Not, holds)? } else { holds };
            (left, all) = (right, Some(self.apply(Function::And, all.unwrap_or(Expr::Truth(true).into()), holds)?));
        }
        Ok(all.unwrap_or(left))
    }

    /// `[2, 3, 5..7]`, or the name of a list.
    fn membership(&mut self, value: &Measured) -> Result<Measured> {
        let mut ranges = Vec::new();
        if !self.tokens.takes("[") {
            ranges.extend(self.list()?.iter().map(|&entry| [entry; 2]));
        } else {
            while !self.tokens.takes("]") {
                let first = self.fixed()?;
                ranges.push([first, if self.tokens.takes("..") { self.fixed()? } else { first }]);
                if self.tokens.peek() != "]" {
                    self.tokens.expect(",")?;
                }
            }
        }
        ranges.into_iter().try_fold(Expr::Truth(false).into(), |any, bounds| {
            let within = |[value]: [Expr; 1]| Expr::between(Precision::Double, value, bounds);
            self.apply(Function::Or, any, self.build([value.clone()], within)?)
        })
    }

    fn list(&mut self) -> Result<Arc<Vec<Real>>> {
        let list =
            self.named("list", |meaning| if let Meaning::List(list) = meaning { Some(Arc::clone(list)) } else { None });
        list.map_err(|error| error.help("a list may be written out, as in [2, 3]"))
    }

    fn fixed(&mut self) -> Result<Real> {
        let (first, value) = (self.tokens.position(), self.nested(|parser| parser.arithmetic(0))?);
        let error = || self.tokens.since(first, Error::input("a list holds only numbers and parameters"));
        value.expr.constant().map(Real).ok_or_else(error)
    }

    /// Sums at level 0, and products at level 1.
    fn arithmetic(&mut self, level: usize) -> Result<Measured> {
        const LEVELS: [&[(&str, Function)]; 2] = [
            &[("+", Function::Add), ("-", Function::Subtract)],
            &[("*", Function::Multiply), ("/", Function::Divide), ("%", Function::Modulo)],
        ];
        let Some(signs) = LEVELS.get(level) else { return self.power() };
        let mut value = self.arithmetic(level + 1)?;
        while let Some(&(_, function)) = signs.iter().find(|(sign, _)| self.tokens.takes(sign)) {
            let other = self.arithmetic(level + 1)?;
            value = self.apply(function, value, other)?;
        }
        Ok(value)
    }

    fn power(&mut self) -> Result<Measured> {
        if self.tokens.takes("-") {
            let inner = self.nested(Self::power)?;
            return self.apply(Function::Subtract, Expr::number(0.0).into(), inner);
        }
        let base = self.atom()?;
        if !self.tokens.takes("^") {
            return Ok(base);
        }
        match self.nested(Self::power)? {
            exponent if exponent.expr == Expr::number(2.0) => self.apply(Function::Multiply, base.clone(), base),
            exponent => self.apply(Function::Power, base, exponent),
        }
    }

    fn atom(&mut self) -> Result<Measured> {
        let (first, token) = (self.tokens.position(), self.tokens.peek());
        if self.tokens.takes("(") {
            return self.nested(Self::either).and_then(|inner| self.tokens.expect(")").map(|()| inner));
        } else if let Some(number) = token.parse().ok().filter(|_| !is_name(token)) {
            self.tokens.take();
            return Ok(Expr::number(number).into());
        } else if !is_name(token) {
            return Err(self.tokens.unexpected("a number, a name or `(`"));
        }
        self.tokens.take();
        if self.tokens.takes("(") {
            let result = self.nested(|parser| parser.call(first, token))?;
            return self.tokens.expect(")").map(|()| result);
        }
        self.scope.usage.mention(token);
        match self.scope.meaning(token).cloned() {
            Some(Meaning::State(state)) => Ok(Expr::Is([state; 2]).into()),
            Some(Meaning::Field(field)) => Ok(Expr::Field(field).into()),
            Some(Meaning::Variable(variable)) => Ok(Expr::Variable(variable).into()),
            Some(Meaning::Event(_)) => {
                Err(self.tokens.since(first, Error::input("an event has no value").help("`do` runs it")))
            }
            Some(Meaning::Value(value)) => Ok(value),
            Some(Meaning::List(list)) => {
                let index = self.tokens.expect("[").and_then(|()| self.nested(Self::either))?;
                self.tokens.expect("]")?;
                self.build([index], |[index]| Expr::entry(list, index))
            }
            None if let Some((_, expr)) = CONSTANTS.into_iter().find(|(name, _)| *name == token) => Ok(expr.into()),
            None => {
                let known = self.scope.names.iter().map(|(name, _)| &**name).chain(CONSTANTS.map(|(name, _)| name));
                let help = match did_you_mean(token, known) {
                    _ if OTHER_FUNCTIONS.contains(&token) => {
                        format!("a function needs its brackets, as in {token}(...)")
                    }
                    Some(help) => help,
                    None => {
                        "states, fields, parameters, variables and earlier terms have names, but outputs do not".into()
                    }
                };
                Err(self.tokens.since(first, Error::input(format!("unknown name {}", quoted(token))).help(help)))
            }
        }
    }

    fn next_argument(&mut self) -> Result<Measured> {
        self.tokens.expect(",").and_then(|()| self.either())
    }

    /// What stands between the brackets of a function, whose name is token `first`.
    fn call(&mut self, first: usize, name: &str) -> Result<Measured> {
        self.scope.streams += match name {
            "random" | "chance" => 1,
            "normal" => 2,
            _ => 0,
        };
        let stream = self.scope.streams;
        match name {
            "count" => self.states(Expr::Count, Function::Add),
            "sum" => {
                let field = self.field()?;
                let help = "sum takes a field's name; put an expression in a field of its own first";
                if self.tokens.peek() == ")" {
                    Ok(Expr::Sum(field).into())
                } else {
                    Err(self.tokens.unexpected("`)`").help(help))
                }
            }
            "coin" => Ok(Expr::Coin.into()),
            "random" => Ok(Expr::Random(stream).into()),
            "normal" => {
                // Box and Muller's transform.
                let scaled = |factor: f64, value| self.apply(Function::Multiply, Expr::number(factor).into(), value);
                let above_zero =
                    self.apply(Function::Subtract, Expr::number(1.0).into(), Expr::Random(stream - 1).into())?;
                let length =
                    self.apply_to_one(Function::Sqrt, scaled(-2.0, self.apply_to_one(Function::Ln, above_zero)?)?)?;
                let angle = scaled(std::f64::consts::TAU, Expr::Random(stream).into())?;
                self.apply(Function::Multiply, length, self.apply_to_one(Function::Cos, angle)?)
            }
            "diffuse" => {
                let (field, rate) = (self.field()?, self.next_argument()?);
                let change = self.apply(Function::Multiply, rate, Expr::Flow(field).into())?;
                self.apply(Function::Add, Expr::Field(field).into(), change)
            }
            "chance" => {
                let probability = self.either()?;
                self.build([probability], |[probability]| Expr::chance(stream, probability))
            }
            "total" | "mean" => {
                let inner = self.either()?;
                if inner.expr.has(&Expr::is_measure) {
                    return Err(self.tokens.since(first, misplaced_measure()));
                } else if inner.expr.is_shared() {
                    let cells = if name == "total" { Expr::Cells } else { Expr::number(1.0) };
                    return self.apply(Function::Multiply, inner, cells.into());
                }
                let total = self.build([inner], |[inner]| Expr::total(inner))?;
                if name == "total" { Ok(total) } else { self.apply(Function::Divide, total, Expr::Cells.into()) }
            }
            "clamp" => {
                let (value, least, most) = (self.either()?, self.next_argument()?, self.next_argument()?);
                self.apply(Function::Min, self.apply(Function::Max, value, least)?, most)
            }
            "if" => {
                let parts = [self.condition(Self::either)?, self.next_argument()?, self.next_argument()?];
                self.build(parts, |[condition, then, otherwise]| Expr::choose(condition, then, otherwise))
            }
            _ if let Some(&(_, measure)) = MEASURES.iter().find(|(known, _)| *known == name) => {
                Ok(Expr::Measure(measure, self.state_list()?.into()).into())
            }
            _ if let Some(&(_, function, arguments)) = ARITHMETIC.iter().find(|(known, ..)| *known == name) => {
                let a = self.either()?;
                if arguments == 1 {
                    return self.apply_to_one(function, a);
                }
                let b = self.next_argument()?;
                self.apply(function, a, b)
            }
            _ => {
                let known = [&OTHER_FUNCTIONS[..], &ARITHMETIC.map(|(name, ..)| name), &MEASURES.map(|(name, _)| name)]
                    .concat();
                let help = did_you_mean(if name == "log" { "ln" } else { name }, known.iter().copied());
                let help = help.unwrap_or(format!("the functions are {}", known.join(", ")));
                Err(self.tokens.since(first, Error::input(format!("unknown function {}", quoted(name))).help(help)))
            }
        }
    }
}

pub(super) fn not_shared() -> Error {
    Error::input("this differs from cell to cell, where the whole grid needs one number")
        .help("total() and mean() make one of many")
}

pub(super) fn misplaced_measure() -> Error {
    Error::input("a measure of shape cannot be worked out for each cell").help("put it in a variable first")
}

fn too_large() -> Error {
    let parts = with_commas(MAX_PARTS);
    Error::limit(format!("the model is too large: it may have {parts} parts, nested {MAX_DEPTH} deep"))
}
