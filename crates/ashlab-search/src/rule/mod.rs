//! A rule as the solvers see it: gates on one block and, if it has few states, tables. All come from its circuit.

pub(crate) mod gates;
pub(crate) mod implications;
pub(crate) mod transitions;

use std::sync::{Mutex, OnceLock};

use ashlab_base::{Error, Result};
use ashlab_rule::{Definition, Rule, Tiling};
use rustc_hash::FxHashMap;

use self::gates::Gates;
use self::implications::Implications;
use self::transitions::{MAX_TABLE_STATES, Transitions};
use crate::question::{IDENTITY, Matrix, image};

/// A rule file that needs more gates would make clauses that no solver could use.
const MAX_GATES: usize = 4000;

/// It keeps its tables, so several searches can share them.
pub struct LocalRule {
    rule: Rule,
    /// For each background, in the order in which they follow each other.
    pub(crate) gates: Vec<Gates>,
    /// The same, or none if there are too many states.
    pub(crate) transitions: Vec<Transitions>,
    /// Without chance and with it.
    implications: [OnceLock<Implications>; 2],
    symmetries: Mutex<FxHashMap<Matrix, bool>>,
}

impl LocalRule {
    pub fn new(rule: &Rule) -> Result<Self> {
        let circuits = rule.circuits(MAX_GATES).ok_or_else(|| {
            let because = match rule.definition() {
                Definition::Lookup(_) => "its table is too large",
                Definition::Model(_) => "it is a model",
                Definition::Blocks(_) | Definition::Alternating(_) => "it changes from one generation to the next",
                _ => "a cell looks beyond its eight neighbours, or counts them with weights",
            };
            Error::unsupported(format!("{rule} cannot be searched, because {because}"))
                .help("B/S, isotropic, hexagonal, MAP and Generations rules can be, and small rule files and p2life")
        })?;
        let fills_space =
            Error::unsupported(format!("{rule} cannot be searched, because it fills all empty space at once"));
        ashlab_base::ensure!(rule.keeps_space_empty(), fills_space);
        let gates: Vec<_> = circuits.iter().map(Gates::new).collect();
        let tabled = gates.iter().filter(|_| rule.states() <= MAX_TABLE_STATES);
        let transitions = tabled.map(|gates| Transitions::new(gates, rule.states(), rule.planes())).collect();
        Ok(Self {
            rule: rule.clone(),
            gates,
            transitions,
            implications: Default::default(),
            symmetries: Mutex::default(),
        })
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The generations after which empty space repeats.
    pub fn phases(&self) -> usize {
        self.gates.len()
    }

    /// Whether the rule is known to be the same after a rotation or reflection.
    pub fn has_symmetry(&self, matrix: Matrix) -> bool {
        let is_known = || match self.rule.definition() {
            // Only a table can tell for a rule file, or for a matrix that takes neighbours out of the block.
            _ if matrix == IDENTITY => true,
            Definition::Lookup(_) => {
                !self.transitions.is_empty() && self.transitions.iter().all(|table| table.has_symmetry(matrix))
            }
            Definition::Colours | Definition::TwoPlayer => matrix.iter().map(|factor| factor.abs()).sum::<i32>() == 2,
            _ => self.rule.has_symmetry(matrix.map(i64::from)),
        };
        let mut known = self.symmetries.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        *known.entry(matrix).or_insert_with(is_known)
    }

    /// The rotations and reflections of squares or hexagons that it has. The first is the identity.
    pub fn symmetries(&self) -> Vec<Matrix> {
        let turn = if self.rule.tiling() == Tiling::Hexagonal { [1, -1, 1, 0] } else { [0, -1, 1, 0] };
        let turned = |&[a, b, c, d]: &Matrix| {
            let ([a, c], [b, d]) = (image(turn, [a, c]), image(turn, [b, d]));
            Some([a, b, c, d]).filter(|&matrix| matrix != IDENTITY)
        };
        let all = std::iter::successors(Some(IDENTITY), turned).flat_map(|[a, b, c, d]| [[a, b, c, d], [c, d, a, b]]);
        all.filter(|&matrix| self.has_symmetry(matrix)).collect()
    }

    pub(crate) fn states(&self) -> usize {
        self.rule.states()
    }

    pub(crate) fn implications(&self, allows_chance: bool) -> &Implications {
        let allows_chance = allows_chance && !self.rule.is_deterministic();
        self.implications[usize::from(allows_chance)]
            .get_or_init(|| Implications::new(&self.transitions, allows_chance))
    }

    /// The most memory that making [`implications`](Self::implications) takes.
    pub(crate) fn table_bytes(&self) -> u64 {
        let entries = |table: &Transitions| implications::entry_count(table.states) as u64;
        self.transitions.first().map_or(0, |table| entries(table) * (8 + 6 * self.phases() as u64))
    }

    /// A table of the states that a still life can have, if they are few.
    pub(crate) fn stable_transitions(&self) -> Option<Transitions> {
        let states = if self.rule.has_dying_states() { 2 } else { self.states() };
        (states <= MAX_TABLE_STATES).then(|| Transitions::new(&self.gates[0], states, self.rule.planes()))
    }
}
