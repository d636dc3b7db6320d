//! Edits of patterns stored as rows and as quadtrees, against a map of cells, and explanations of single cells.

use std::collections::BTreeMap;

use ashlab_core::{Blend, Control, Explanation, Pattern, ReadOptions, Region, Turn};
use ashlab_grid::Rect;
use proptest::prelude::*;

use crate::{advanced, as_tree, library_pattern, seeded, with_seed};

type Map = BTreeMap<[i64; 2], u8>;

fn pattern(cells: &Map, is_tree: bool) -> Pattern {
    let blank = ReadOptions::default().blank().unwrap().in_rule(&"QuadLife".parse().unwrap()).unwrap();
    let pattern = blank.with_cells(cells.clone()).unwrap();
    if is_tree { as_tree(&pattern) } else { pattern }
}

fn map(pattern: ashlab_core::Result<Pattern>) -> Map {
    pattern.unwrap().cells().unwrap().into_iter().collect()
}

fn cells() -> impl Strategy<Value = Map> {
    (1..200i64).prop_flat_map(|reach| prop::collection::btree_map([-reach..reach, -3..3i64], 1..5u8, 0..150))
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn blends_cuts_and_turns_agree_with_a_map(
        a in cells(),
        b in cells(),
        trees in any::<[bool; 2]>(),
        (left, top) in (-90..9i64, -4..2i64),
        (width, height) in (1..170i64, 1..6i64),
    ) {
        let (own, other) = (pattern(&a, trees[0]), pattern(&b, trees[1]));
        let kept = |test: &dyn Fn([i64; 2]) -> bool| -> Map {
            a.clone().into_iter().filter(|(place, _)| test(*place)).collect()
        };
        let overlaid: Map = a.clone().into_iter().chain(b.clone()).collect();
        prop_assert_eq!(map(own.blended(&other, Blend::Over)), overlaid);
        prop_assert_eq!(map(own.blended(&other, Blend::Within)), kept(&|place| b.contains_key(&place)));
        let outside = kept(&|place| !b.contains_key(&place));
        prop_assert_eq!(&map(own.blended(&other, Blend::Without)), &outside);
        prop_assert_eq!(map(own.with_cells(b.keys().map(|&place| (place, 0)))), outside);
        let two_colours: Map = a.iter().map(|(&place, &state)| (place, state.min(2))).collect();
        prop_assert_eq!(map(own.in_rule(&"p2life".parse().unwrap())), two_colours);
        let shifted: Map = a.iter().map(|(&[x, y], &state)| ([x + left, y + top], state)).collect();
        prop_assert_eq!(map(own.moved([left.into(), top.into()])), shifted);

        let frame = Region::from(Rect { left, top, right: left + width, bottom: top + height });
        let is_inside = |[x, y]: [i64; 2]| (left..left + width).contains(&x) && (top..top + height).contains(&y);
        prop_assert_eq!(map(own.within(&frame)), kept(&is_inside));
        prop_assert_eq!(map(own.without(&frame)), kept(&|place| !is_inside(place)));
        let flipped = a.iter().map(|(&[x, y], &state)| ([2 * left + width - 1 - x, y], state));
        prop_assert_eq!(map(own.turned(Turn::FlipX, &frame)), flipped.collect::<Map>());
        let mut turned = (own.within(&frame).unwrap(), frame.clone());
        for _ in 0..4 {
            turned = (turned.0.turned(Turn::Clockwise, &turned.1).unwrap(), Turn::Clockwise.of(&turned.1));
            prop_assert!(turned.0.bounds().is_none_or(|live| turned.1.contains(&live)));
        }
        prop_assert_eq!(map(Ok(turned.0)), kept(&is_inside));
    }
}

#[test]
fn a_quarter_turn_to_the_right_takes_the_top_to_the_right() {
    let hook = Pattern::parse("x = 3, y = 2\n3o$o!").unwrap();
    assert_eq!(hook.turned(Turn::Clockwise, &hook.bounds().unwrap()).unwrap().to_bare_rle().unwrap(), "2o$bo$bo!");
}

#[test]
fn a_pattern_too_large_to_expand_is_edited() {
    let far = advanced(&library_pattern("gosper-gun"), 10u64.pow(12), &with_seed(0)).pattern();
    let half = "-1e11,-1e11,2e11,2e11".parse().unwrap();
    assert_eq!(far.within(&half).unwrap().population() + far.without(&half).unwrap().population(), far.population());
    let dotted = far.with_cells([([-9, 1 << 50], 1)]).unwrap();
    assert_eq!((dotted.population(), dotted.state_at([-9, 1 << 50]).unwrap()), (166_666_666_714u64.into(), 1));
}

#[test]
fn explanations_give_the_reason_for_a_change() {
    for (rule, cells, place, next, reason) in [
        ("Life", "3o!", [1, 1], 1, "3 live neighbours. An empty cell is born with 3."),
        ("Life", "3o!", [0, 0], 0, "1 live neighbour. A live cell survives with 2 or 3."),
        ("B2-a/S12", "2o!", [0, 1], 0, "arranged as 2a"),
        ("B2/S/C3", "B!", [0, 0], 0, "dying"),
        ("Bosco", "o!", [0, 0], 0, "adds up to 1. A live cell survives with 34 to 58"),
        ("p2life", "3A2$2B!", [1, 1], 1, "3 white and 2 black"),
        ("QuadLife", "ABC!", [1, 1], 4, "colour"),
        ("WireWorld", "AC!", [1, 0], 1, "1 electron head"),
        ("resources:T8,8", "o!", [0, 0], 0, "alive -> dead if"),
    ] {
        let pattern = Pattern::parse(format!("#CXRLE Pos=0,0\nx = 3, y = 3, rule = {rule}\n{cells}")).unwrap();
        let explanation = Explanation::of(&pattern, place, &with_seed(0), &Control::default()).unwrap();
        assert!(explanation.next == next && explanation.reasons.join(" ").contains(reason), "{rule}: {explanation:?}");
    }
    let corner = Pattern::parse("#CXRLE Pos=-2,-2\nx = 4, y = 4, rule = B3/S23:T4,4\n3bo3$o2bo!").unwrap();
    let explanation = Explanation::of(&corner, [-2, -2], &with_seed(0), &Control::default()).unwrap();
    assert_eq!(explanation.verdict, "It will be born.");
    assert_eq!(explanation.neighbours.iter().filter(|(_, state)| *state == 1).count(), 3);
}
