//! Which column sums make up a weighted count, with what weights, and where they lie. `weighted_sums` adds them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use ashlab_base::{Error, Result, with_commas};
use ashlab_rule::Mask;
use rustc_hash::FxHashMap;

/// The maximum number of entries that one count may need.
const MAX_TAPS: usize = 1 << 16;

/// Plans are forgotten when they may hold this many entries in all.
const MAX_PLANNED: usize = 1 << 20;

/// How cells are added up down a column.
#[derive(Clone, Copy)]
pub(super) enum ColumnSum {
    None,
    Sum,
    /// Even and odd rows apart, for a checkerboard.
    Alternate,
    /// The sum of sums, for weights that rise evenly.
    Double,
    /// The sum of the rows in range, for a mask whose rows are all alike.
    Window,
}

impl ColumnSum {
    /// The weight of an entry, such that the entries give the count that `mask` defines.
    fn weight(self, mask: &Mask, dx: i64, dy: i64) -> i64 {
        let own = mask.at(dx, dy);
        match self {
            Self::None => own,
            Self::Sum => own - mask.at(dx, dy + 1),
            Self::Alternate => own - mask.at(dx, dy + 2),
            Self::Double => own - 2 * mask.at(dx, dy + 1) + mask.at(dx, dy + 2),
            Self::Window => own * i64::from(dy == 0),
        }
    }
}

/// The offsets of the entries that have each weight.
#[derive(Clone, Default)]
struct Taps(BTreeMap<i64, Vec<[i64; 2]>>);

impl Taps {
    /// It stops early if there are too many.
    fn from_fn(reach: i64, weight: impl Fn(i64, i64) -> i64) -> Self {
        let offsets = (-reach - 2..=reach).flat_map(|dy| (-reach - 1..=reach).map(move |dx| [dx, dy]));
        let mut taps = Self::default();
        let weighted = offsets.map(|[dx, dy]| (weight(dx, dy), [dx, dy])).filter(|(weight, _)| *weight != 0);
        weighted.take(MAX_TAPS + 1).for_each(|(weight, offset)| taps.0.entry(weight).or_default().push(offset));
        taps
    }

    fn len(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }
}

pub(super) struct Stencil {
    pub(super) column_sum: ColumnSum,
    whole: Taps,
    /// From the count of the cell to the left, where that takes fewer.
    change: Option<Taps>,
    plans: Mutex<FxHashMap<Table, Arc<Plan>>>,
}

impl Stencil {
    pub(super) fn new(mask: &Mask) -> Result<Self> {
        let reach = mask.reach as i64;
        let with = |column_sum: ColumnSum| {
            let whole = Taps::from_fn(reach, |dx, dy| column_sum.weight(mask, dx, dy));
            (whole.len() <= MAX_TAPS).then(|| {
                let change = Taps::from_fn(reach, |dx, dy| {
                    column_sum.weight(mask, dx, dy) - column_sum.weight(mask, dx + 1, dy)
                });
                let change = (change.len() < whole.len()).then_some(change);
                Self { column_sum, change, whole, plans: Mutex::default() }
            })
        };
        let rows_are_alike = (-reach..=reach).all(|dy| (-reach..=reach).all(|dx| mask.at(dx, dy) == mask.at(dx, 0)));
        let others = [ColumnSum::None, ColumnSum::Sum, ColumnSum::Alternate, ColumnSum::Double];
        let choices = if rows_are_alike { &[ColumnSum::Window][..] } else { &others };
        choices.iter().copied().filter_map(with).min_by_key(Self::taps_per_cell).ok_or_else(|| {
            let limit = format!("its weight may change {} times down its columns", with_commas(MAX_TAPS));
            Error::limit(format!("the neighbourhood is too irregular: {limit}"))
        })
    }

    pub(super) fn taps_per_cell(&self) -> usize {
        (self.whole.len() + 7 * self.change.as_ref().unwrap_or(&self.whole).len()) / 8
    }

    /// Whether each layer's count starts from that of the layer before.
    pub(super) fn is_incremental(&self) -> bool {
        self.change.is_some()
    }

    pub(super) fn plan(&self, table: Table) -> Arc<Plan> {
        let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if plans.len() * table.layers * self.whole.len() > MAX_PLANNED && !plans.contains_key(&table) {
            plans.clear();
        }
        Arc::clone(plans.entry(table).or_insert_with(|| {
            let of_layer = |layer: usize| {
                let taps = self.change.as_ref().filter(|_| layer > 0).unwrap_or(&self.whole);
                taps.0.iter().map(|(&weight, offsets)| (weight, table.starts(layer as i64, offsets))).collect()
            };
            let starts: Vec<Vec<_>> = (0..table.layers).map(of_layer).collect();
            let last_start = starts.iter().flatten().flat_map(|(_, starts)| starts).copied().max().unwrap_or(0);
            Arc::new(Plan { starts, last_start })
        }))
    }
}

/// Where a stencil's entries lie in a table.
pub(super) struct Plan {
    /// For each layer and each weight.
    pub(super) starts: Vec<Vec<(i64, Vec<usize>)>>,
    pub(super) last_start: usize,
}

/// The shape of the layers that a workspace's cells are added up in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Table {
    pub(super) layers: usize,
    /// From one layer to the next, and from one row to the next.
    pub length: usize,
    pub(super) pitch: usize,
    /// Where the first row to count starts in a layer.
    pub(super) first_row: usize,
    /// Whether one more layer holds the total of each lane.
    pub(super) has_totals: bool,
}

impl Table {
    /// Where the entries start that are `offsets` away from the cells of layer `cell`.
    fn starts(self, cell: i64, offsets: &[[i64; 2]]) -> Vec<usize> {
        let lane = |&[dx, dy]: &[i64; 2]| {
            (self.first_row as i64 + dy * self.pitch as i64 + (cell + dx).div_euclid(self.layers as i64)) as usize
        };
        let layer = |[dx, _]: &[i64; 2]| (cell + dx).rem_euclid(self.layers as i64) as usize;
        let mut starts = Vec::new();
        for in_lane in offsets.chunk_by(|a, b| self.has_totals && lane(a) == lane(b)) {
            if in_lane.len() == self.layers {
                starts.push(self.layers * self.length + lane(&in_lane[0]));
            } else {
                starts.extend(in_lane.iter().map(|offset| layer(offset) * self.length + lane(offset)));
            }
        }
        starts
    }
}
