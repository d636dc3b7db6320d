//! Values for the generations of a series that have none, where the user asks for them.

use ashlab_base::Result;

use super::long::check_rows;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filling {
    Zero,
    /// The value before the gap.
    Last,
    /// On the straight line between the values on either side.
    Linear,
}

pub(super) const FILLINGS: [(&str, Filling); 3] =
    [("zero", Filling::Zero), ("last", Filling::Last), ("linear", Filling::Linear)];

/// Fills what it can from the first row to the last, and gives the number of values that it made.
pub(super) fn fill(values: &mut Vec<(u64, f64)>, filling: Filling) -> Result<usize> {
    let (Some(&(first, _)), Some(&(last, _))) = (values.first(), values.last()) else { return Ok(0) };
    check_rows(usize::try_from(last - first).unwrap_or(usize::MAX))?;
    values.retain(|(_, value)| !value.is_nan());
    let value_at = |generation: u64| {
        let (before, after) = values.split_at(values.partition_point(|&(own, _)| own <= generation));
        match (before.last(), after.first(), filling) {
            (Some(&(own, value)), ..) if own == generation => value,
            (_, _, Filling::Zero) => 0.0,
            (Some(&(_, value)), _, Filling::Last) => value,
            (Some(&(from, low)), Some(&(to, high)), _) => {
                low + (high - low) * (generation - from) as f64 / (to - from) as f64
            }
            _ => f64::NAN,
        }
    };
    let filled: Vec<_> = (first..=last).map(|generation| (generation, value_at(generation))).collect();
    let made = filled.iter().filter(|(_, value)| !value.is_nan()).count() - values.len();
    *values = filled;
    Ok(made)
}
