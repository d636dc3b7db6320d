//! Long work under a progress bar, and how it ends.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;

use ashlab_core::{Control, FileGuard};
use serde_json::Value;

use crate::console::{self, Progress};
use crate::{Failure, signals};

/// Whether a signal cut some work short.
#[derive(Clone, Copy, Default)]
pub(super) struct Ending(bool);

impl Ending {
    /// The line that `--json` prints.
    pub(super) fn json(self, mut object: Value) -> String {
        object["interrupted"] = self.0.into();
        format!("{object}\n")
    }
}

/// Does `work` under a progress bar that counts to `total`, until Ctrl-C.
pub(super) fn watched<T>(
    unit: Option<&'static str>,
    total: u64,
    work: impl FnOnce(&Control) -> ashlab_core::Result<T>,
) -> Result<(T, Ending), Failure> {
    let mut progress = Progress::new(0u8.into(), Some(total.into()));
    progress.unit = unit;
    let progress = Arc::new(progress);
    let [shown, told] = [(); 2].map(|()| Arc::clone(&progress));
    let control = Control::default().on_progress(move |done| shown.show(done));
    // A count without a unit starts afresh with each part of the work, which a note names.
    let control =
        if unit.is_none() && stderr().is_terminal() { control.on_note(move |note| told.tell(note)) } else { control };
    signals::catch(&control)?;
    let outcome = work(&control);
    progress.clear();
    let (result, interrupted) = (outcome?, control.is_cancelled());
    FileGuard::set_partial(Arc::new(interrupted.into()));
    if interrupted {
        console::warn(&["interrupted, so the results are only of the part that was done".into()]);
    }
    Ok((result, Ending(interrupted)))
}
