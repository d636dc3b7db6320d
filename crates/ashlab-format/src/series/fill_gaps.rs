//! Filling in the generations of a series that have no value, if the user asks for that.

use ashlab_base::Result;

use super::long_table::check_rows;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filling {
    Zero,
    /// The value before the gap.
    Last,
    /// On the straight line between the values on either side.
    Linear,
}

/// Fills the gaps between the first row and the last, and returns the number of values added.
pub(super) fn fill(values: &mut Vec<(u64, f64)>, filling: Filling) -> Result<usize> {
    let (Some(&(first, _)), Some(&(last, _))) = (values.first(), values.last()) else { return Ok(0) };
    check_rows(usize::try_from(last - first).unwrap_or(usize::MAX))?;
    values.retain(|(_, value)| !value.is_nan());
    let value_at = |generation: u64| {
        let (before, after) = values.split_at(values.partition_point(|&(known, _)| known <= generation));
        match (before.last(), after.first(), filling) {
            (Some(&(known, value)), ..) if known == generation => value,
            (_, _, Filling::Zero) => 0.0,
            (Some(&(_, value)), _, Filling::Last) => value,
            (Some(&(x0, y0)), Some(&(x1, y1)), _) => y0 + (y1 - y0) * (generation - x0) as f64 / (x1 - x0) as f64,
            _ => f64::NAN,
        }
    };
    let filled: Vec<_> = (first..=last).map(|generation| (generation, value_at(generation))).collect();
    let added = filled.iter().filter(|(_, value)| !value.is_nan()).count() - values.len();
    *values = filled;
    Ok(added)
}
