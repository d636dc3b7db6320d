//! Margolus rules, as LifeViewer writes them (`M0,8,4,3,...`) or as MCell does (`MS,D0;8;4;3;...`).

use ashlab_base::ensure;
use itertools::Itertools;

use super::Problem;
use crate::{Blocks, Definition, Rule};

/// The rule, if `text`, which is compact, has the shape of one.
pub(super) fn parse(text: &str) -> Result<Option<Rule>, Problem> {
    let list = text.strip_prefix("ms,d").or(text.strip_prefix('m'));
    let Some(list) = list.filter(|list| list.starts_with(|c: char| c.is_ascii_digit()) && list.contains([',', ';']))
    else {
        return Ok(None);
    };
    let block = |item: &str| item.parse().ok().filter(|&block: &u8| block < 16);
    let blocks: Option<Vec<_>> = list.trim_end_matches([',', ';']).split([',', ';']).map(block).collect();
    let blocks = blocks.ok_or("each number of a Margolus rule must be from 0 to 15")?;
    ensure!(blocks.len() == 16, format!("a Margolus rule has 16 numbers, not {}", blocks.len()));
    let name = format!("M{}", blocks.iter().join(","));
    Ok(Some(Rule::new(Definition::Blocks(Blocks(std::array::from_fn(|block| blocks[block]))), 2, name)))
}
