//! The memory budget, which turns an allocation that would exhaust the machine's memory into an error.

use crate::{Error, Result, byte_size, host};

/// Amounts below this are allowed without asking the host, which keeps start-up fast.
const ALWAYS_ALLOWED: u64 = 64 << 20;

const BEYOND_ANY_MACHINE: u128 = 1 << 44;

/// A number of bytes; by default, half of what the machine or its control group has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget(pub Option<u64>);

impl Budget {
    pub fn bytes(self) -> u64 {
        match self.0 {
            Some(asked) => asked.min(host().address_space().map_or(u64::MAX, |limit| limit / 3 * 2)),
            None => (host().memory() / 2).max(ALWAYS_ALLOWED),
        }
    }

    /// What is left while `held` bytes are in other use. An explicit budget covers only the cells, so is not reduced.
    pub fn beside(self, held: u64) -> Self {
        let is_kept = self.0.is_some() || held <= ALWAYS_ALLOWED;
        if is_kept { self } else { Self(Some(self.bytes().saturating_sub(held).max(ALWAYS_ALLOWED))) }
    }

    #[inline]
    pub fn allows(self, bytes: u128) -> bool {
        (self.0.is_none() && bytes <= ALWAYS_ALLOWED.into()) || bytes <= self.bytes().into()
    }

    /// Fails if `bytes` exceed the budget. `what` names the thing that needs them.
    pub fn check(self, bytes: u128, what: impl FnOnce() -> String) -> Result<()> {
        if self.allows(bytes) { Ok(()) } else { Err(self.error(bytes, &what())) }
    }

    pub fn check_pattern(self, bytes: u128) -> Result<()> {
        self.check(bytes, || "the pattern".into())
    }

    fn error(self, bytes: u128, what: &str) -> Error {
        let (need, budget) = (byte_size(bytes), byte_size(self.bytes().into()));
        // An amount just over the budget may be only where counting stopped, so it is not shown.
        let need = if bytes < 2 * u128::from(self.bytes()) { String::new() } else { format!("needs {need}, and so ") };
        let error =
            Error::limit(format!("{what} is too large: it {need}does not fit in the memory budget of {budget}"));
        if bytes < BEYOND_ANY_MACHINE { error.suggest("memory", "sets the budget") } else { error }
    }

    /// The error for a pattern that needs more than the budget, by an amount that is not known.
    pub fn exceeded(self) -> Error {
        self.error(0, "the pattern")
    }
}

/// Checks memory that is needed in addition to the budget. Fails if that is over half of the machine's.
pub fn check_extra_memory(bytes: u128, what: impl FnOnce() -> String) -> Result<()> {
    let cause = || format!("{} needs {}, which is over half of this machine's memory", what(), byte_size(bytes));
    if Budget::default().allows(bytes) { Ok(()) } else { Err(Error::limit(cause())) }
}

/// The error for an allocation that was within the budget, but failed.
pub fn out_of_memory(bytes: usize) -> Error {
    Error::limit(format!("out of memory: the system refused a further {}", byte_size(bytes as u128)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_budget_is_reduced_by_a_large_text() {
        let default = Budget::default();
        assert_eq!(default.beside(100 << 20).bytes() + (100 << 20), default.bytes());
        assert_eq!([default.beside(9).0, default.beside(u64::MAX).0], [None, Some(ALWAYS_ALLOWED)]);
        assert_eq!(Budget(Some(5)).beside(100 << 20).0, Some(5));
    }
}
