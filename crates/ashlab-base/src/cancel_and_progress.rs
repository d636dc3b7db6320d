//! Cancellation, progress and messages of long work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use num_bigint::BigUint;

use crate::host;

type Listener<T> = Option<Box<dyn Fn(&T) + Send + Sync>>;

/// Long work polls this many times a second. The default never cancels and reports nothing.
///
/// ```
/// # mod ashlab_core { pub use ashlab_base::*; }
/// use std::sync::atomic::Ordering;
///
/// let control = ashlab_core::Control::default().on_progress(|generation| eprintln!("at {generation}"));
/// control.cancel_flag().store(true, Ordering::Relaxed);
/// assert!(control.is_cancelled());
/// ```
#[derive(Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    abandoned: Arc<AtomicBool>,
    clock: Option<fn() -> Duration>,
    should_cancel: Option<fn() -> bool>,
    progress: Listener<BigUint>,
    notes: Listener<str>,
    warnings: Listener<str>,
}

impl Control {
    /// Calls `report` with each generation at which the work pauses.
    #[must_use]
    pub fn on_progress(mut self, report: impl Fn(&BigUint) + Send + Sync + 'static) -> Self {
        self.progress = Some(Box::new(report));
        self
    }

    /// Calls `listener` with a message whenever the work changes its method, as when it moves to another engine.
    #[must_use]
    pub fn on_note(mut self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.notes = Some(Box::new(listener));
        self
    }

    /// Calls `listener` with a message about any problem that does not stop the work.
    #[must_use]
    pub fn on_warning(mut self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.warnings = Some(Box::new(listener));
        self
    }

    /// Setting this flag, from any thread or a signal handler, stops the work at a whole generation.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancelled)
    }

    /// Whether the cancel flag is set.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.should_cancel.is_some_and(|should_cancel| should_cancel())
    }
}

#[doc(hidden)]
impl Control {
    /// Takes the time from `clock` instead of the host.
    #[must_use]
    pub fn with_clock(self, clock: fn() -> Duration) -> Self {
        Self { clock: Some(clock), ..self }
    }

    /// Also cancels while `should_cancel` holds. It is for a host with no second thread that could set the flag.
    #[must_use]
    pub fn cancel_when(self, should_cancel: fn() -> bool) -> Self {
        Self { should_cancel: Some(should_cancel), ..self }
    }

    /// The time since some fixed moment.
    pub fn now(&self) -> Duration {
        self.clock.map_or_else(|| host().now(), |clock| clock())
    }

    /// Setting this flag stops even the writing of files, and leaves those that exist as they were.
    pub fn abandon_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.abandoned)
    }

    /// A control that shares this one's cancel flag, and reports nothing.
    pub fn silenced(&self) -> Self {
        Self { cancelled: self.cancel_flag(), clock: self.clock, should_cancel: self.should_cancel, ..Self::default() }
    }

    pub fn note(&self, note: &str) {
        if let Some(listener) = &self.notes {
            listener(note);
        }
    }

    pub fn warn(&self, warning: &str) {
        if let Some(listener) = &self.warnings {
            listener(warning);
        }
    }

    #[inline]
    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }

    pub fn report(&self, generation: &BigUint) {
        if let Some(report) = &self.progress {
            report(generation);
        }
    }
}
