//! The parser for the lines of a model's rules, start and events.

use ashlab_base::{Error, Result, ensure};
use ashlab_grid::MAX_DIMENSIONS;

use super::event::{Action, Line, Sites, Store};
use super::event_effects::Effects;
use super::lexer::Source;
use super::parse_expr::{Parser, Scope, Symbol, misplaced_measure, not_shared};
use super::{Expr, Function, Precision, Step, Transition, whole_part};

const NOT_A_COMMAND: &str =
    "a line of an event is a transition or an assignment, or starts with step, jump, seek, back, stop, do or repeat";
const STALE_UNTIL: &str =
    "`until` would never see this change: a measure, or a total of more than states, is worked out before the event";
const STALE_UNTIL_HELP: &str = "have the event keep the total in a variable, or use `if` to test it once a generation";

impl Scope {
    /// Transitions that follow each other are one step, unless `then` stands between them.
    pub fn steps<'a>(&mut self, lines: impl Iterator<Item = Source<'a>>) -> Result<Vec<Step>> {
        let (mut steps, mut is_open) = (Vec::new(), false);
        for line in lines {
            let mut parser = self.parser(line)?;
            let step = if parser.tokens.accept("then") { None } else { Some(parser.step()?) };
            parser.tokens.expect("")?;
            let was_open = std::mem::replace(&mut is_open, matches!(step, Some(Step::Transitions(_))));
            match (steps.last_mut(), step) {
                (Some(Step::Transitions(earlier)), Some(Step::Transitions(more))) if was_open => earlier.extend(more),
                (_, step) => steps.extend(step),
            }
        }
        steps.retain(|step| *step.untimed() != Step::Transitions(Vec::new()));
        Ok(steps)
    }

    pub(super) fn event<'a>(&mut self, lines: impl Iterator<Item = Source<'a>>) -> Result<Vec<Line>> {
        let read = |line| {
            let mut parser = self.parser(line)?;
            let line = parser.line()?;
            parser.tokens.expect("").map(|()| line.marked().inside_event(&parser.scope.effects))
        };
        let lines = lines.map(read).collect::<Result<Vec<_>>>()?;
        self.effects.push(Effects::of(&lines, &self.effects, self.states));
        Ok(lines)
    }
}

impl Parser<'_> {
    /// A line of the rules, perhaps after `at GENERATION:`.
    fn step(&mut self) -> Result<Step> {
        if !self.tokens.has(":") {
            return self.untimed_step();
        }
        self.tokens.expect("at")?;
        let is_whole = |&number: &f64| number >= 0.0 && whole_part(number) == -whole_part(-number);
        let generation = self.expression()?.expr.constant().filter(is_whole).map(whole_part);
        let generation = generation.ok_or_else(|| {
            self.tokens.error_since(1, Error::input("a generation is a whole number from 0, or a parameter"))
        })?;
        self.tokens.expect(":")?;
        Ok(Step::At((generation as u64).min(1 << 62), self.untimed_step()?.into()))
    }

    fn untimed_step(&mut self) -> Result<Step> {
        let first = self.tokens.position();
        if !(self.tokens.has("->") || self.tokens.has("=") || ["do", "repeat"].contains(&self.tokens.peek())) {
            let error = Error::input("a rule is `STATE -> STATE if CONDITION`, `FIELD = NUMBER`, `do EVENT` or `then`");
            return Err(self.tokens.error_since(first, error));
        }
        let Line { condition, action } = self.line()?;
        let fields = |values: &[(Store, Expr)]| {
            let assignment = |(store, value): &(Store, Expr)| {
                let Store::Field(field) = *store else { return None };
                Some((field, Expr::choose(condition.clone(), value.clone(), Expr::Field(field)).for_cells()))
            };
            values.iter().map(assignment).collect::<Option<Vec<_>>>()
        };
        let is_local = |(store, value): &(Store, Expr)| matches!(store, Store::Field(_)) || value.is_local();
        let step = match &action {
            Action::Become(_) if condition == Expr::Truth(false) => Step::Transitions(Vec::new()),
            Action::Become(to) => Step::Transitions(vec![Transition { condition: condition.for_cells(), to: *to }]),
            Action::Set(values) if let Some(fields) = fields(values) => Step::Assignments(fields),
            Action::Set(values) if condition.is_local() || values.iter().any(is_local) => {
                return Err(self.tokens.error_since(first, not_shared()));
            }
            Action::Do(_, Sites::Here { times, .. } | Sites::Anywhere(times) | Sites::Random { times, .. })
                if times.is_local() =>
            {
                return Err(self.tokens.error_since(first, not_shared()));
            }
            _ if condition.is_local() => {
                return Err(self.tokens.error_since(first, not_shared().help("`where` picks the cells of an event")));
            }
            _ => return Ok(Step::Act(Line { condition, action }.marked())),
        };
        if step.has(Expr::is_measure) { Err(self.tokens.error_since(first, misplaced_measure())) } else { Ok(step) }
    }

    /// Anything that an event may do, perhaps with `if CONDITION`.
    fn line(&mut self) -> Result<Line> {
        let mut from = Expr::Truth(true);
        let action = if self.tokens.has("->") {
            if !self.tokens.accept("any") {
                from = self.states(Expr::Is, Function::Or)?.expr;
            }
            self.tokens.expect("->")?;
            Action::Become(self.state()?)
        } else if self.tokens.has("=")
            && !["do", "repeat", "stop", "back", "step", "jump", "seek"].iter().any(|verb| self.is_verb(verb))
        {
            self.assignment()?
        } else {
            self.command()?
        };
        let condition = self.clause("if")?.unwrap_or(Expr::Truth(true));
        Ok(Line { condition: Expr::apply(Function::And, Precision::Double, from, condition), action })
    }

    /// A model may have a name of its own that is spelt like a verb.
    fn is_verb(&self, verb: &str) -> bool {
        self.tokens.peek() == verb && self.scope.symbol(verb).is_none()
    }

    /// `NAME = NUMBER` or `NAME, NAME = NUMBER, NUMBER`.
    fn assignment(&mut self) -> Result<Action> {
        let mut stores = Vec::new();
        while stores.is_empty() || self.tokens.accept(",") {
            stores.push(self.named("field or variable", |symbol| match *symbol {
                Symbol::Field(field) => Some(Store::Field(field)),
                Symbol::Variable(variable) => Some(Store::Variable(variable)),
                _ => None,
            })?);
        }
        let value = |(number, store)| Ok((store, self.number_after(if number == 0 { "=" } else { "," })?));
        stores.into_iter().enumerate().map(value).collect::<Result<_>>().map(Action::Set)
    }

    fn command(&mut self) -> Result<Action> {
        let first = self.tokens.position();
        Ok(match self.tokens.take() {
            "stop" => Action::Stop,
            "back" => Action::Back,
            "step" => Action::Step(self.clause("to")?),
            "jump" => {
                let mut place = vec![self.number_after("to")?, self.number_after(",")?];
                while self.tokens.peek() == "," && place.len() < MAX_DIMENSIONS {
                    place.push(self.number_after(",")?);
                }
                Action::Jump(place)
            }
            "seek" => {
                let fits = self.condition(Self::expression)?.expr;
                let error = Error::input("what is sought cannot depend on chance");
                ensure!(!fits.has(&Expr::is_draw), self.tokens.error_since(first, error));
                Action::Seek([fits, self.number_after("within")?])
            }
            verb @ ("do" | "repeat") => {
                let as_event = |symbol: &Symbol| if let Symbol::Event(event) = symbol { Some(*event) } else { None };
                let event = self.named("known event", as_event);
                let event = event.map_err(|error| error.help("an event may use only those above it"))?;
                match self.sites(verb == "repeat")? {
                    Sites::Here { until, .. } if self.scope.effects[event].are_invisible_to(&until) => {
                        return Err(self.tokens.error_since(first, Error::input(STALE_UNTIL).help(STALE_UNTIL_HELP)));
                    }
                    sites => Action::Do(event, sites),
                }
            }
            _ => return Err(self.tokens.error_since(first, Error::input(NOT_A_COMMAND))),
        })
    }

    fn sites(&mut self, is_walk: bool) -> Result<Sites> {
        if !is_walk && self.tokens.accept("for") {
            return self.tokens.expect("each").and_then(|()| self.field()).map(Sites::Units);
        } else if !is_walk && self.tokens.accept("at") {
            if self.tokens.accept("each") {
                self.tokens.expect("cell")?;
                return Ok(Sites::Each(self.clause("where")?.unwrap_or(Expr::Truth(true))));
            }
            let times = self.expression()?.expr;
            self.tokens.expect("random")?;
            if !self.tokens.accept("cell") {
                self.tokens.expect("cells")?;
            }
            let Some(fits) = self.clause("where")? else { return Ok(Sites::Anywhere(times)) };
            return Ok(Sites::Random { times, fits, among: None });
        }
        let times = match self.tokens.peek() {
            "" | "if" if !is_walk => Expr::number(1.0),
            _ => self.expression().and_then(|times| self.tokens.expect("times").map(|()| times.expr))?,
        };
        Ok(Sites::Here { times, until: self.clause("until")?.unwrap_or(Expr::Truth(false)), is_walk })
    }

    fn number_after(&mut self, word: &str) -> Result<Expr> {
        self.tokens.expect(word).and_then(|()| self.expression()).map(|value| value.expr)
    }

    /// The condition after `word`, if that is next.
    fn clause(&mut self, word: &str) -> Result<Option<Expr>> {
        self.tokens.accept(word).then(|| self.condition(Self::expression).map(|condition| condition.expr)).transpose()
    }
}
