//! Models: rules that users write in a TOML file. `docs/models.md` describes the language.

mod arithmetic;
pub(crate) mod built_in;
mod event;
mod event_effects;
mod expr;
mod field;
mod lexer;
mod name_usage;
mod neighbourhood;
mod parameter;
mod parse_expr;
mod parse_statement;
mod precision;
mod probabilities;
mod series;
mod toml_item;

use ashlab_base::{Error, Result, bail, printable};
use ashlab_grid::Grid;

pub use self::arithmetic::{
    Float, Function, Precision, StateRange, certain_outcome, entry, is_between, is_in, whole_part,
};
pub use self::event::{Action, Line, Sites, Store};
pub use self::expr::{Expr, MIN_STORED, Measure, Real};
pub use self::field::{Field, Shown};
pub use self::name_usage::Given;
use self::name_usage::{Part, Usage};
pub(crate) use self::neighbourhood::{Neighbourhood, Shape};
pub use self::parameter::Parameter;
use self::parse_expr::{Scope, Symbol};
pub use self::probabilities::decimal;
use self::toml_item::Item;
use crate::{Colour, Look, UpdateOrder};

const VERSION: f64 = 1.0;

pub(crate) const MAX_MODEL_BYTES: usize = 1 << 20;
const MAX_MODEL_STATES: usize = 200;
const MAX_FIELDS: usize = 16;
const MAX_EVENTS: usize = 100;
const MAX_LINES: usize = 1000;
const MAX_OUTPUTS: usize = 100;
const MAX_NAMES: usize = 1000;

#[rustfmt::skip]
const KEYS: [&str; 20] = [
    "version", "about", "states", "colours", "grid", "update", "neighbourhood", "radius", "mask", "start", "rules",
    "parameters", "fields", "terms", "variables", "inputs", "outputs", "events", "plot", "generations",
];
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
    /// The name of state 0. `look` has the others.
    pub empty: String,
    pub look: Look,
    /// How many states, from state 1 on, a soup is filled with.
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
    /// It is run once, at the middle cell.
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
    /// The lines of its events, and those among its steps.
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        let steps = self.all_steps().filter_map(|step| if let Step::Act(line) = step { Some(line) } else { None });
        self.events.iter().flatten().chain(steps)
    }

    /// The steps of its rules and of its start, without their `at`.
    fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(&self.start).map(Step::untimed)
    }

    /// Whether any part of any of its expressions passes a test.
    fn has(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        let outputs = self.outputs.iter().map(|(_, value)| value);
        self.all_steps().any(|step| step.has(test))
            || self.events.iter().flatten().any(|line| line.has(test))
            || self.fields.iter().flat_map(Field::starts).chain(outputs).any(|value| value.has(test))
    }

    pub fn has_only_fields(&self) -> bool {
        !self.fields.is_empty()
            && !self.all_steps().any(|step| matches!(step, Step::Transitions(_)))
            && !self.lines().any(|line| matches!(line.action, Action::Become(_)))
    }

    pub fn has_measures(&self) -> bool {
        self.has(&Expr::is_measure)
    }

    /// Why it cannot run on a graph, if it cannot, and some help. An output that is only a measure is allowed.
    pub(crate) fn graph_obstacle(&self) -> Option<(&'static str, &'static str)> {
        let needs_places =
            |part: &Expr| matches!(part, Expr::Measure(Measure::Gyration | Measure::Dimension | Measure::Front, _));
        if !matches!(self.neighbourhood, Neighbourhood::Shaped(_, 1)) {
            let because = "its neighbourhood has a radius or a mask";
            Some((because, "on a graph, a node's neighbours are those that it has an edge to"))
        } else if self.lines().any(|line| matches!(line.action, Action::Jump(_) | Action::Seek(_))) {
            Some(("its events jump or seek, and nodes have no places", "on a graph, `step` follows an edge"))
        } else if self.outputs.iter().any(|(_, value)| !needs_places(value) && value.has(&needs_places))
            || self.lines().any(|line| line.has(&needs_places))
        {
            let because = "it computes with a front, a gyration or a dimension, and nodes have no places";
            Some((because, "on a graph, clusters and largest_cluster have values"))
        } else {
            None
        }
    }

    /// The first field that its rules diffuse at a fixed rate which passes a test, and that rate.
    pub fn diffusion(&self, test: impl Fn(f64) -> bool) -> Option<(&str, f64)> {
        let flow = |expr: &Expr| match expr.parts() {
            [Expr::Number(rate), Expr::Flow(field)] if test(rate.0) => Some((*field, rate.0)),
            _ => None,
        };
        let in_step = |step: &Step| match step {
            Step::Assignments(assignments) => assignments.iter().find_map(|(_, value)| value.find_map(&flow)),
            _ => None,
        };
        self.steps.iter().find_map(in_step).map(|(field, rate)| (&*self.fields[field].name, rate))
    }

    /// The generation of its last `at`.
    pub fn last_timed(&self) -> Option<u64> {
        let generation = |step: &Step| if let Step::At(generation, _) = step { Some(*generation) } else { None };
        self.steps.iter().filter_map(generation).max()
    }

    /// Whether any rule or event may change a field.
    pub fn changes(&self, field: usize) -> bool {
        let assigns =
            |step: &Step| matches!(step.untimed(), Step::Assignments(all) if all.iter().any(|(own, _)| *own == field));
        let is_field = |(store, _): &(Store, Expr)| *store == Store::Field(field);
        let sets = |line: &Line| matches!(&line.action, Action::Set(all) if all.iter().any(is_field));
        self.steps.iter().any(assigns) || self.lines().any(sets)
    }

    pub fn draws(&self) -> bool {
        self.has(&Expr::is_draw) || self.lines().any(Line::draws)
    }

    pub fn parse(source: &str, extras: &Extras) -> Result<Self> {
        let document = toml_item::parse(source)?;
        let root = Item::root(source, &document);
        let version = root.entries()?.into_iter().find(|entry| entry.key == "version");
        let Some(version) = version else { bail!("a model starts with `version = {VERSION}`") };
        if version.number()? != VERSION {
            let error = Error::unsupported(format!("this ashlab reads only models of version {VERSION}"));
            return Err(version.place(error));
        }
        let values = root.pick(KEYS)?;
        let get = |key: &str| values[KEYS.iter().position(|known| *known == key).expect("one of the keys")];

        let mut scope = Scope::default();
        let (empty, look) = match get("states") {
            Some(states) => read_states(states, get("colours"), &mut scope)?,
            None if get("fields").is_some() => ("empty".into(), Look::plain(2)),
            None => bail!("a model needs fields, or states as in `states = [\"dead\", \"alive\"]`"),
        };
        scope.states = look.names.len() + 1;

        let mut extras = extras.clone();
        let parameters = parameter::define_all(entries_of(get("parameters"), MAX_NAMES)?, &mut extras, &mut scope)?;
        let mut variables = Vec::new();
        for item in entries_of(get("variables"), MAX_NAMES)? {
            variables.push(series::variable(variables.len(), item, &mut scope)?);
        }
        let inputs = entries_of(get("inputs"), MAX_OUTPUTS)?;
        let first_input = variables.len();
        let mut steps = Vec::new();
        for &item in &inputs {
            steps.push(series::input(variables.len(), item, &extras.supplied, &mut scope)?);
            variables.push(0.0);
        }
        let mut fields = Vec::new();
        for item in entries_of(get("fields"), MAX_FIELDS)? {
            fields.push(Field::read(fields.len(), item, &mut scope)?);
        }
        for item in entries_of(get("terms"), MAX_NAMES)? {
            let value = scope.expression(item.source()?)?;
            scope.define_key(item, Symbol::Value(value))?;
        }
        let event = |(number, item): (usize, Item<'_>)| {
            let lines = scope.event(lines_of(item)?)?;
            scope.define_key(item, Symbol::Event(number)).map(|()| lines)
        };
        let event_items = entries_of(get("events"), MAX_EVENTS)?;
        let events = event_items.iter().copied().enumerate().map(event).collect::<Result<_>>()?;
        let rules = get("rules")
            .ok_or_else(|| Error::input("a model needs its `rules`").help("they go above the first [heading]"))?;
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
            // A start whose lines all fold away still counts as a start.
            steps => Ok(if steps.is_empty() { vec![Step::Transitions(Vec::new())] } else { steps }),
        };
        let start = get("start").map(untimed).transpose()?.unwrap_or_default();
        scope.usage.end(Part::Start);
        let whole = |item: Item<'_>| {
            let number = item.number().ok().filter(|number| number.fract() == 0.0 && (0.0..1e15).contains(number));
            number.map(|number| number as u64).ok_or_else(|| item.must_be("a whole number"))
        };
        let order = |item: Item<'_>| item.text()?.parse().map_err(|error| item.place(error));
        let mut model = Self {
            source: source.into(),
            extras: extras.clone(),
            about: printable(get("about").map_or(Ok(""), Item::text)?.trim()),
            parameters,
            order: get("update").map_or(Ok(UpdateOrder::Sync), order)?,
            grid: get("grid").map_or(Ok(DEFAULT_GRID), read_grid)?.into(),
            neighbourhood: Neighbourhood::read(get("neighbourhood"), get("radius"), get("mask"))?,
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
            generations: get("generations").map(whole).transpose()?,
        };
        model.outputs.extend(model.inputs.iter().cloned().zip((first_input..).map(Expr::Variable)));
        for item in entries_of(get("outputs"), MAX_OUTPUTS)? {
            model.add_output(item.key, series::shared(item, &mut scope)?).map_err(|error| item.locate_key(error))?;
        }
        model.panels = model.read_panels(get("plot"))?;
        for definition in &extras.tracked {
            model.track(definition, &mut scope)?;
            model.panels.extend(model.outputs.last().map(|(name, _)| vec![name.clone()]));
        }
        scope.usage.end(Part::Running);
        Ok(Self { usage: scope.usage, ..model })
    }
}

fn lines_of(list: Item<'_>) -> Result<impl Iterator<Item = lexer::Source<'_>>> {
    if let Some(extra) = list.items()?.nth(MAX_LINES) {
        return Err(extra.place(Error::limit(format!("a list may have {MAX_LINES} lines at most"))));
    }
    list.items()?.map(Item::source).collect::<Result<Vec<_>>>().map(Vec::into_iter)
}

/// A graph is drawn only once the seed is known.
fn read_grid(item: Item<'_>) -> Result<&str> {
    let text = item.text()?;
    if Grid::graph_description(text).is_none() {
        text.parse::<Grid>().map_err(|error| item.place(error))?;
    }
    Ok(text)
}

fn entries_of(table: Option<Item<'_>>, max_entries: usize) -> Result<Vec<Item<'_>>> {
    let entries = table.map(Item::entries).transpose()?.unwrap_or_default();
    // TOML puts a key under the last heading, however it was meant.
    let is_stray = |entry: &&Item<'_>| match entry.key {
        "rules" | "start" | "states" | "plot" => entry.is_list(),
        "update" | "grid" | "neighbourhood" | "neighborhood" | "about" => entry.text().is_ok(),
        _ => false,
    };
    if let Some(stray) = entries.iter().find(is_stray) {
        return Err(stray.locate_key(Error::input(format!("`{}` must come above the first [heading]", stray.key))));
    }
    let Some(extra) = entries.get(max_entries) else { return Ok(entries) };
    Err(extra.locate_key(Error::limit(format!("there may be {max_entries} of these at most"))))
}

fn read_states(states: Item<'_>, colours: Option<Item<'_>>, scope: &mut Scope) -> Result<(String, Look)> {
    let items: Vec<_> = states.items()?.collect();
    if !(2..=MAX_MODEL_STATES).contains(&items.len()) {
        return Err(states
            .must_be(&format!("a list of 2 to {MAX_MODEL_STATES} names, of which the first is that of empty cells")));
    }
    let mut names = Vec::new();
    for (state, item) in (0..).zip(items) {
        scope.define(item.text()?, Symbol::State(state)).map_err(|error| item.place(error))?;
        names.push(item.text()?.to_owned());
    }
    let mut look = Look::plain(names.len());
    for item in entries_of(colours, MAX_MODEL_STATES)? {
        let state = names.iter().position(|name| name == item.key);
        look.colours[state.ok_or_else(|| item.locate_key(Error::input("this is not one of the states")))?] =
            read_colour(item)?;
    }
    Ok((names.remove(0), Look { names, ..look }))
}

fn read_colour(item: Item<'_>) -> Result<Colour> {
    let is_hex = |digits: &&str| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let digits = item.text()?.strip_prefix('#').filter(is_hex);
    let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let number = number.ok_or_else(|| item.must_be("a colour, as in \"#ff8800\""))?;
    let [_, red, green, blue] = number.to_be_bytes();
    Ok([red, green, blue])
}
