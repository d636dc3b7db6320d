//! A run's series, thinned as it grows.

use serde::Serialize;

const MAX_POINTS: usize = 500;

/// Each point is a generation and then the value of each series. NaN is sent as null.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Plot(#[cfg_attr(feature = "typescript", ts(as = "Vec<Vec<Option<f64>>>"))] Vec<Vec<f64>>);

impl Plot {
    /// A point is not needed if it is much closer to the last one than the others are to each other.
    pub(super) fn needs(&self, generation: f64) -> bool {
        let (Some(first), Some(last)) = (self.0.first(), self.0.last()) else { return true };
        generation > last[0] && generation - last[0] >= (generation - first[0]) / MAX_POINTS as f64
    }

    pub(super) fn add(&mut self, generation: f64, values: &[f64]) {
        self.0.push([&[generation], values].concat());
        if self.0.len() > MAX_POINTS {
            let mut dense = std::mem::take(&mut self.0).into_iter();
            let gap = 2.0 * (generation - dense.as_slice()[0][0]) / MAX_POINTS as f64;
            while let Some(point) = dense.find(|point| self.0.last().is_none_or(|last| point[0] - last[0] >= gap)) {
                self.0.push(point);
            }
        }
    }

    pub(super) fn before(&self, generation: f64) -> Self {
        Self(self.0.iter().take_while(|point| point[0] < generation).cloned().collect())
    }
}

#[cfg(test)]
#[test]
fn a_long_run_keeps_few_points_from_end_to_end() {
    let mut plot = Plot::default();
    for generation in (0..100_000).map(f64::from) {
        if plot.needs(generation) {
            plot.add(generation, &[1.0]);
        }
    }
    assert!((MAX_POINTS / 4..=MAX_POINTS).contains(&plot.0.len()));
    assert!(plot.0[0][0] == 0.0 && plot.0[plot.0.len() - 1][0] > 99_000.0);
}
