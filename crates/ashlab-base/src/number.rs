//! Parses and formats counts and sizes, and has a few numeric helpers that must be the same everywhere.

use num_bigint::BigUint;
use num_integer::Integer;

use crate::{Error, Result, ensure, quoted};

/// Counts and coordinates are below two to this power.
pub const MAX_BITS: u64 = 4096;

/// Reads a count typed as `1000`, `1,000`, `1_000`, `1e12`, `2.5e6` or `2^40`.
pub fn parse_count(text: &str) -> Result<BigUint> {
    let text = text.trim();
    let malformed = || {
        Error::input(format!("{} is not a whole number of zero or more", quoted(text)))
            .help("write it as 1000, 1,000, 1_000, 1e12 or 2^40")
    };
    let too_large = || Error::limit(format!("{} is too large: counts must be below 2^{MAX_BITS}", quoted(text)));
    ensure!(text.len() as u64 <= MAX_BITS, too_large());
    let power = |base: BigUint, exponent: &str| {
        let exponent = digits(exponent.strip_prefix('+').unwrap_or(exponent)).ok_or_else(malformed)?;
        let fits = |exponent: &u32| base.bits().saturating_sub(1) * u64::from(*exponent) <= MAX_BITS;
        u32::try_from(exponent).ok().filter(fits).map(|exponent| base.pow(exponent)).ok_or_else(too_large)
    };
    let count = if let Some((base, exponent)) = text.split_once('^') {
        power(digits(base).ok_or_else(malformed)?, exponent)?
    } else if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let scaled = digits(&format!("{whole}{fraction}")).ok_or_else(malformed)? * power(10u8.into(), exponent)?;
        let places = fraction.bytes().filter(u8::is_ascii_digit).count() as u32;
        let (count, rest) = scaled.div_rem(&BigUint::from(10u8).pow(places));
        Some(count).filter(|_| rest == BigUint::ZERO).ok_or_else(malformed)?
    } else {
        digits(text).ok_or_else(malformed)?
    };
    if count.bits() > MAX_BITS { Err(too_large()) } else { Ok(count) }
}

/// Commas must mark thousands, so that `1,5` is never taken for 15.
fn digits(text: &str) -> Option<BigUint> {
    let grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let plain = text.replace([',', '_'], "");
    let valid = grouped && text.starts_with(|c: char| c.is_ascii_digit()) && plain.bytes().all(|b| b.is_ascii_digit());
    plain.parse().ok().filter(|_| valid)
}

/// Reads an amount of memory typed as `512M`, `2G`, `1.5 GiB` or plain bytes. Each unit is 1024 of the one before.
pub fn parse_bytes(text: &str) -> Result<u64> {
    let lower = text.trim().to_ascii_lowercase();
    let (amount, unit) = lower.split_at(lower.find(|c: char| c.is_alphabetic()).unwrap_or(lower.len()));
    let prefix = unit.strip_suffix("ib").filter(|prefix| !prefix.is_empty()).or(unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    let bytes = power.and_then(|power| Some(amount.trim().parse::<f64>().ok()? * (1u64 << (10 * power)) as f64));
    bytes.filter(|bytes| *bytes >= 1.0).map(|bytes| bytes as u64).ok_or_else(|| {
        Error::input(format!("{} is not an amount of memory", quoted(text))).help("write it as 512M or 2G")
    })
}

pub fn with_commas(integer: impl ToString) -> String {
    let plain = integer.to_string();
    let mut grouped = String::new();
    for (i, c) in plain.chars().enumerate() {
        if (plain.len() - i).is_multiple_of(3) && grouped.ends_with(|c: char| c.is_ascii_digit()) {
            grouped.push(',');
        }
        grouped.push(c);
    }
    grouped
}

/// A number of bytes to two or three figures, as `1.5 GiB`.
pub fn byte_size(bytes: u128) -> String {
    let units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let unit = (bytes.max(1).ilog2() as usize / 10).min(units.len() - 1);
    let amount = bytes as f64 / (1u64 << (10 * unit)) as f64;
    let decimals = usize::from(amount < 10.0 && amount.fract() != 0.0);
    format!("{amount:.decimals$} {}", units[unit])
}

/// Sums in eight lanes, which is fast and gives the same result on every CPU.
#[inline]
pub fn float_sum(values: &[f32]) -> f64 {
    let (mut lanes, (eights, rest)) = ([0.0; 8], values.as_chunks::<8>());
    eights.iter().for_each(|eight| (0..8).for_each(|lane| lanes[lane] += f64::from(eight[lane])));
    lanes.into_iter().chain(rest.iter().map(|&value| value.into())).fold(0.0, |sum, value| sum + value)
}

/// The number that a float prints as, without the digits that widening it would add.
pub fn widened(number: f32) -> f64 {
    if number.fract() == 0.0 { number.into() } else { number.to_string().parse().unwrap_or(f64::NAN) }
}

/// Wilson's 95% interval for a probability, from the `share` of so many trials that succeeded.
pub fn wilson_limits(share: f64, trials: f64) -> [f64; 2] {
    /// 95% of a normal distribution lies within so many deviations.
    const DEVIATIONS: f64 = 1.959_963_984_540_054;
    let correction = DEVIATIONS * DEVIATIONS / trials;
    let middle = share + correction / 2.0;
    let half_width = (correction * (share * (1.0 - share) + correction / 4.0)).sqrt();
    let [low, high] = [middle - half_width, middle + half_width].map(|end| end / (1.0 + correction));
    [if share == 0.0 { 0.0 } else { low }, if share == 1.0 { 1.0 } else { high }]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_of_a_count_is_parsed() {
        for (text, count) in [("0", 0u64), ("1,000", 1000), ("1_000", 1000), ("1E+3", 1000), ("2.5e6", 2_500_000)] {
            assert_eq!(parse_count(text).unwrap(), count.into(), "{text}");
        }
        assert_eq!(parse_count("2^100").unwrap(), BigUint::from(1u128 << 100));
    }

    #[test]
    fn ambiguous_and_oversized_counts_are_rejected() {
        for text in ["", "-1", "1,5", "1.5", "1.25e1", "ten", "1e", "1e-3", "2^4096", "9^999999999", "1e99999999999"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_rounded() {
        assert_eq!([0, 1536, 512 << 20].map(byte_size), ["0 bytes", "1.5 KiB", "512 MiB"]);
    }
}
