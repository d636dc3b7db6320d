//! Recognises the rows of a version 1 sweep file that must not be mixed with new ones.

use ashlab_format::Pattern;
use ashlab_grid::Surface;
use ashlab_rule::{Action, Expr, Line, Measure, Model, Sites};

/// Whether version 1 computed such runs differently from this release.
pub(crate) fn differs_from_version_1(start: &Pattern, generations: u64) -> bool {
    /// In shorter runs, its 32-bit variables were accurate to about four digits.
    const LONG_RUN: u64 = 10_000;
    let (rule, grid) = (start.rule(), start.grid());
    let is_directed = grid.graph.as_ref().is_some_and(|graph| graph.is_directed);
    let is_twisted = ![Surface::Flat, Surface::TORUS].contains(&grid.surface);
    let has_changed = |model: &Model| {
        let moves_differently = |line: &Line| match line.action {
            Action::Seek(_) | Action::Do(_, Sites::Random { .. }) => true,
            Action::Jump(_) => is_twisted,
            _ => false,
        };
        let is_spread = |part: &Expr| matches!(part, Expr::Measure(Measure::Gyration | Measure::Dimension, _));
        let has_variables = model.variables.len() > rule.input_names().len();
        let has_steps = model.events.iter().flatten().any(|line| matches!(line.action, Action::Step(_)));
        model.events.iter().flatten().any(moves_differently)
            || (has_variables && generations > LONG_RUN)
            || (grid.surface != Surface::Flat && model.outputs.iter().any(|(_, value)| value.has(&is_spread)))
            || (is_directed && (model.diffusion(|_| true).is_some() || has_steps))
    };
    (rule.is_triangular() && grid.is_odd([0, 0])) || rule.model().is_some_and(has_changed)
}
