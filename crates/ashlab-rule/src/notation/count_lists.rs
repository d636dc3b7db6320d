//! Rules whose counts may pass 8, for graphs and more dimensions: Bays's `4555`, and lists as in `B5,13-15/S4,5`.

use ashlab_base::Result;

use super::larger_than_life::range;
use super::{Problem, compact};
use crate::{Counts, Rule};

const DEFAULT_SPACE: &str = "torus:48x48x48";

/// The rule, if `text` has the shape of one.
pub(super) fn parse(text: &str) -> Result<Option<Rule>, Problem> {
    let text = compact(text);
    let (canonical, birth, survival) = match *text.as_bytes() {
        [a, b, c, d] if text.bytes().all(|byte| byte.is_ascii_digit()) => {
            let counts = |first: u8, last: u8| list(&format!("{}-{}", char::from(first), char::from(last)));
            (text.clone(), counts(c, d)?, counts(a, b)?)
        }
        _ => {
            let Some((birth, survival)) = lists(&text) else { return Ok(None) };
            let (birth, survival) = (list(birth)?, list(survival)?);
            let lists = format!("B{birth}/S{survival}");
            // Without a comma, each digit would be a count of its own.
            (if lists.contains(',') { lists } else { lists + "," }, birth, survival)
        }
    };
    Rule::counting(canonical, &birth, &survival, DEFAULT_SPACE).map(Some).map_err(|error| error.to_string())
}

/// The lists for birth and survival: of `b5,6/s4`, or of `3d4/5,6`, as Golly's 3D.lua writes it.
fn lists(text: &str) -> Option<(&str, &str)> {
    let (first, second) = text.split_once('/')?;
    let (birth, survival) = match first.strip_prefix("3d") {
        Some(survival) => (second.trim_end_matches('m'), survival),
        None if !text.contains(',') => return None,
        None if let Some(birth) = first.strip_prefix('b') => (birth, second.strip_prefix('s')?),
        None => (second.strip_prefix('b')?, first.strip_prefix('s')?),
    };
    let is_list = |list: &str| list.bytes().all(|byte| byte.is_ascii_digit() || b",-.".contains(&byte));
    (is_list(birth) && is_list(survival)).then_some((birth, survival))
}

fn list(text: &str) -> Result<Counts, Problem> {
    let forwards = |item| match range(item)? {
        counts if counts.is_empty() => Err(format!("the counts {item} run backwards")),
        counts => Ok(counts),
    };
    text.split(',').filter(|item| !item.is_empty()).map(forwards).collect()
}
