//! Observed series as the target of a fit. The early part is fitted, and the late part tests the forecast.

use ashlab_base::{Error, Files, Result, quoted, with_commas};
use ashlab_format::render::{Curve, Panel, Style};
use ashlab_format::{Pattern, Reading};
use ashlab_run::Settings;
use itertools::Itertools;
use num_traits::ToPrimitive;

use super::{Fit, FitReport, Score, Target};

struct Series {
    name: String,
    /// Its index among the model's series.
    number: usize,
    /// The index of each value's generation among those observed, and the value.
    values: Vec<(usize, f64)>,
}

pub(super) struct Observed {
    series: Vec<Series>,
    /// The generations at which any series has a value, counted from `start_gen`, and how many of them are fitted.
    generations: Vec<u64>,
    fitted: usize,
    start_gen: u64,
}

fn root_mean_square(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value * value, count + 1.0));
    (sum / count).sqrt()
}

/// The generation at which each series starts. Generation 0 is the earliest time of any, or the start of a dated input.
fn delays(loaded: &[ashlab_format::Series], others: &[Reading]) -> Result<Vec<u64>> {
    let input = others.iter().find(|reading| reading.time_axis.is_some_and(|time_axis| time_axis.is_calendar()));
    let since = |reading: &Reading| {
        let Some(own) = reading.time_axis else { return Ok(None) };
        let is_comparable =
            |other: &&Reading| other.time_axis.is_some_and(|time_axis| time_axis.is_calendar() == own.is_calendar());
        let first =
            input.into_iter().chain(loaded.iter().map(|series| &series.reading)).find(is_comparable).unwrap_or(reading);
        let time_axis = first.time_axis.unwrap_or(own);
        // The run cannot begin before its input does.
        let since = own.since(&time_axis).filter(|&since| since >= 0 || input.is_none() || !own.is_calendar());
        since.map(|since| Some((own.is_calendar(), since))).ok_or_else(|| {
            let times = format!("here, {own}; there, {time_axis}");
            Error::input(format!("this series does not line up with the {}: {times}", first.role))
                .help("FILE:from=DATE says where one starts, and step=week how long a generation is")
                .in_file(&reading.file)
        })
    };
    let starts = loaded.iter().map(|series| since(&series.reading)).collect::<Result<Vec<_>>>()?;
    let earliest =
        |kind: bool| starts.iter().flatten().filter(|(own, _)| *own == kind).fold(0, |min, &(_, since)| since.min(min));
    Ok(starts.iter().map(|start| start.map_or(0, |(kind, since)| (since - earliest(kind)) as u64)).collect())
}

impl Observed {
    pub(super) fn new(fit: &Fit, start: &Pattern, settings: &Settings, readings: &mut Vec<Reading>) -> Result<Self> {
        let &Fit { series: ref named, held_out, .. } = fit;
        if !(held_out > 0.0 && held_out < 1.0) {
            return Err(Error::input(format!("the share to hold out is {held_out}, and not between 0 and 1")));
        }
        let names = start.rule().series_names();
        let start_gen = start.generation().to_u64().unwrap_or(u64::MAX);
        let load = |(name, place): &(String, String)| {
            ashlab_format::Series::load(&Files::default(), place, "observed", name, settings.threads)
        };
        let loaded: Vec<_> = named.iter().map(load).collect::<Result<_>>()?;
        let delays = delays(&loaded, start.readings())?;
        let mut columns = Vec::new();
        for (((name, _), column), delay) in named.iter().zip(loaded).zip(delays) {
            let number = names.iter().position(|known| known == name).ok_or_else(|| {
                Error::input(format!("{} has no series {}", start.rule(), quoted(name)))
                    .help(format!("it has {}", names.join(", ")))
            })?;
            let offset = if column.has_generations { start_gen } else { 0 };
            let since = |&(time, value): &(u64, f64)| Some((time.saturating_add(delay).checked_sub(offset)?, value));
            let is_known = |(_, value): &&(u64, f64)| !value.is_nan();
            columns.push((number, column.values.listed().iter().filter(is_known).filter_map(since).collect_vec()));
            readings.push(column.reading);
        }
        let observed_at = columns.iter().flat_map(|(_, values)| values).map(|&(generation, _)| generation);
        let generations = observed_at.sorted_unstable().dedup().collect_vec();
        let fitted = generations.len() - (held_out * generations.len() as f64).ceil() as usize;
        let series = |((name, place), (number, values)): (&(String, String), (usize, Vec<_>))| {
            let index = |generation| generations.partition_point(|&earlier| earlier < generation);
            let values: Vec<_> = values.into_iter().map(|(generation, value)| (index(generation), value)).collect();
            if values.get(1).is_none_or(|second| second.0 >= fitted) || values[values.len() - 1].0 < fitted {
                return Err(Error::input(format!("{name} needs at least two values to fit, and a later one to test"))
                    .in_file(place));
            }
            let max = values.iter().fold(0.0, |max: f64, &(_, value)| max.max(value));
            let cells = start.grid().size().map_or(u64::MAX, |size| size.width() * size.height());
            if max > cells as f64 && (name == "population" || start.rule().state_names().contains(name)) {
                let cause = format!("{name} reaches {max}, and {} has only {} cells", start.grid(), with_commas(cells));
                let effect = "lets a cell count for many, if cases is what is observed";
                let error = Error::input(cause).suggest("grid", "gives a larger one").in_file(place);
                return Err(error.suggest_value("track", format!("cases=100*total({name})"), effect));
            }
            Ok(Series { name: name.clone(), number, values })
        };
        let series = named.iter().zip(columns).map(series).collect::<Result<_>>()?;
        Ok(Self { series, generations, fitted, start_gen })
    }

    /// The values of a series that are fitted, and the others.
    fn parts<'a>(&self, series: &'a Series) -> [&'a [(usize, f64)]; 2] {
        series.values.split_at(series.values.partition_point(|&(sample, _)| sample < self.fitted)).into()
    }

    fn residual(&self, place: usize, values: &[(usize, f64)], means: &[f64]) -> f64 {
        root_mean_square(values.iter().map(|&(sample, value)| means[sample * self.series.len() + place] - value))
    }
}

impl Target for Observed {
    fn generations(&self, is_final: bool) -> &[u64] {
        if is_final { &self.generations } else { &self.generations[..self.fitted] }
    }

    fn numbers(&self, rows: Vec<Vec<f64>>, _: &Pattern, _: bool) -> Vec<f64> {
        rows.iter().flat_map(|row| self.series.iter().map(|series| row[series.number])).collect()
    }

    /// Each series counts in proportion to its own size.
    fn error(&self, means: &[f64]) -> f64 {
        root_mean_square(self.series.iter().enumerate().map(|(place, series)| {
            let [fitted, _] = self.parts(series);
            let size = root_mean_square(fitted.iter().map(|&(_, value)| value));
            self.residual(place, fitted, means) / if size > 0.0 { size } else { 1.0 }
        }))
    }

    fn report(&self, means: &[f64]) -> FitReport {
        let time = |sample: usize| self.start_gen.saturating_add(self.generations[sample]);
        let judge = |(place, series): (usize, &Series)| {
            let [fitted, held_out] = self.parts(series);
            let (latest, level) = fitted[fitted.len() - 1];
            let measure = format!("{}, root mean square error", series.name);
            let baseline = root_mean_square(held_out.iter().map(|&(_, value)| value - level));
            let residual = |values| self.residual(place, values, means);
            let score = Score { measure, fitted: residual(fitted), held_out: residual(held_out), baseline };
            let point = |&(sample, value): &(usize, f64)| [time(sample) as f64, value];
            let dots = |values: &[(usize, f64)]| values.iter().map(point).collect_vec();
            let model = (0..self.generations.len())
                .map(|sample| [time(sample) as f64, means[sample * self.series.len() + place]]);
            let curves = vec![
                Curve::new("fitted data", Style::Dots, dots(fitted)),
                Curve::new("held-out data", Style::Dots, dots(held_out)),
                Curve::new("mean of the best model", Style::Line, model.filter(|point| point[1].is_finite())),
                Curve::new("no change", Style::Guide, dots(&[(latest, level), (self.generations.len() - 1, level)])),
            ];
            (score, Panel::of_curves("The data and the fit", ["generation", &series.name], curves))
        };
        let (scores, panels) = self.series.iter().enumerate().map(judge).unzip();
        let split = format!("generations {} to {}", time(self.fitted), time(self.generations.len() - 1));
        FitReport { scores, split, panels, ..FitReport::default() }
    }
}
