//! Wolfram's elementary rules, `W0` to `W255`. Live cells stay, and each row grows from the three cells above it.
//!
//! An odd rule fills empty space, so its rows hold the cells that differ from their background, as with B0. If that
//! background is dead and alive in turn, the rows are in states 1 and 2 in turn, so that each can tell which it has.

use super::Problem;
use super::birth_survival::is_number;
use crate::truth_table::CENTRE;
use crate::{Definition, Look, Lookup, Rule, Table};

/// The rule, if `text`, which is compact, has the shape of one.
pub(super) fn parse(text: &str) -> Result<Option<Rule>, Problem> {
    let Some(digits) = text.strip_prefix('w').filter(|digits| is_number(digits)) else { return Ok(None) };
    let number: u8 = digits.parse().map_err(|_| "Wolfram's number must be 255 at most")?;
    let (name, lives) = (format!("W{number}"), |above: u16| number >> above & 1 == 1);
    // Whether a cell differs from its background, given which of the three above differ from theirs.
    let differs = |above: u16, is_filled: bool| {
        let background = if is_filled { 0b111 } else { 0 };
        lives(above ^ background) != lives(background)
    };
    if !lives(0) || lives(0b111) {
        let table = Table::from_fn(|cells| cells & CENTRE != 0 || differs(cells >> 6, lives(0)));
        return Ok(Some(Rule::new(Definition::Births(table), 2, name)));
    }
    let next = |own: u8, above: [u8; 3]| {
        let is_filled = above.contains(&2);
        let above = above.iter().fold(0, |bits, &state| 2 * bits + u16::from(state != 0));
        if own == 0 && differs(above, is_filled) { 2 - u8::from(is_filled) } else { own }
    };
    let mut look = Look::plain(3);
    look.names = vec!["alive in a dead row".into(), "dead in a live row".into()];
    Ok(Some(Rule::from_lookup(name, Lookup::from_function(3, [0, 1, 2], |_, _, state| state, next), look)))
}
