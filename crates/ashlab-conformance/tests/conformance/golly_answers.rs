//! The naive evaluator and every engine against stored results from Golly 5, mainly for History and Super rules.
//! The fixture's opening comment says how they were made.

use ashlab_core::{EngineKind, Pattern};

use crate::engines::check_engines;
use crate::{CellMap, live_cells, naive, run, with_seed};

/// The same cells with their bounding box at the origin, because bgolly writes no position.
fn at_origin(cells: &CellMap) -> CellMap {
    let top = cells.keys().map(|&(y, _)| y).min().unwrap();
    let left = cells.keys().map(|&(_, x)| x).min().unwrap();
    cells.iter().map(|(&(y, x), &state)| ((y - top, x - left), state)).collect()
}

#[test]
fn the_naive_evaluator_and_the_engines_agree_with_golly() {
    let fixture = include_str!("../fixtures/golly-5.txt").replace('\r', "");
    let mut checked = 0;
    for case in fixture.split("\n\n").skip(1) {
        let mut parts = case.split("after ");
        let start = Pattern::parse(parts.next().unwrap()).unwrap();
        for answer in parts {
            let (generations, rle) = answer.split_once('\n').unwrap();
            let generations = generations.parse().unwrap();
            let golly = live_cells(&Pattern::parse(rle).unwrap());
            let found = naive::evolve(&start, generations, 0);
            let name = format!("{} on {} after {generations}", start.rule(), start.grid());
            assert!(at_origin(&found) == at_origin(&golly), "{name}");
            check_engines(&start, &[generations], 0);
            if start.grid().size().is_some() {
                let settings = with!(with_seed(0), engine: EngineKind::General);
                assert!(run(&start, &[generations], &settings) == found, "{name} on the general engine");
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 38);
}
