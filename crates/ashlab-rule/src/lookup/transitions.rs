//! Tables of transitions, in which the first line that matches a block gives its next state.

use ashlab_base::{Error, Result, with_commas};
use rustc_hash::FxHashMap;

use super::{Lookup, Symmetry, Tree};

/// Limits on a table once its symmetries and variables are expanded: on its lines, and on lines times states.
const MAX_LINES: usize = 1 << 20;
const MAX_LINE_STATES: usize = 1 << 26;

/// A table becomes a tree only if that takes little work: at most this many words of line sets.
const TREE_WORDS: usize = 1 << 20;

/// Words of lines that are matched at once.
const GROUP: usize = 4;

fn words_for(lines: usize) -> usize {
    lines.div_ceil(64).next_multiple_of(GROUP)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct StateSet([u64; 4]);

impl StateSet {
    /// Returns whether `state` is new.
    pub(crate) fn insert(&mut self, state: u8) -> bool {
        let (word, bit) = (&mut self.0[usize::from(state / 64)], 1 << (state % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub(crate) fn covers(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(own, other)| other & !own == 0)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = u8> {
        (0..4).flat_map(move |word| {
            let rests = std::iter::successors(Some(self.0[word]), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| (64 * word as u32 + rest.trailing_zeros()) as u8)
        })
    }
}

impl FromIterator<u8> for StateSet {
    fn from_iter<I: IntoIterator<Item = u8>>(states: I) -> Self {
        let mut set = Self::default();
        states.into_iter().for_each(|state| _ = set.insert(state));
        set
    }
}

/// A table under construction.
#[derive(Default)]
pub(crate) struct Transitions {
    states: usize,
    /// The place in the block of each input of a line: the cell itself, and then its ring of neighbours.
    places: Vec<usize>,
    sets: Vec<StateSet>,
    set_numbers: FxHashMap<StateSet, u32>,
    /// For each line in turn, the number of the set that each input must be in.
    inputs: Vec<u32>,
    outputs: Vec<u8>,
}

impl Transitions {
    pub(crate) fn new(states: usize, places: &[usize]) -> Self {
        Self { states, places: places.into(), ..Self::default() }
    }

    /// Adds a line in each of its symmetric forms. No input may be empty.
    pub(crate) fn add(&mut self, inputs: &[StateSet], output: u8, symmetry: Symmetry) -> Result<()> {
        let mut number = |&set: &StateSet| {
            *self.set_numbers.entry(set).or_insert_with(|| {
                self.sets.push(set);
                self.sets.len() as u32 - 1
            })
        };
        let numbers: Vec<u32> = inputs.iter().map(&mut number).collect();
        let max_lines = MAX_LINES.min(MAX_LINE_STATES / self.states);
        symmetry.for_each_form(&numbers[1..], |ring| {
            if self.outputs.len() == max_lines {
                let limit = format!("with {} states it may have {} lines", self.states, with_commas(max_lines));
                let cause =
                    format!("the table is too large: {limit}, once its symmetries and variables are written out");
                return Err(Error::limit(cause));
            }
            self.inputs.push(numbers[0]);
            self.inputs.extend(ring);
            self.outputs.push(output);
            Ok(())
        })
    }

    pub(crate) fn finish(self) -> Lookup {
        let (width, words) = (self.places.len(), words_for(self.outputs.len()));
        let mut accepted = vec![0; width * self.states * words];
        let mut lines_by_set: FxHashMap<(usize, u32), u64> = FxHashMap::default();
        for (word, lines) in self.inputs.chunks(64 * width).enumerate() {
            for (index, &set) in lines.iter().enumerate() {
                *lines_by_set.entry((index % width, set)).or_default() |= 1 << (index / width);
            }
            for ((input, set), lines) in lines_by_set.drain() {
                let states = self.sets[set as usize].iter().map(usize::from);
                states.for_each(|state| accepted[(input * self.states + state) * words + word] |= lines);
            }
        }
        let matcher = Matcher { states: self.states, places: self.places, accepted, outputs: self.outputs };
        matcher.as_tree().map_or(Lookup::Table(matcher), Lookup::Tree)
    }
}

/// A finished table. The lines that match a block are those that accept each of its states: an AND of bit sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matcher {
    pub states: usize,
    pub places: Vec<usize>,
    /// For each input and each state, a bit for each line.
    pub(super) accepted: Vec<u64>,
    pub outputs: Vec<u8>,
}

impl Matcher {
    fn accepting(&self, input: usize, state: usize) -> &[u64] {
        let words = words_for(self.outputs.len());
        &self.accepted[(input * self.states + state) * words..][..words]
    }

    pub fn next(&self, block: [u8; 9]) -> u8 {
        let sets: [&[[u64; GROUP]]; 9] = std::array::from_fn(|input| {
            let input = input.min(self.places.len() - 1);
            self.accepting(input, block[self.places[input]].into()).as_chunks().0
        });
        for group in 0..sets[0].len() {
            let lines =
                sets.iter().fold([!0; GROUP], |lines, set| std::array::from_fn(|word| lines[word] & set[group][word]));
            if lines.iter().fold(0, |any, lines| any | lines) != 0 {
                return self.output((GROUP * group..).zip(lines)).unwrap_or(block[4]);
            }
        }
        block[4]
    }

    /// The output of the first of some lines, which come as words with their numbers.
    fn output(&self, mut lines: impl Iterator<Item = (usize, u64)>) -> Option<u8> {
        let (word, lines) = lines.find(|(_, lines)| *lines != 0)?;
        Some(self.outputs[64 * word + lines.trailing_zeros() as usize])
    }

    /// The same rule as a tree, unless that would be large.
    fn as_tree(&self) -> Option<Tree> {
        let tree = Tree { states: self.states, places: self.places.clone(), entries: Vec::new() };
        let by_lines = vec![FxHashMap::default(); self.places.len()];
        let mut builder = TreeBuilder { matcher: self, tree, by_lines, by_entries: Default::default(), words: 0 };
        let branch = |centre: usize| {
            builder.by_lines.iter_mut().for_each(FxHashMap::clear);
            builder.branch(1, centre as u8, self.accepting(0, centre))
        };
        let root = (0..self.states).map(branch).collect::<Option<Vec<_>>>()?;
        builder.tree.entries.extend(root);
        Some(builder.tree)
    }
}

struct TreeBuilder<'a> {
    matcher: &'a Matcher,
    tree: Tree,
    /// For each input, the nodes of the present centre.
    by_lines: Vec<FxHashMap<Vec<u64>, u32>>,
    by_entries: FxHashMap<(usize, Vec<u32>), u32>,
    words: usize,
}

impl TreeBuilder<'_> {
    /// The node that tests `input`, for a cell in state `centre` whose earlier inputs match these lines.
    fn branch(&mut self, input: usize, centre: u8, lines: &[u64]) -> Option<u32> {
        self.words = Some(self.words + lines.len() + 8).filter(|&words| words < TREE_WORDS)?;
        if input == self.tree.places.len() {
            return Some(self.matcher.output(lines.iter().copied().enumerate()).unwrap_or(centre).into());
        }
        if let Some(&node) = self.by_lines[input].get(lines) {
            return Some(node);
        }
        let (mut entries, mut left) = (Vec::with_capacity(self.matcher.states), lines.to_vec());
        for state in 0..self.matcher.states {
            for ((left, lines), more) in left.iter_mut().zip(lines).zip(self.matcher.accepting(input, state)) {
                *left = lines & more;
            }
            entries.push(self.branch(input + 1, centre, &left)?);
        }
        let node = *self.by_entries.entry((input, entries)).or_insert_with_key(|(_, entries)| {
            self.tree.entries.extend(entries);
            self.tree.root()
        });
        self.by_lines[input].insert(lines.into(), node);
        Some(node)
    }
}
