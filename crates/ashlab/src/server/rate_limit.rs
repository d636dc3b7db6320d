//! A limit on how often something may happen, with room for a burst.

use std::time::{Duration, Instant};

pub(super) struct RateLimit {
    interval: Duration,
    burst: Duration,
    /// When a whole burst will be allowed again.
    full_at: Instant,
}

impl RateLimit {
    /// `count` at once, and as many again in each `period`.
    pub(super) fn new(count: u32, period: Duration) -> Self {
        Self { interval: period / count, burst: period, full_at: Instant::now() }
    }

    /// Counts one event, or returns how long it has to wait.
    pub(super) fn take(&mut self) -> Result<(), Duration> {
        let now = Instant::now();
        let full_at = self.full_at.max(now) + self.interval;
        if full_at - now > self.burst {
            return Err(full_at - now - self.burst);
        }
        self.full_at = full_at;
        Ok(())
    }

    /// Whether a whole burst is allowed.
    pub(super) fn is_full(&self) -> bool {
        self.full_at <= Instant::now()
    }

    /// A client that sends too fast is slowed, so none of its messages is lost.
    pub(super) async fn wait(&mut self) {
        while let Err(wait) = self.take() {
            tokio::time::sleep(wait).await;
        }
    }
}

#[cfg(test)]
#[test]
fn a_burst_is_allowed_and_no_more() {
    let mut limit = RateLimit::new(5, Duration::from_secs(3600));
    assert_eq!((0..9).filter(|_| limit.take().is_ok()).count(), 5);
}
