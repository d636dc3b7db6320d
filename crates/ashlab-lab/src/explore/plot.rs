//! The measured values of a run's series. Thinning keeps the extremes, so a peak that was measured stays.

use std::collections::BTreeMap;

use ashlab_run::Universe;
use serde::Serialize;

/// Thinning keeps the least and the greatest value in each of this many equal parts of the run.
pub(super) const PARTS: u32 = 256;
const MAX_POINTS: usize = 4 * PARTS as usize;

/// The generations since the start, and a value.
type Point = [f64; 2];

/// For the population and each series that the rule plots, its points in order.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Curves(BTreeMap<String, Vec<[f64; 2]>>);

#[derive(Default)]
pub(super) struct Plot {
    pub(super) curves: Curves,
    /// How many generations from the start have all been measured.
    pub(super) complete: u64,
    /// Whether the page has these curves.
    pub(super) is_sent: bool,
}

impl Plot {
    /// `values` are those of [`Universe::series`].
    pub(super) fn add(&mut self, elapsed: f64, universe: &Universe, values: &[f64]) {
        if elapsed < self.complete as f64 {
            return;
        }
        let (names, plotted) = (universe.rule().series_names(), universe.rule().panels().concat());
        for (index, (name, &value)) in names.into_iter().zip(values).enumerate() {
            if value.is_finite() && (index == 0 || plotted.contains(&name)) {
                self.add_point(name, [elapsed, value]);
            }
        }
        self.complete += u64::from(elapsed == self.complete as f64);
    }

    fn add_point(&mut self, name: String, point: Point) {
        let points = self.curves.0.entry(name).or_default();
        if let Err(index) = points.binary_search_by(|known| known[0].total_cmp(&point[0])) {
            points.insert(index, point);
            self.is_sent = false;
        }
        if points.len() > MAX_POINTS {
            *points = thinned(points);
        }
    }

    /// Forgets all from `elapsed` on.
    pub(super) fn truncate(&mut self, elapsed: f64) {
        let old_length = self.population().last().map_or(0.0, |last| last[0]);
        self.curves.0.values_mut().for_each(|points| points.retain(|point| point[0] < elapsed));
        // What is left was thinned for a longer run, and may lack detail that would now show.
        let lacks_detail = elapsed < old_length / 2.0 && (self.population().len() as f64) < elapsed;
        self.complete = if lacks_detail { 0 } else { self.complete.min(elapsed as u64) };
        self.is_sent = false;
    }

    fn population(&self) -> &[Point] {
        self.curves.0.get("population").map_or(&[], Vec::as_slice)
    }

    /// Where the first stretch begins that is too long to be drawn as a line, in a run of this length.
    pub(super) fn first_gap(&self, length: f64) -> Option<f64> {
        let max_gap = (2.0 * length / f64::from(PARTS)).max(1.0);
        let measured = || self.population().iter().map(|point| point[0]);
        let mut stretches = [0.0].into_iter().chain(measured()).zip(measured().chain([length]));
        stretches.find(|(from, to)| to - from > max_gap).map(|(from, _)| from)
    }
}

fn thinned(points: &[Point]) -> Vec<Point> {
    let (first, last) = (points[0], points[points.len() - 1]);
    let part = |point: &Point| (point[0] / last[0] * f64::from(PARTS)) as u32;
    let by_value = |a: &&Point, b: &&Point| a[1].total_cmp(&b[1]);
    let parts = points.chunk_by(|a, b| part(a) == part(b));
    let extremes = parts.flat_map(|part| [part.iter().min_by(by_value), part.iter().max_by(by_value)]);
    let mut kept: Vec<_> = extremes.flatten().copied().chain([first, last]).collect();
    kept.sort_by(|a, b| a[0].total_cmp(&b[0]));
    kept.dedup();
    kept
}

#[cfg(test)]
#[test]
fn a_long_run_keeps_few_points_from_end_to_end_and_its_peak() {
    let mut plot = Plot::default();
    for generation in (0..100_000).map(f64::from) {
        plot.add_point("population".into(), [generation, if generation == 821.0 { 319.0 } else { 1.0 }]);
    }
    assert!(plot.population().len() <= MAX_POINTS && plot.population().contains(&[821.0, 319.0]));
    assert_eq!((plot.first_gap(99_999.0), plot.first_gap(200_000.0)), (None, Some(99_999.0)));
}
