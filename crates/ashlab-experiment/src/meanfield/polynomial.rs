//! Polynomials with exact coefficients, in the shares of some states.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// All terms have the same degree, since the shares add up to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Polynomial(BTreeMap<Vec<u8>, BigRational>);

impl Polynomial {
    /// `powers` has one for each share, that of empty cells first.
    pub(super) fn add(&mut self, powers: &[u8], coefficient: BigRational) {
        let sum = self.0.remove(powers).unwrap_or_default() + coefficient;
        self.0.extend((!sum.is_zero()).then(|| (powers.into(), sum)));
    }

    /// The terms, by descending power of empty cells.
    pub(super) fn terms(&self) -> impl Iterator<Item = (&[u8], &BigRational)> {
        self.0.iter().rev().map(|(powers, coefficient)| (&powers[..], coefficient))
    }

    /// Reduces it to the lowest degree. An irrelevant neighbour only multiplies it by the sum of all shares.
    pub(super) fn reduced(self) -> Self {
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        while let Some((powers, coefficient)) = rest.0.last_key_value() {
            let (mut powers, coefficient) = (powers.clone(), coefficient.clone());
            if powers[0] == 0 {
                return self;
            }
            powers[0] -= 1;
            for share in 0..powers.len() {
                let mut raised = powers.clone();
                raised[share] += 1;
                rest.add(&raised, -&coefficient);
            }
            quotient.add(&powers, coefficient);
        }
        // A longer form is no simpler.
        let lowest = if self.0.is_empty() { return self } else { quotient.reduced() };
        if lowest.0.len() <= self.0.len() { lowest } else { self }
    }

    /// Subtracts the second of two shares, at the same degree or at degree 1. Doing so exactly avoids the cancellation
    /// that floats would suffer near 0.
    pub(super) fn excess(&self) -> Self {
        let mut excess = self.clone();
        let degree = self.0.keys().next().map_or(1, |powers| powers[0] + powers[1]);
        if degree == 0 {
            let linear = |constant: &BigRational| [[1, 0], [0, 1]].map(|powers| (powers.into(), constant.clone()));
            excess = Self(self.0.values().flat_map(linear).collect());
        }
        let degree = degree.max(1);
        for power in 1..=degree {
            let binomial = num_integer::binomial(u32::from(degree - 1), u32::from(power - 1));
            excess.add(&[degree - power, power], -BigRational::from(BigInt::from(binomial)));
        }
        excess
    }

    /// A floating-point version, which is quick to evaluate.
    pub(super) fn in_floats(&self) -> impl Fn(&[f64]) -> f64 + use<> {
        let float = |coefficient: &BigRational| coefficient.to_f64().unwrap_or_default();
        let terms: Vec<_> = self.terms().map(|(powers, coefficient)| (powers.to_vec(), float(coefficient))).collect();
        move |shares| {
            let product = |powers: &[u8]| -> f64 {
                let factors = shares.iter().zip(powers);
                factors.flat_map(|(&share, &power)| std::iter::repeat_n(share, power.into())).product()
            };
            terms.iter().map(|(powers, coefficient)| coefficient * product(powers)).sum::<f64>() + 0.0
        }
    }

    /// As in `21 p^3 q^6 + (105/2) p^5 q^4`. The first name is that of empty cells, and is written last.
    pub(super) fn written(&self, names: &[String]) -> String {
        let term = |(powers, coefficient): (&[u8], &BigRational)| {
            let factors = (1..names.len()).chain([0]).filter(|&share| powers[share] > 0);
            let factor = |share: usize| match powers[share] {
                1 => names[share].clone(),
                power => format!("{}^{power}", names[share]),
            };
            let mut words: Vec<_> = factors.map(factor).collect();
            match coefficient.abs() {
                size if size.is_one() && !words.is_empty() => {}
                size => words.insert(0, if size.is_integer() { size.to_string() } else { format!("({size})") }),
            }
            format!("{} {}", if coefficient.is_negative() { "-" } else { "+" }, words.join(" "))
        };
        let all = self.terms().map(term).collect::<Vec<_>>().join(" ");
        if all.is_empty() { "0".into() } else { all.trim_start_matches("+ ").into() }
    }
}
