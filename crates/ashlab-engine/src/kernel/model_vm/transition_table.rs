//! Transitions as a table, for orders that take one cell at a time.
//!
//! Many models depend only on a cell's state, counts of its neighbours, and a chance or two. A visit is then a sum, a
//! lookup and two comparisons. It has no branch to mispredict, so the CPU works on several visits at once.

use ashlab_base::{KEYED_CELLS, Purpose};
use ashlab_rule::{Expr, StateRange, Transition, UpdateOrder, is_in};
use fearless_simd::dispatch;

use super::grid_layout::Space;
use super::index_or_push;
use super::scalar_eval::simplified;
use super::vector_eval::Inputs;

const MAX_ENTRIES: usize = 4096;

/// Each costs a byte for each cell.
pub(crate) const MAX_TABLE_STREAMS: usize = 6;

/// The outcome for a cell with a given state and counts.
#[derive(Clone, Copy)]
struct Entry {
    /// For each of two chances, its place among the streams, and the first eight digits of its probability.
    slots: [u8; 2],
    limits: [u16; 2],
    /// Bit n of the index says whether draw n was true.
    next: [u8; 4],
    is_known: bool,
}

impl Entry {
    /// No byte reaches these limits.
    const UNKNOWN: Self = Self { slots: [0; 2], limits: [256; 2], next: [0; 4], is_known: false };
}

pub(super) struct TransitionTable {
    table: Vec<Entry>,
    /// What a neighbour in each state adds to the cell's state, to make an index with a digit for each count.
    shares: Box<[u16; 256]>,
    streams: Vec<u32>,
}

/// The first eight digits of each draw of a generation, stream after stream.
pub(super) struct Digits {
    bytes: Vec<u8>,
    each: usize,
}

fn gather<T: PartialEq>(expr: &Expr, pick: &impl Fn(&Expr) -> Option<T>, found: &mut Vec<T>) {
    let new = pick(expr).filter(|picked| !found.contains(picked));
    found.extend(new);
    expr.parts().iter().for_each(|part| gather(part, pick, found));
}

impl TransitionTable {
    /// None if the table would be large, or would not cover most cases.
    pub(super) fn new(space: &Space, states: usize, transitions: &[Transition]) -> Option<Self> {
        let (base, mut counted) = (usize::from(space.highest_count?) + 1, Vec::<StateRange>::new());
        for transition in transitions {
            gather(&transition.condition, &Expr::as_count, &mut counted);
        }
        let size = counted.iter().try_fold(states, |size, _| Some(size * base).filter(|&size| size <= MAX_ENTRIES))?;
        let unit = |digit: usize| states * base.pow(digit as u32);
        let share = |state: usize| {
            let digits = (0..counted.len()).filter(|&digit| is_in(state as u8, counted[digit]));
            digits.map(unit).sum::<usize>() as u16
        };
        let mut lookup = Self { table: Vec::new(), shares: Box::new(std::array::from_fn(share)), streams: Vec::new() };
        let in_state = |state: usize| -> Vec<_> {
            let simple =
                |Transition { condition, to }: &Transition| (simplified(condition, Some(state as u8), space), *to);
            transitions.iter().map(simple).filter(|(condition, _)| condition.constant() != Some(0.0)).collect()
        };
        let by_state: Vec<_> = (0..states).map(in_state).collect();
        for index in 0..size {
            let count = |expr: &Expr| {
                let digit = counted.iter().position(|states| *expr == Expr::Count(*states))?;
                Some(Expr::number((index / unit(digit) % base) as f64))
            };
            let open = by_state[index % states].iter().map(|(condition, to)| (condition.substitute(&count), *to));
            let entry = lookup.entry((index % states) as u8, &open.collect::<Vec<_>>());
            lookup.table.push(entry.unwrap_or(Entry::UNKNOWN));
        }
        let known = lookup.table.iter().filter(|entry| entry.is_known).count();
        (2 * known > size && lookup.streams.len() <= MAX_TABLE_STREAMS).then_some(lookup)
    }

    fn entry(&mut self, state: u8, transitions: &[(Expr, u8)]) -> Option<Entry> {
        let (mut entry, mut chances) = (Entry { is_known: true, ..Entry::UNKNOWN }, Vec::new());
        transitions.iter().for_each(|(condition, _)| gather(condition, &Expr::as_chance, &mut chances));
        if chances.len() > 2 {
            return None;
        }
        for (outcome, next) in entry.next.iter_mut().enumerate() {
            let drawn = |expr: &Expr| {
                let number = chances.iter().position(|&chance| Some(chance) == expr.as_chance())?;
                Some(Expr::Truth(outcome >> number & 1 == 1))
            };
            *next = state;
            for (condition, to) in transitions {
                if condition.substitute(&drawn).constant()? != 0.0 {
                    *next = *to;
                    break;
                }
            }
        }
        for (number, (stream, probability)) in chances.into_iter().enumerate() {
            let slot = index_or_push(&mut self.streams, stream);
            (entry.slots[number], entry.limits[number]) = (slot as u8, (probability * 256.0) as u16);
        }
        Some(entry)
    }

    /// The draws are numbered by the visit in the order `poisson`, and otherwise by the cell.
    pub(super) fn digits(&self, inputs: Inputs<'_>, order: UpdateOrder) -> Digits {
        let (cells, is_by_visit) = (inputs.space.cells(), order == UpdateOrder::Poisson);
        let (width, each) = if is_by_visit { (cells + 1, cells + 1) } else { (inputs.space.width(), cells) };
        let (mut bytes, mut words) = (Vec::with_capacity(each * self.streams.len().max(1)), [0u32; KEYED_CELLS / 4]);
        for draws in self.streams.iter().map(|&stream| inputs.draws(Purpose::of_model(stream))) {
            for (row, first) in
                (0..each / width).flat_map(|row| (0..width).step_by(KEYED_CELLS).map(move |first| (row, first)))
            {
                let keys = draws.keys(first / KEYED_CELLS, row, is_by_visit.into());
                let length = KEYED_CELLS.min(width - first);
                let words = &mut words[..length.div_ceil(4)];
                dispatch!(inputs.kernel.level, _ => for (four, word) in words.iter_mut().enumerate() {
                    *word = keys.first_bytes(four as u32).to_le();
                });
                bytes.extend_from_slice(&bytemuck::cast_slice(words)[..length]);
            }
        }
        bytes.resize(bytes.len().max(each), 0);
        Digits { bytes, each }
    }

    /// What a neighbour adds to the index of [`TransitionTable::next`].
    #[inline(always)]
    pub(super) fn share(&self, state: u8) -> usize {
        self.shares[usize::from(state)].into()
    }

    /// The next state, unless the table lacks it or eight digits of the `draw` do not decide it.
    #[inline(always)]
    pub(super) fn next(&self, index: usize, digits: &Digits, draw: usize) -> Option<u8> {
        let entry = &self.table[index];
        let [first, second] = entry.slots.map(|slot| u16::from(digits.bytes[usize::from(slot) * digits.each + draw]));
        let outcome = usize::from(first < entry.limits[0]) | usize::from(second < entry.limits[1]) << 1;
        (entry.is_known && first != entry.limits[0] && second != entry.limits[1]).then_some(entry.next[outcome])
    }
}
