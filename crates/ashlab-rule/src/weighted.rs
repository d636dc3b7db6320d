//! Rules in which a weighted count of the cells within some range decides births and survivals.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::Table;
use crate::truth_table::CENTRE;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weighted {
    pub mask: Mask,
    /// Whether the grid is one of triangles, so that every other cell sees the mask upside down.
    pub is_triangular: bool,
    /// What a cell in each state counts for, before the weight of its place.
    pub state_weights: Vec<u8>,
    pub birth: Counts,
    pub survival: Counts,
}

impl Weighted {
    /// The state weights of a rule that counts state 1 alone.
    pub(crate) fn live_state_weights(states: usize) -> Vec<u8> {
        (0..states).map(|state| (state == 1).into()).collect()
    }

    /// Whether a cell is alive next when it and all its neighbours are dead (0) or alive (1).
    pub(crate) fn is_alive_in_uniform_space(&self, state: usize) -> bool {
        let total: i64 = self.mask.weights.iter().map(|&weight| i64::from(weight)).sum();
        [&self.birth, &self.survival][state].contains(total * i64::from(self.state_weights[state]))
    }

    /// The same rule as a table, if it is one.
    pub(crate) fn as_table(&self) -> Option<Table> {
        let is_plain = self.state_weights == Self::live_state_weights(self.state_weights.len());
        (is_plain && self.mask.reach == 1 && !self.is_triangular).then(|| {
            Table::from_fn(|cells| {
                let counted = (0..9).filter(|place| cells >> (8 - place) & 1 == 1);
                let count = counted.map(|place| i64::from(self.mask.weights[place])).sum();
                if cells & CENTRE == 0 { &self.birth } else { &self.survival }.contains(count)
            })
        })
    }
}

/// A weight for each cell of a square around the centre.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask {
    pub reach: usize,
    /// In reading order.
    weights: Vec<i16>,
}

impl Mask {
    pub fn from_fn(reach: usize, weight: impl Fn(i64, i64) -> i16) -> Self {
        let offsets = || -(reach as i64)..=reach as i64;
        let weight = &weight;
        Self { reach, weights: offsets().flat_map(|dy| offsets().map(move |dx| weight(dx, dy))).collect() }
    }

    /// The weight at any offset from the centre.
    #[inline]
    pub fn at(&self, dx: i64, dy: i64) -> i64 {
        let reach = self.reach as i64;
        let is_inside = dx.abs().max(dy.abs()) <= reach;
        if is_inside { self.weights[((dy + reach) * (2 * reach + 1) + dx + reach) as usize].into() } else { 0 }
    }

    /// The lowest and the highest count, when a cell counts for up to `max_value`.
    pub fn counts(&self, max_value: u8) -> RangeInclusive<i64> {
        let total =
            |part: fn(i16, i16) -> i16| self.weights.iter().map(|&weight| i64::from(part(weight, 0))).sum::<i64>();
        total(i16::min) * i64::from(max_value)..=total(i16::max) * i64::from(max_value)
    }
}

/// A set of counts, as ranges that are in order and do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts(Vec<RangeInclusive<i64>>);

impl Counts {
    pub fn ranges(&self) -> &[RangeInclusive<i64>] {
        &self.0
    }

    #[inline]
    pub fn contains(&self, count: i64) -> bool {
        self.0.iter().any(|range| range.contains(&count))
    }
}

impl FromIterator<RangeInclusive<i64>> for Counts {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<i64>>>(ranges: I) -> Self {
        let sorted = ranges.into_iter().filter(|range| !range.is_empty()).sorted_by_key(|range| *range.start());
        let merged = sorted.coalesce(|earlier, later| {
            let touches = later.start().saturating_sub(1) <= *earlier.end();
            if touches { Ok(*earlier.start()..=*earlier.end().max(later.end())) } else { Err((earlier, later)) }
        });
        Self(merged.collect())
    }
}

impl fmt::Display for Counts {
    /// As in `2,5-7`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = |range: &RangeInclusive<i64>| match (range.start(), range.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        };
        f.write_str(&self.0.iter().map(item).join(","))
    }
}
