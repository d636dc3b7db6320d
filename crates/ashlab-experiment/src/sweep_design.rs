//! Fills in what a sweep varies: all combinations of some values, the rows of a table, or points that fill a space.

use ashlab_base::{Error, Result, ensure, with_commas};
use ashlab_format::read_points;
use ashlab_run::{Settings, Setup};
use itertools::Itertools;

use crate::prior::{Varied, sobol_point};
use crate::sweep::Sweep;
use crate::sweep_summary::Summary;
use crate::varied_values::{MAX_POINTS, OWN_NAMES, Variation};

/// The most that `sobol_point` gives.
pub(crate) const MAX_SAMPLES: u64 = 1 << 16;

pub(crate) fn check_samples(samples: u64, min: u64) -> Result<()> {
    let cause = format!("there may be {min} to {} samples", with_commas(MAX_SAMPLES));
    if (min..=MAX_SAMPLES).contains(&samples) { Ok(()) } else { Err(Error::limit(cause).in_option("samples")) }
}

fn paired(columns: Vec<(String, Vec<String>)>) -> impl Iterator<Item = Variation> {
    columns.into_iter().enumerate().map(|(number, (name, values))| Variation { name, values, is_paired: number > 0 })
}

#[doc(hidden)]
impl Sweep {
    /// Checks the extreme values of each prior, and returns a summary of no runs.
    pub(crate) fn check_values(setup: &Setup, varied: &[Varied], settings: &Settings) -> Result<Summary> {
        let mut columns = varied.iter().map(|own| (own.name.clone(), own.extremes())).collect_vec();
        let rows = columns.iter().map(|(_, values)| values.len()).max().unwrap_or(0);
        columns.iter_mut().for_each(|(_, values)| values.resize(rows, values[0].clone()));
        Self { setup: setup.clone(), varied: paired(columns).collect(), ..Self::default() }.check(settings)
    }

    /// Sets what is varied, once the setup is known. The rows of `points` are combined with all listed values. So are
    /// `samples` points of a Sobol sequence, which fill the ranges among `varied`.
    pub fn vary(&mut self, varied: &[String], points: Option<&str>, samples: Option<u64>, seed: u64) -> Result<()> {
        let (mut ranges, mut listed) = (Vec::new(), Vec::new());
        for text in varied {
            match (text.parse::<Variation>(), Varied::read(text, &self.setup)) {
                (_, Ok(range)) if samples.is_some() && range.prior.listed().is_none() => ranges.push(range),
                (_, Ok(range)) if range.prior.listed().is_none() => {
                    let error = Error::input(format!("{} has a range, but no step", range.name)).in_option("vary");
                    let error = error.help("write NAME=FROM:TO:STEP, or a list such as density=0.2,0.5");
                    return Err(error.suggest_value("samples", 100, "picks points in the ranges"));
                }
                (_, Err(error)) if samples.is_some() => return Err(error),
                (variation, _) => listed.push(variation.map_err(|error| error.in_option("vary"))?),
            }
        }
        self.varied.clear();
        if let Some(source) = points {
            let parameters = self.setup.options.rule.iter().flat_map(|rule| rule.parameters());
            let known = parameters.map(|parameter| &*parameter.name).chain(OWN_NAMES);
            let known = known.unique().collect_vec();
            let (columns, reading) = read_points(&self.setup.options.files, source, &known, MAX_POINTS)?;
            self.varied.extend(paired(columns));
            self.readings = vec![reading];
        }
        if let Some(samples) = samples {
            check_samples(samples, 1)?;
            ensure!(
                !ranges.is_empty(),
                Error::input("samples need a range to fill").suggest_value("vary", "NAME=FROM:TO", "gives one")
            );
            let design: Vec<_> = (0..samples).map(|index| sobol_point(index, ranges.len(), seed)).try_collect()?;
            let column = |(axis, range): (usize, &Varied)| {
                (range.name.clone(), design.iter().map(|point| range.prior.text_at(point[axis])).collect())
            };
            self.varied.extend(paired(ranges.iter().enumerate().map(column).collect()));
        }
        self.varied.extend(listed);
        Ok(())
    }
}
