//! The time control of a game: a bank of time that is topped up after each move.

use std::time::Duration;

/// The time that a bot leaves in its bank, in case the machine is slow.
const RESERVE: Duration = Duration::from_secs(1);

/// The rest of the bank is spread over about this many moves.
const MOVES_TO_SPEND_IN: u32 = 25;

/// A bot's time control.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Clock {
    /// The time added to its bank after each move.
    pub per_move: Duration,
    /// The initial and maximum time in the bank.
    pub bank: Duration,
}

impl Default for Clock {
    fn default() -> Self {
        Self { per_move: Duration::from_millis(100), bank: Duration::from_secs(10) }
    }
}

impl Clock {
    /// What a built-in bot spends on a move while it has this much in its bank.
    pub(crate) fn time_to_spend(&self, bank: Duration) -> Duration {
        self.per_move + bank.saturating_sub(RESERVE) / MOVES_TO_SPEND_IN
    }

    /// What is in a bank after a move.
    #[doc(hidden)]
    pub fn bank_after(&self, bank: Duration, used: Duration) -> Duration {
        (bank.saturating_sub(used) + self.per_move).min(self.bank)
    }
}
