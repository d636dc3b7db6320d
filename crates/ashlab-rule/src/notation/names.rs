//! The named rules.

use ashlab_base::{Result, folded};

use crate::model::built_in;
use crate::{Definition, Look, Rule, StateSet, Symmetry, Transitions};

pub(super) const LIFE: &str = "Life";
pub(super) const TWO_PLAYER: &str = "p2life";

/// Names that stand for a notation.
const ALIASES: [(&str, &str); 51] = [
    (LIFE, "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Day and Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Replicator", "B1357/S1357"),
    ("Fredkin", "B1357/S02468"),
    ("Amoeba", "B357/S1358"),
    ("Diamoeba", "B35678/S5678"),
    ("Morley", "B368/S245"),
    ("Move", "B368/S245"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Anneal", "B4678/S35678"),
    ("Coral", "B3/S45678"),
    ("DryLife", "B37/S23"),
    ("Pedestrian Life", "B38/S23"),
    ("Gnarl", "B1/S1"),
    ("Serviettes", "B234/S"),
    ("AntiLife", "B0123478/S01234678"),
    ("InverseLife", "B0123478/S34678"),
    ("LeapLife", "B2n3/S23-q"),
    ("tlife", "B3/S2-i34q"),
    ("Just Friends", "B2-a/S12"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Banners", "2367/3457/5"),
    ("Bloomerang", "234/34678/24"),
    ("Caterpillars", "124567/378/4"),
    ("Cooties", "23/2/8"),
    ("Fireworks", "2/13/21"),
    ("Frogs", "12/34/3"),
    ("Lava", "12345/45678/8"),
    ("Lines", "012345/458/3"),
    ("Sticks", "3456/2/6"),
    ("Transers", "345/26/5"),
    ("Xtasy", "1456/2356/16"),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugs", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("Majorly", "R7,C0,M1,S113..225,B113..225,NM"),
    ("ModernArt", "R10,C255,M1,S2..3,B3..3,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
];

type Maker = fn(String) -> Result<Rule>;

/// Rules that have nothing but a name.
const BUILT_IN: [(&str, Maker); 4] = [
    (TWO_PLAYER, |name| Ok(Rule::new(Definition::TwoPlayer, 3, name))),
    ("Immigration", |name| Ok(Rule::new(Definition::Colours, 3, name))),
    ("QuadLife", |name| Ok(Rule::new(Definition::Colours, 5, name))),
    ("WireWorld", wire_world),
];

pub fn all() -> impl Iterator<Item = &'static str> {
    let own = BUILT_IN.map(|(name, _)| name).into_iter().chain(["LifeHistory", "LifeSuper"]);
    ALIASES.iter().map(|(name, _)| *name).chain(own).chain(built_in::names())
}

pub(super) fn alias(name: &str) -> Option<&'static str> {
    let name = folded(name);
    ALIASES.iter().find(|(alias, _)| folded(alias) == name).map(|(_, notation)| *notation)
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
