//! The named rules.

use ashlab_base::{Result, folded};

use crate::model::built_in;
use crate::{Definition, Look, Rule, StateSet, Symmetry, Transitions, von_neumann};

pub(super) const LIFE: &str = "Life";
pub(super) const TWO_PLAYER: &str = "p2life";

/// Each name that stands for a notation, with that notation.
fn aliases() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../../aliases.tsv")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once('\t'))
}

type Maker = fn(String) -> Result<Rule>;

/// Rules that have nothing but a name.
const BUILT_IN: [(&str, Maker); 7] = [
    (TWO_PLAYER, |name| Ok(Rule::new(Definition::TwoPlayer, 3, name))),
    ("Immigration", |name| Ok(Rule::new(Definition::Colours, 3, name))),
    ("QuadLife", |name| Ok(Rule::new(Definition::Colours, 5, name))),
    ("WireWorld", wire_world),
    ("JvN29", von_neumann::jvn29),
    ("Nobili32", von_neumann::nobili32),
    ("Hutton32", von_neumann::hutton32),
];

pub fn all() -> impl Iterator<Item = &'static str> {
    let own = BUILT_IN.map(|(name, _)| name).into_iter().chain(["LifeHistory", "LifeSuper"]);
    aliases().map(|(name, _)| name).chain(own).chain(built_in::names())
}

/// A few names differ only in case or punctuation, such as `Conway` and `Conway++`, so the closest match counts.
pub(super) fn alias(name: &str) -> Option<&'static str> {
    let wanted = folded(name);
    let matches = aliases().filter(|(alias, _)| folded(alias) == wanted);
    matches.min_by_key(|(alias, _)| (*alias != name, !alias.eq_ignore_ascii_case(name))).map(|(_, notation)| notation)
}

pub(super) fn built_in(name: &str) -> Option<Result<Rule>> {
    match BUILT_IN.iter().find(|(known, _)| folded(known) == folded(name)) {
        Some((name, make)) => Some(make((*name).into())),
        None => built_in::find(name).map(|(name, text)| Rule::from_model(name, text)),
    }
}

/// Silverman's rule: a head becomes a tail and then wire, and wire beside one or two heads becomes a head.
fn wire_world(name: String) -> Result<Rule> {
    let [head, tail, wire, no_head, any] =
        [&[1][..], &[2], &[3], &[0, 2, 3], &[0, 1, 2, 3]].map(|states| states.iter().copied().collect::<StateSet>());
    let mut table = Transitions::new(4, &[4, 1, 2, 5, 8, 7, 6, 3, 0]);
    table.add(&[&[head][..], &[any; 8]].concat(), 2, Symmetry::Permute)?;
    table.add(&[&[tail][..], &[any; 8]].concat(), 3, Symmetry::Permute)?;
    table.add(&[&[wire, head, any][..], &[no_head; 6]].concat(), 1, Symmetry::Permute)?;
    let states = [("electron head", [96, 190, 255]), ("electron tail", [255; 3]), ("wire", [200, 120, 40])];
    Ok(Rule::from_lookup(name, table.finish(), Look::listed(Look::plain(2).colours[0], &states)))
}
