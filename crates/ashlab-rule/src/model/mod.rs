//! Models: rules that users write in a TOML file. `docs/models.md` describes the language.

mod document;
mod effects;
mod event;
mod expr;
mod field;
pub(crate) mod library;
mod neighbourhood;
mod parameter;
mod precision;
mod series;
mod statement;
mod syntax;
mod tokens;
mod usage;

use ashlab_base::{Error, Result, printable};
use ashlab_grid::Grid;

use self::document::Item;
pub use self::event::{Action, Line, Sites, Store};
pub use self::expr::{Expr, Function, MIN_STORED, Measure, Real, States, entry};
pub use self::field::{Field, Shown};
pub(crate) use self::neighbourhood::{Neighbourhood, Shape};
pub use self::parameter::Parameter;
pub use self::precision::{Float, Precision, whole_part};
use self::syntax::{Meaning, Scope};
pub use self::usage::Given;
use self::usage::{Part, Usage};
use crate::{Colour, Look, UpdateOrder};

const VERSION: f64 = 1.0;

pub(crate) const MAX_MODEL_BYTES: usize = 1 << 20;
const MAX_MODEL_STATES: usize = 200;
const MAX_FIELDS: usize = 16;
const MAX_EVENTS: usize = 100;
const MAX_LINES: usize = 1000;
const MAX_OUTPUTS: usize = 100;
const MAX_NAMES: usize = 1000;

/// For a model that names no grid.
const DEFAULT_GRID: &str = "torus:256x256";

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The file, and what was set on top of it. The rest follows from these.
    pub source: String,
    pub(crate) extras: Extras,
    pub(crate) about: String,
    pub parameters: Vec<Parameter>,
    pub order: UpdateOrder,
    pub grid: String,
    pub neighbourhood: Neighbourhood,
    pub fields: Vec<Field>,
    /// From an empty grid to generation 0, and from one generation to the next.
    pub start: Vec<Step>,
    pub steps: Vec<Step>,
    pub events: Vec<Vec<Line>>,
    /// The lines of its rules and then of its events, as the file has them.
    pub written: Vec<String>,
    /// The first value of each variable. The inputs are the last of them.
    pub variables: Vec<f64>,
    pub inputs: Vec<String>,
    /// The inputs are the first of them.
    pub outputs: Vec<(String, Expr)>,
    /// The series in each panel of a plot.
    pub(crate) panels: Vec<Vec<String>>,
    /// The length of a run, unless another is asked for.
    pub generations: Option<u64>,
    /// The name of state 0. The look has the others.
    pub empty: String,
    pub look: Look,
    /// How many states, from state 1 on, share a soup.
    pub(crate) species: usize,
    pub(crate) usage: Usage,
}

/// What a user adds to a model's file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// As the start options `set` and `track` take them.
    pub settings: Vec<String>,
    pub tracked: Vec<String>,
    pub(crate) supplied: Vec<series::Supplied>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Each cell takes the first whose condition holds, if any does.
    Transitions(Vec<Transition>),
    /// Fields, and the values that they take all at once.
    Assignments(Vec<(usize, Expr)>),
    /// It is carried out once, at the middle cell.
    Act(Line),
    /// Only on the way from this generation to the next.
    At(u64, Box<Step>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub condition: Expr,
    pub to: u8,
}

impl Step {
    /// Whether any part of its expressions passes a test.
    pub fn has(&self, test: impl Fn(&Expr) -> bool) -> bool {
        match self {
            Self::Transitions(transitions) => transitions.iter().any(|transition| transition.condition.has(&test)),
            Self::Assignments(assignments) => assignments.iter().any(|(_, value)| value.has(&test)),
            Self::Act(line) => line.has(&test),
            Self::At(_, step) => step.has(test),
        }
    }

    pub(crate) fn untimed(&self) -> &Self {
        if let Self::At(_, step) = self { step } else { self }
    }
}

impl Model {
    /// Those of its events, and those among its steps.
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        let acts = self
            .steps
            .iter()
            .chain(&self.start)
            .filter_map(|step| if let Step::Act(line) = step.untimed() { Some(line) } else { None });
        self.events.iter().flatten().chain(acts)
    }

    pub fn has_only_fields(&self) -> bool {
        !self.fields.is_empty()
            && !self.steps.iter().chain(&self.start).any(|step| matches!(step.untimed(), Step::Transitions(_)))
            && !self.lines().any(|line| matches!(line.action, Action::Become(_)))
    }

    pub fn has_measures(&self) -> bool {
        self.outputs.iter().any(|(_, value)| value.has(&Expr::is_measure))
            || self.lines().any(|line| line.has(&Expr::is_measure))
    }

    /// Whether a line, or an output that is more than the measure itself, needs a measure that has no value on a graph.
    pub(crate) fn needs_places(&self) -> bool {
        let is_placed =
            |part: &Expr| matches!(part, Expr::Measure(Measure::Gyration | Measure::Dimension | Measure::Front, _));
        self.outputs.iter().any(|(_, value)| !is_placed(value) && value.has(&is_placed))
            || self.lines().any(|line| line.has(&is_placed))
    }

    /// The first field that its rules diffuse at a fixed rate which passes a test, and that rate.
    pub fn diffusion(&self, test: impl Fn(f64) -> bool) -> Option<(&str, f64)> {
        fn find(expr: &Expr, test: &impl Fn(f64) -> bool) -> Option<(usize, f64)> {
            match expr.parts() {
                [Expr::Number(rate), Expr::Flow(field)] if test(rate.0) => Some((*field, rate.0)),
                parts => parts.iter().find_map(|part| find(part, test)),
            }
        }
        let in_step = |step: &Step| match step {
            Step::Assignments(assignments) => assignments.iter().find_map(|(_, value)| find(value, &test)),
            _ => None,
        };
        self.steps.iter().find_map(in_step).map(|(field, rate)| (&*self.fields[field].name, rate))
    }

    /// The generation of its last `at`.
    pub fn last_timed(&self) -> Option<u64> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::At(generation, _) = step { Some(*generation) } else { None })
            .max()
    }

    /// Whether any rule or event may change a field.
    pub fn changes(&self, field: usize) -> bool {
        let assigns =
            |step: &Step| matches!(step.untimed(), Step::Assignments(all) if all.iter().any(|(own, _)| *own == field));
        self.steps.iter().any(assigns) || self.lines().any(|line| matches!(&line.action, Action::Set(all) if all.iter().any(|(own, _)| *own == Store::Field(field))))
    }

    pub fn draws(&self) -> bool {
        self.steps.iter().chain(&self.start).any(|step| step.has(Expr::is_draw))
            || self
                .fields
                .iter()
                .flat_map(Field::starts)
                .chain(self.outputs.iter().map(|(_, value)| value))
                .any(|value| value.has(&Expr::is_draw))
            || self.lines().any(Line::draws)
    }

    pub fn parse(source: &str, extras: &Extras) -> Result<Self> {
        let document = document::parse(source)?;
        let root = Item::root(source, &document);
        match root.entries()?.into_iter().find(|entry| entry.key == "version") {
            Some(version) if version.number()? == VERSION => {}
            Some(version) => {
                return Err(
                    version.place(Error::unsupported(format!("this ashlab reads only models of version {VERSION}")))
                );
            }
            None => return Err(Error::input(format!("a model starts with `version = {VERSION}`"))),
        }
        let [
            _,
            about,
            states,
            colours,
            grid,
            update,
            shape,
            radius,
            mask,
            start,
            rules,
            parameters,
            fields,
            terms,
            variables,
            inputs,
            outputs,
            events,
            plot,
            generations,
        ] = root.pick([
            "version",
            "about",
            "states",
            "colours",
            "grid",
            "update",
            "neighbourhood",
            "radius",
            "mask",
            "start",
            "rules",
            "parameters",
            "fields",
            "terms",
            "variables",
            "inputs",
            "outputs",
            "events",
            "plot",
            "generations",
        ])?;
        let mut scope = Scope::default();
        let (empty, look) = match states {
            Some(states) => read_states(states, colours, &mut scope)?,
            None if fields.is_some() => ("empty".into(), Look::plain(2)),
            None => return Err(Error::input("a model needs fields, or states as in `states = [\"dead\", \"alive\"]`")),
        };

        scope.states = look.names.len() + 1;

        let mut parameters: Vec<_> = entries_of(parameters, MAX_NAMES)?
            .into_iter()
            .map(|item| Ok((item, Parameter::read(item)?)))
            .collect::<Result<_>>()?;
        let mut values: Vec<_> = parameters.iter().map(|(_, parameter)| parameter.clone()).collect();
        extras.settings.iter().try_for_each(|setting| parameter::set(&mut values, setting))?;
        let changed = values.iter().zip(&parameters).filter(|(now, (_, default))| *now != default);
        let settings = changed.map(|(now, _)| now.setting()).collect();
        for ((item, _), parameter) in parameters.drain(..).zip(&values) {
            let list: Vec<_> = parameter.values.iter().map(|&value| Real(value)).collect();
            let meaning = if parameter.is_list {
                Meaning::List(list.into())
            } else {
                Meaning::Value(Expr::Number(list[0]).into())
            };
            scope.define(item.key, meaning).map_err(|error| item.place_key(error))?;
        }

        let variables = entries_of(variables, MAX_NAMES)?
            .into_iter()
            .enumerate()
            .map(|(number, item)| series::variable(number, item, &mut scope));
        let (mut variables, inputs) = (variables.collect::<Result<Vec<_>>>()?, entries_of(inputs, MAX_OUTPUTS)?);
        let input_steps = (variables.len()..)
            .zip(&inputs)
            .map(|(number, &item)| series::input(number, item, &extras.supplied, &mut scope));
        let (mut steps, first_input) = (input_steps.collect::<Result<Vec<_>>>()?, variables.len());
        variables.resize(first_input + inputs.len(), 0.0);
        let fields = entries_of(fields, MAX_FIELDS)?
            .into_iter()
            .enumerate()
            .map(|(number, item)| Field::read(number, item, &mut scope));
        let fields = fields.collect::<Result<_>>()?;
        for item in entries_of(terms, MAX_NAMES)? {
            let value = scope.expression(item.source()?)?;
            scope.define(item.key, Meaning::Value(value)).map_err(|error| item.place_key(error))?;
        }
        let event = |(number, item): (usize, Item<'_>)| {
            let lines = scope.event(lines_of(item)?)?;
            scope.define(item.key, Meaning::Event(number)).map_err(|error| item.place_key(error)).map(|()| lines)
        };
        let event_items = entries_of(events, MAX_EVENTS)?;
        let events = event_items.iter().copied().enumerate().map(event).collect::<Result<_>>()?;
        let rules =
            rules.ok_or_else(|| Error::input("a model needs its `rules`").help("they go above the first [heading]"))?;
        // The rules come first, so that a change to the start leaves their draws as they were.
        steps.extend(scope.steps(lines_of(rules)?)?);
        scope.usage.end(Part::Running);
        let mut written: Vec<_> = lines_of(rules)?.map(|line| printable(line.text)).collect();
        for item in event_items {
            written.extend(lines_of(item)?.map(|line| printable(&format!("{}: {}", item.key, line.text))));
        }
        let untimed = |lines: Item<'_>| match scope.steps(lines_of(lines)?)? {
            steps if steps.iter().any(|step| matches!(step, Step::At(..))) => {
                Err(lines.must_be("without `at`, which belongs in the rules"))
            }
            // One whose lines all come to nothing is still a start.
            steps => Ok(if steps.is_empty() { vec![Step::Transitions(Vec::new())] } else { steps }),
        };
        let start = start.map(untimed).transpose()?.unwrap_or_default();
        scope.usage.end(Part::Start);
        let whole = |item: Item<'_>| {
            let number = item.number().ok().filter(|number| number.fract() == 0.0 && (0.0..1e15).contains(number));
            number.map(|number| number as u64).ok_or_else(|| item.must_be("a whole number"))
        };
        let mut model = Self {
            source: source.into(),
            extras: Extras { settings, ..extras.clone() },
            about: printable(about.map_or(Ok(""), Item::text)?.trim()),
            parameters: values,
            order: update
                .map_or(Ok(UpdateOrder::Sync), |item| item.text()?.parse().map_err(|error| item.place(error)))?,
            grid: grid.map_or(Ok(DEFAULT_GRID), read_grid)?.into(),
            neighbourhood: Neighbourhood::read(shape, radius, mask)?,
            fields,
            start,
            steps,
            empty,
            species: look.names.len(),
            look,
            events,
            written,
            variables,
            inputs: inputs.iter().map(|item| item.key.into()).collect(),
            outputs: Vec::new(),
            panels: Vec::new(),
            usage: Usage::default(),
            generations: generations.map(whole).transpose()?,
        };
        model.outputs.extend(model.inputs.iter().cloned().zip((first_input..).map(Expr::Variable)));
        for item in entries_of(outputs, MAX_OUTPUTS)? {
            model.add_output(item.key, series::shared(item, &mut scope)?).map_err(|error| item.place_key(error))?;
        }
        model.panels = model.read_panels(plot)?;
        for spelling in &extras.tracked {
            model.track(spelling, &mut scope)?;
            model.panels.extend(model.outputs.last().map(|(name, _)| vec![name.clone()]));
        }
        scope.usage.end(Part::Running);
        Ok(Self { usage: scope.usage, ..model })
    }
}

fn lines_of(list: Item<'_>) -> Result<impl Iterator<Item = tokens::Source<'_>>> {
    if let Some(extra) = list.items()?.nth(MAX_LINES) {
        return Err(extra.place(Error::limit(format!("a list may have {MAX_LINES} lines at most"))));
    }
    list.items()?.map(Item::source).collect::<Result<Vec<_>>>().map(Vec::into_iter)
}

/// A graph is drawn only once the seed is known.
fn read_grid(item: Item<'_>) -> Result<&str> {
    let text = item.text()?;
    if Grid::graph_spelling(text).is_none() {
        text.parse::<Grid>().map_err(|error| item.place(error))?;
    }
    Ok(text)
}

fn entries_of(table: Option<Item<'_>>, most: usize) -> Result<Vec<Item<'_>>> {
    let entries = table.map(Item::entries).transpose()?.unwrap_or_default();
    // TOML puts a key under the last heading, however it was meant.
    let is_stray = |entry: &&Item<'_>| match entry.key {
        "rules" | "start" | "states" | "plot" => entry.is_list(),
        "update" | "grid" | "neighbourhood" | "neighborhood" | "about" => entry.text().is_ok(),
        _ => false,
    };
    if let Some(stray) = entries.iter().find(is_stray) {
        return Err(stray.place_key(Error::input(format!("`{}` must come above the first [heading]", stray.key))));
    }
    entries
        .get(most)
        .map(|extra| extra.place_key(Error::limit(format!("there may be {most} of these at most"))))
        .map_or(Ok(entries), Err)
}

fn read_states(states: Item<'_>, colours: Option<Item<'_>>, scope: &mut Scope) -> Result<(String, Look)> {
    let items: Vec<_> = states.items()?.collect();
    if !(2..=MAX_MODEL_STATES).contains(&items.len()) {
        return Err(states
            .must_be(&format!("a list of 2 to {MAX_MODEL_STATES} names, of which the first is that of empty cells")));
    }
    let mut names = Vec::new();
    for (state, item) in (0..).zip(items) {
        scope.define(item.text()?, Meaning::State(state)).map_err(|error| item.place(error))?;
        names.push(item.text()?.to_owned());
    }
    let mut look = Look::plain(names.len());
    for item in entries_of(colours, MAX_MODEL_STATES)? {
        let state = names.iter().position(|name| name == item.key);
        look.colours[state.ok_or_else(|| item.place_key(Error::input("this is not one of the states")))?] =
            read_colour(item)?;
    }
    Ok((names.remove(0), Look { names, ..look }))
}

fn read_colour(item: Item<'_>) -> Result<Colour> {
    let digits = item
        .text()?
        .strip_prefix('#')
        .filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let number = digits
        .and_then(|digits| u32::from_str_radix(digits, 16).ok())
        .ok_or_else(|| item.must_be("a colour, as in \"#ff8800\""))?;
    let [_, red, green, blue] = number.to_be_bytes();
    Ok([red, green, blue])
}
