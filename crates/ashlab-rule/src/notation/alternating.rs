//! Alternating rules, `A|B`: the first takes even generations to odd ones, and the second odd ones to even.

use std::mem::discriminant;

use ashlab_base::{ensure, quoted};

use super::{Problem, in_notation, names};
use crate::{Definition, Rule};

pub(super) fn parse(text: &str) -> Result<Option<Rule>, Problem> {
    let Some((first, second)) = text.split_once('|') else { return Ok(None) };
    ensure!(!second.contains('|'), "only two rules can alternate".into());
    let [first, second] = [part(first.trim())?, part(second.trim())?];
    ensure!(first.states() == second.states(), "the two rules must have the same number of states".into());
    let kind = |rule: &Rule| (discriminant(rule.definition()), rule.reach(), rule.is_triangular());
    ensure!(kind(&first) == kind(&second), "the two rules must be of the same family and range".into());
    if first == second {
        return Ok(Some(first));
    }
    let (states, name) = (first.states(), format!("{first}|{second}"));
    Ok(Some(Rule::new(Definition::Alternating(Box::new([first, second])), states, name)))
}

fn part(text: &str) -> Result<Rule, Problem> {
    let rule = in_notation(names::alias(text).unwrap_or(text))?;
    let rule = rule.ok_or_else(|| format!("{} is no rule in a notation", quoted(text)))?;
    let can_alternate =
        matches!(rule.definition(), Definition::Births(_) | Definition::Weighted(_) | Definition::Blocks(_));
    ensure!(can_alternate, format!("{rule} cannot alternate with another rule"));
    ensure!(
        rule.backgrounds() == [0] && rule.keeps_space_empty(),
        format!("{rule} fills empty space, so it cannot alternate")
    );
    Ok(rule)
}
