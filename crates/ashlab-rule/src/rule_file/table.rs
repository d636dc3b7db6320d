//! The `@TABLE` section: settings, variables, and a line for each transition.

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result, bail, ensure, quoted};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Section, field_as, fields, number_of_states, setting};
use crate::{Lookup, StateSet, Symmetry, Transitions, did_you_mean};

struct Neighbourhood {
    name: &'static str,
    /// The place in the 3×3 block of each input, in the order of a line.
    places: &'static [usize],
    /// Those beside `none` and `permute`, each with its turns and whether it mirrors.
    symmetries: &'static [(&'static str, usize, bool)],
}

const NEIGHBOURHOODS: [Neighbourhood; 4] = [
    Neighbourhood {
        name: "Moore",
        places: &[4, 1, 2, 5, 8, 7, 6, 3, 0],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate8", 8, false),
            ("rotate4reflect", 4, true),
            ("rotate8reflect", 8, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    Neighbourhood {
        name: "vonNeumann",
        places: &[4, 1, 5, 7, 3],
        symmetries: &[("rotate4", 4, false), ("rotate4reflect", 4, true), ("reflect_horizontal", 1, true)],
    },
    Neighbourhood {
        name: "hexagonal",
        places: &[4, 1, 5, 8, 7, 3, 0],
        symmetries: &[("rotate2", 2, false), ("rotate3", 3, false), ("rotate6", 6, false), ("rotate6reflect", 6, true)],
    },
    Neighbourhood { name: "oneDimensional", places: &[4, 3, 5], symmetries: &[("reflect", 2, false)] },
];

const MAX_VARIABLES: usize = 100_000;

/// A variable's states, in the order in which they are tried, and as a set.
type Values = (Vec<u8>, StateSet);

#[derive(Default)]
struct Reader<'a> {
    states: Option<usize>,
    neighbourhood: Option<&'static Neighbourhood>,
    symmetry: Option<&'a [u8]>,
    variables: FxHashMap<&'a [u8], Values>,
    transitions: Option<Transitions>,
}

pub(super) fn read(section: Section<'_>) -> Result<Lookup> {
    let mut reader = Reader::default();
    section.read_lines(|line| reader.line(line))?;
    let (states, neighbourhood, _) = reader.settings().map_err(|error| error.at(section.text, section.head.span()))?;
    Ok(reader.transitions.unwrap_or_else(|| Transitions::new(states, neighbourhood.places)).finish())
}

/// The one of `choices` that `value` names, in any letter case.
fn chosen<T>(what: &str, value: &[u8], choices: impl Iterator<Item = (&'static str, T)> + Clone) -> Result<T> {
    let found = choices.clone().find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(value));
    found.map(|(_, choice)| choice).ok_or_else(|| {
        let (value, names) = (text::words(value), choices.map(|(name, _)| name).collect::<Vec<_>>());
        let help = did_you_mean(&value, names.iter().copied());
        Error::input(format!("{} is not {what}", quoted(&value)))
            .help(help.unwrap_or(format!("the choices are {}", names.join(", "))))
    })
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: Line<'a>) -> Result<()> {
        let (states, neighbourhood) = (setting(line, &["n_states"]), setting(line, &["neighborhood", "neighbourhood"]));
        if states.or(neighbourhood).is_some() && (self.transitions.is_some() || !self.variables.is_empty()) {
            bail!("the states and the neighbourhood must come before the variables and transitions");
        } else if let Some(states) = states {
            self.states = Some(number_of_states(states)?);
        } else if let Some(name) = neighbourhood {
            self.neighbourhood =
                Some(chosen("a neighbourhood", name, NEIGHBOURHOODS.iter().map(|known| (known.name, known)))?);
        } else if let Some(name) = setting(line, &["symmetries"]) {
            self.symmetry = Some(name);
            if self.states.and(self.neighbourhood).is_some() {
                self.settings()?;
            }
        } else if let Some(definition) = line.after("var ").or(line.after("var\t")) {
            self.define(definition)?;
        } else {
            self.transition(line)?;
        }
        Ok(())
    }

    fn settings(&self) -> Result<(usize, &'static Neighbourhood, Symmetry)> {
        let (Some(states), Some(neighbourhood), Some(symmetry)) = (self.states, self.neighbourhood, self.symmetry)
        else {
            bail!("a table starts with n_states:, neighborhood: and symmetries:")
        };
        let rings = [("none", 1, false)].iter().chain(neighbourhood.symmetries);
        let rings = rings.map(|&(name, turns, mirrored)| (name, Symmetry::Ring { turns, mirrored }));
        let choices = rings.chain([("permute", Symmetry::Permute)]);
        Ok((states, neighbourhood, chosen("a symmetry of this neighbourhood", symmetry, choices)?))
    }

    fn state(field: &[u8], states: usize) -> Result<u8> {
        match field_as::<usize>(field) {
            Some(state) if state < states => Ok(state as u8),
            Some(state) => Err(Error::input(format!("state {state} is out of range: the table has {states} states"))),
            None => Err(Error::input(format!("{} is not a state or a variable", quoted(&text::words(field))))),
        }
    }

    fn define(&mut self, definition: Line<'a>) -> Result<()> {
        let (states, mut fields) = (self.settings()?.0, fields(definition.bytes));
        let (name, mut values, mut set) = (fields.next().unwrap_or_default(), Vec::new(), StateSet::default());
        for field in fields {
            match self.variables.get(field) {
                Some((_, more)) if set.covers(*more) => {}
                Some((more, _)) => values.extend(more.iter().filter(|&&state| set.insert(state))),
                None => values.extend(Some(Self::state(field, states)?).filter(|&state| set.insert(state))),
            }
        }
        ensure!(!values.is_empty(), Error::input("a variable needs a name and some states, as in var a={0,1,2}"));
        ensure!(self.variables.len() != MAX_VARIABLES, Error::limit("a table may have 100,000 variables at most"));
        self.variables.insert(name, (values, set));
        Ok(())
    }

    fn transition(&mut self, line: Line<'a>) -> Result<()> {
        let (states, neighbourhood, symmetry) = self.settings()?;
        let inputs = neighbourhood.places.len();
        let mut items: Vec<&[u8]> = fields(line.bytes).take(inputs + 2).collect();
        if !line.bytes.contains(&b',') && items.first().is_some_and(|first| first.len() > inputs) {
            items = items[0].chunks(1).take(inputs + 2).collect();
        }
        // Words may follow a transition, but one more state would mean that it is for another neighbourhood.
        let is_state = |item: &&[u8]| self.variables.contains_key(item) || field_as::<usize>(item).is_some();
        if items.len() <= inputs || items.get(inputs + 1).is_some_and(is_state) || line.bytes.contains(&b'{') {
            let Neighbourhood { name, .. } = neighbourhood;
            bail!("a transition in the {name} neighbourhood is {} states or variables", inputs + 1);
        }
        items.truncate(inputs + 1);

        // A variable that occurs twice has one value throughout. As in Golly, the first by name changes fastest.
        let variables = items.iter().copied().filter(|item| self.variables.contains_key(item));
        let bound: Vec<_> = variables.duplicates().sorted_unstable().collect();
        let fixed = |item: &&[u8]| match self.variables.get(item) {
            Some((_, set)) => Ok(*set),
            None => Self::state(item, states).map(|state| StateSet::from_iter([state])),
        };
        let mut sets = items.iter().map(fixed).collect::<Result<Vec<_>>>()?;
        let is_determined = bound.contains(&items[inputs]) || sets[inputs].iter().count() <= 1;
        ensure!(is_determined, "the new state is a variable that is not among the inputs");
        let places = |name: &&[u8]| (0..items.len()).filter(|&place| items[place] == *name).collect::<Vec<_>>();
        let bound: Vec<_> = bound.iter().map(|name| (places(name), &self.variables[name].0)).collect();
        let transitions = self.transitions.get_or_insert_with(|| Transitions::new(states, neighbourhood.places));
        for mut choice in 0..bound.iter().map(|(_, values)| values.len() as u64).product::<u64>() {
            for (places, values) in &bound {
                let value = StateSet::from_iter([values[(choice % values.len() as u64) as usize]]);
                places.iter().for_each(|&place| sets[place] = value);
                choice /= values.len() as u64;
            }
            transitions.add(&sets[..inputs], sets[inputs].iter().next().unwrap_or(0), symmetry)?;
        }
        Ok(())
    }
}
