//! What a sweep varies.

use std::str::FromStr;

use ashlab_base::{Error, Result, quoted, with_commas};
use ashlab_rule::decimal;
use num_traits::{Signed, ToPrimitive};

/// The most combinations of values in a sweep.
pub(crate) const MAX_POINTS: u64 = 100_000;

/// A name and its values, from `NAME=FROM:TO:STEP`, which includes TO, or from a list such as `NAME=0.2,0.5`. Semicolons
/// separate values that have commas of their own.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_experiment::*}; }
/// let variation: ashlab_core::Variation = "density=0.1:0.3:0.1".parse()?;
/// assert_eq!(variation.values, ["0.1", "0.2", "0.3"]);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variation {
    /// `density`, `size`, `rule`, `grid`, `update`, `alpha`, or a parameter of the model.
    pub name: String,
    /// Each as its option takes it.
    pub values: Vec<String>,
}

impl Variation {
    /// Whether the values are numbers, and not so uneven that a linear scale would crowd half of them together.
    pub(crate) fn suits_a_scale(&self) -> bool {
        self.numbers().is_some_and(|mut numbers| {
            numbers.sort_unstable_by(f64::total_cmp);
            let [least, middle, most] = [0, numbers.len() / 2, numbers.len() - 1].map(|place| numbers[place]);
            30.0 * (middle - least) >= most - least
        })
    }

    /// The values, if all are numbers.
    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(|value| value.parse().ok().filter(|number: &f64| number.is_finite())).collect()
    }
}

impl FromStr for Variation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = |cause: &str| {
            Error::input(format!("{} {cause}", quoted(text)))
                .help("write NAME=FROM:TO:STEP, or a list such as density=0.2,0.5")
        };
        let (name, rest) = text.split_once('=').ok_or_else(|| malformed("is not NAME=VALUES"))?;
        if name.trim().is_empty() {
            return Err(malformed("has no name"));
        }
        let numbers: Option<Vec<f64>> =
            rest.split(':').map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite())).collect();
        let values: Vec<String> = match numbers.as_deref() {
            // Exact fractions keep 0.1 + 0.2 from becoming 0.30000000000000004.
            Some(&[from, to, step]) if step != 0.0 && (to - from) * step >= 0.0 => {
                let [from, to, step] = [from, to, step].map(decimal);
                let steps = ((to - &from) / &step).abs().floor().to_u64().filter(|&steps| steps < MAX_POINTS);
                let steps = steps.ok_or_else(|| {
                    Error::limit(format!("a name may have {} values at most", with_commas(MAX_POINTS)))
                })?;
                (0..=steps)
                    .map(|count| (&from + &step * decimal(count)).to_f64().unwrap_or_default().to_string())
                    .collect()
            }
            Some([_, _, _]) => return Err(malformed("has a step that does not lead from FROM to TO")),
            Some([_, _, ..]) => return Err(malformed("is no range of three numbers")),
            _ => rest
                .trim_end_matches(';')
                .split(if rest.contains(';') { ';' } else { ',' })
                .map(|value| value.trim().into())
                .collect(),
        };
        let mut sorted: Vec<_> = values.iter().collect();
        sorted.sort_unstable();
        if values.iter().any(|value| value.is_empty() || value.contains(char::is_control)) {
            Err(malformed("has an empty value, or one of several lines"))
        } else if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            Err(malformed("has a value twice"))
        } else {
            Ok(Self { name: name.trim().into(), values })
        }
    }
}
