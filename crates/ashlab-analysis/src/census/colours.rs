//! Lists the objects of a rule with two colours without regard to which is which, or only those with both.

use ashlab_base::{Error, Result, ensure};
use ashlab_format::pattern_from_apgcode;
use ashlab_rule::Rule;

use super::Census;
use super::counts::Counts;
use crate::apgcode;
use crate::cycle::Cycle;
use crate::object_runner::Analyzer;
use crate::shape::{Cell, Shape};

impl Census {
    pub(super) fn check_colours(&self, rule: &Rule) -> Result<()> {
        let cause = || format!("{rule} does not have two colours, as p2life and Immigration do");
        let has_two = rule.has_species() && rule.states() == 3;
        ensure!(has_two || !(self.merges_colours || self.only_mixed), Error::unsupported(cause()));
        Ok(())
    }

    /// An object whose code has no picture is left as it is, and does not count as mixed.
    pub(super) fn list_by_colours(&self, analyzer: &Analyzer, counts: &mut Counts) -> Result<()> {
        if !self.merges_colours && !self.only_mixed {
            return Ok(());
        }
        for (code, seen) in std::mem::take(&mut counts.objects) {
            let shape = pattern_from_apgcode(&code, &analyzer.rule).map(|pattern| analyzer.shape_of(&pattern));
            let shape = shape.transpose()?.map(|(shape, _)| shape).unwrap_or_default();
            if self.only_mixed && shape.iter().all(|cell| cell.state == shape[0].state) {
                continue;
            }
            let swapped = if self.merges_colours { swapped_code(analyzer, &shape, &code)? } else { None };
            let first = swapped.filter(|swapped| (swapped.len(), &**swapped) < (code.len(), &*code));
            counts.count(&first.map_or(code, Into::into), &seen);
        }
        Ok(())
    }
}

fn swapped_code(analyzer: &Analyzer, shape: &Shape, code: &str) -> Result<Option<String>> {
    let number = code.split('_').next().and_then(|prefix| prefix.get(2..)?.parse().ok());
    let Some(longest) = number.filter(|_| !shape.is_empty()) else { return Ok(None) };
    let swapped: Shape = shape.iter().map(|cell| Cell { state: 3 - cell.state, ..*cell }).collect();
    Cycle::find(analyzer, &swapped, 0, longest)?.map(|cycle| apgcode::of(analyzer, &cycle)).transpose()
}
