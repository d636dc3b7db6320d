//! Both ends of work on other machines. `ashlab/_executor.py` has the futures.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ashlab_core::{Control, Executor, Worker};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::calls::{Result, Trouble, watched};

struct Post<'a> {
    office: &'a Py<PyAny>,
    cancel: Arc<AtomicBool>,
    trouble: Trouble,
}

impl Executor for Post<'_> {
    fn send(&mut self, ticket: u64, parcel: Vec<u8>) {
        let sent =
            Python::attach(|py| self.office.call_method1(py, "send", (ticket, PyBytes::new(py, &parcel))).map(drop));
        self.trouble.catch(&self.cancel, sent);
    }

    fn collect(&mut self) -> Vec<(u64, Vec<u8>)> {
        let answers = Python::attach(|py| {
            let answers: Vec<(u64, PyBackedBytes)> = self.office.call_method0(py, "collect")?.extract(py)?;
            Ok(answers.into_iter().map(|(ticket, answer)| (ticket, answer.to_vec())).collect())
        });
        self.trouble.catch(&self.cancel, answers).unwrap_or_default()
    }
}

/// Gives `work` a executor to the Python object `office`, and raises whatever that raised.
pub(crate) fn through<T>(
    office: &Py<PyAny>,
    control: &Control,
    work: impl FnOnce(&mut dyn Executor) -> ashlab_core::Result<T>,
) -> Result<T> {
    let mut post = Post { office, cancel: control.cancel_flag(), trouble: Trouble::default() };
    let outcome = work(&mut post);
    post.trouble.raise().and(outcome.map_err(Into::into))
}

/// `check` is called now and then, and stops the work by raising an exception.
#[pyfunction]
pub(crate) fn answer<'py>(
    py: Python<'py>,
    parcel: &[u8],
    threads: NonZeroU64,
    memory_limit: Option<u64>,
    check: &Bound<'py, PyAny>,
) -> Result<Bound<'py, PyBytes>> {
    let worker = Worker { threads, memory_limit };
    Ok(PyBytes::new(py, &watched(py, Some(check), |control| Ok(ashlab_core::answer(parcel, worker, control)?))?))
}
