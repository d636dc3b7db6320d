//! Identifies a pattern on a bounded grid. Nothing escapes there, so every pattern ends in a cycle of the whole grid.

use std::ops::ControlFlow;

use ashlab_base::{Control, Result};
use ashlab_format::Pattern;
use ashlab_run::{CycleWatcher, Universe};

use crate::{Identity, Inquiry, Kind};

/// This many cells of a grid take about as long as one live cell on the plane.
const CELLS_PER_UNIT: u64 = 8;

pub(crate) fn identify(inquiry: &Inquiry, pattern: &Pattern, control: &Control) -> Result<Identity> {
    let (mut universe, mut watcher) = (Universe::new(pattern.clone(), &inquiry.settings)?, CycleWatcher::default());
    let area = pattern.grid().size().map_or(1, |size| size.width().saturating_mul(size.height()));
    let work = if pattern.rule().model().is_some() { area } else { area / CELLS_PER_UNIT };
    let generations = inquiry.budget.min(inquiry.work() / work.max(1));
    let mut identity = Identity { rule: pattern.rule().clone(), ..Identity::default() };
    let mut period = None;
    let mut sample = |universe: &mut Universe| {
        identity.populations.push(universe.population().try_into().unwrap_or(u64::MAX));
        period = watcher.period(universe);
        period.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
    };
    _ = sample(&mut universe);
    universe.advance_sampling(generations.into(), &1u8.into(), &control.silenced(), sample)?;
    identity.looked = identity.populations.len() as u64 - 1;
    (identity.population, identity.period) = (identity.populations[0], period);
    let Some(period) = period else {
        identity.reason = Some(if control.is_cancelled() { "it was interrupted" } else { "the budget ran out" }.into());
        return Ok(identity);
    };
    let lifespan = identity.looked - period;
    let left = identity.populations[lifespan as usize];
    identity.kind = match (lifespan, period) {
        _ if identity.populations[lifespan as usize..].iter().all(|&population| population == 0) => Kind::Dies,
        (0, 1) => Kind::StillLife,
        (0, _) => Kind::Oscillator,
        _ => Kind::Settles,
    };
    match identity.kind {
        Kind::Dies | Kind::Settles => (identity.lifespan, identity.final_population) = (Some(lifespan), Some(left)),
        _ => identity.shift = Some([0, 0]),
    }
    Ok(identity)
}
