//! Ranges of isotropic rules: all that have the transitions of a least rule, and none beyond those of a greatest.

use ashlab_base::{Error, Purpose, Result, Sequence, ensure};
use itertools::Itertools;

use super::birth_survival::Births;
use super::isotropic::Neighbourhood;
use crate::truth_table::CENTRE;
use crate::{Definition, Rule, Table};

/// The number of each block's transition, where a transition is a birth or a survival with some count and letter.
fn transitions(neighbourhood: &Neighbourhood, has_letters: bool) -> [usize; 512] {
    let (letters, mut known) = (neighbourhood.letter_of_each(), Vec::new());
    std::array::from_fn(|cells| {
        let around = cells as u16 & neighbourhood.cells;
        let key = (cells as u16 & CENTRE, around.count_ones(), letters[usize::from(around)].filter(|_| has_letters));
        known.iter().position(|other| *other == key).unwrap_or_else(|| {
            known.push(key);
            known.len() - 1
        })
    })
}

impl Births {
    /// Whether the table treats all blocks of each transition alike.
    fn has_only(&self, transitions: &[usize; 512]) -> bool {
        let outcomes = (0..512).map(|cells| (transitions[usize::from(cells)], self.table.get(cells)));
        outcomes.unique().map(|(transition, _)| transition).all_unique()
    }
}

#[doc(hidden)]
impl Rule {
    fn as_lists(&self) -> Option<Births> {
        let Definition::Births(table) = self.definition() else { return None };
        let written = Births::parse(&self.to_string()).ok().flatten().filter(Births::has_lists);
        written.or(Some(Births::of(*table, self.states()))).filter(Births::has_lists)
    }

    /// Whether [`range`](Self::range) with letters has a result.
    pub fn has_range(&self) -> bool {
        self.as_lists().is_some() && (self.states() == 2 || self.backgrounds() == [0])
    }

    /// The least and the greatest rule that agree with this one on the `used` blocks. Without letters, they are
    /// outer-totalistic, and there are none unless this one is.
    pub fn range(&self, used: &Table, has_letters: bool) -> Option<[Self; 2]> {
        let births = self.as_lists()?;
        let (transitions, mut is_used) = (transitions(births.neighbourhood, has_letters), [false; 512]);
        (0..512).for_each(|cells| is_used[transitions[usize::from(cells)]] |= used.get(cells));
        let bound = |if_unused: bool| {
            let lives =
                |cells: u16| if is_used[transitions[usize::from(cells)]] { births.table.get(cells) } else { if_unused };
            births.with_table(Table::from_fn(lives)).rule()
        };
        births.has_only(&transitions).then(|| [bound(false), bound(true)])
    }

    /// All rules from this one to `greatest` or, if there are more than `most`, that many at random. They have letters
    /// only if one of the two has. It also returns the number of transitions that vary.
    pub fn rules_up_to(&self, greatest: &Self, most: usize, seed: u64) -> Result<(Vec<Self>, usize)> {
        let lists = |rule: &Self| {
            rule.as_lists()
                .ok_or_else(|| Error::unsupported(format!("{rule} is no B/S, isotropic or Generations rule")))
        };
        let (low, high) = (lists(self)?, lists(greatest)?);
        let kind = |births: &Births| (births.states, births.neighbourhood.cells);
        ensure!(kind(&low) == kind(&high), "{self} and {greatest} differ in their states or their neighbours");
        ensure!(low.table & !high.table == Table::NONE, "{greatest} lacks a birth or a survival that {self} has");
        let counts = transitions(low.neighbourhood, false);
        let transitions = transitions(low.neighbourhood, !low.has_only(&counts) || !high.has_only(&counts));
        let varying = (0..512).filter(|&cells| low.table.get(cells) != high.table.get(cells));
        let varying = varying.map(|cells| transitions[usize::from(cells)]).sorted().dedup().collect_vec();
        let rule = |choice: u128| {
            let is_chosen = |cells: u16| {
                varying.binary_search(&transitions[usize::from(cells)]).is_ok_and(|bit| choice >> bit & 1 == 1)
            };
            low.with_table(Table::from_fn(|cells| low.table.get(cells) || is_chosen(cells))).rule()
        };
        let total = 1u128 << varying.len();
        if total <= most as u128 {
            return Ok(((0..total).map(rule).collect(), varying.len()));
        }
        let mut draws = Sequence::new(seed, Purpose::CENSUS, u64::MAX);
        let choices = std::iter::repeat_with(|| {
            let mut parts = [0; 8];
            draws.fill_below(1 << 16, &mut parts);
            parts.into_iter().fold(0, |choice, part| choice << 16 | part as u128) % total
        });
        Ok((choices.unique().take(most).map(rule).collect(), varying.len()))
    }
}
