//! Readers and writers against each other, and against corrupted input.

use ashlab_base::Budget;
use ashlab_core::{BigInt, Pattern, Region, Viewport};
use ashlab_format::{Content, Output};
use proptest::prelude::*;

use crate::{as_tree, live_cells, moved, pattern_of, seeded, soup};

/// The bytes that are inserted into files to corrupt them.
const EDIT_BYTES: &[u8] = b"0129*$!#,=: \n\rxoBp-\xff\0";

/// The same RLE with a space before every item, which keeps the table-driven paths from decoding any of it.
fn spaced(rle: &str) -> String {
    let line =
        |line: &str| if line.starts_with('#') || line.starts_with("x =") { line.into() } else { line.replace("", " ") };
    rle.lines().map(line).collect::<Vec<String>>().join("\n")
}

/// The same live cells, in short runs of all the rule's states.
fn in_any_states(pattern: &Pattern, seed: u64) -> Pattern {
    let state = |(y, x): (i64, i64)| {
        1 + ((x / 3 + y * y) as u64).wrapping_mul(seed | 1).rotate_left(9) % (pattern.rule().states() as u64 - 1)
    };
    pattern_of(&live_cells(pattern).into_keys().map(|cell| (cell, state(cell) as u8)).collect(), pattern.clone())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn rle_round_trips_by_either_path(
        rule in prop::sample::select(&["B36/S23", "p2life", "WireWorld", "LifeSuper", "2/2/256"]),
        grid in prop::sample::select(&["plane", "torus:301x40", "box:300x41"]),
        (width, height) in (1..300u32, 1..40u32),
        density in 0.0..=1.0,
        generation: u128,
        seed: u64,
    ) {
        let mut written = in_any_states(&soup(rule, grid, &format!("{width}x{height}"), density, seed), seed);
        written.world.generation = generation.into();
        let rle = written.to_rle().unwrap();
        prop_assert!(rle.lines().all(|line| line.starts_with('#') || line.len() <= 70));
        for text in [rle.clone(), spaced(&rle), rle.replace('\n', "\r\n"), rle.replace('\n', "\r")] {
            let read = Pattern::parse(text).unwrap();
            prop_assert_eq!(live_cells(&read), live_cells(&written));
            prop_assert_eq!(read.to_rle().unwrap(), rle.clone());
        }
    }

    #[test]
    fn plaintext_round_trips((width, height) in (1..150u32, 1..20u32), density in 0.0..=1.0, seed: u64) {
        let start = soup("Life", "plane", &format!("{width}x{height}"), density, seed);
        let written = moved(&start, start.bounds().map_or_else(Default::default, |bounds| [-bounds.x, -bounds.y]));
        let mut text = Vec::new();
        let (picture, control) = (&Default::default(), &Default::default());
        let mut content = Content { last: &written, recordings: &mut (), picture, budget: Budget::default(), control };
        Output::new("a.cells".as_ref()).unwrap().write(&mut content, &mut text).unwrap();
        prop_assert_eq!(Pattern::parse(text).unwrap().to_rle().unwrap(), written.to_rle().unwrap());
    }

    #[test]
    fn macrocell_and_rle_round_trip_at_any_distance(
        rule in prop::sample::select(&["B2-a/S12", "p2life", "QuadLife", "2/2/200"]),
        (width, height) in (1..90u32, 1..50u32),
        density in 0.0..=1.0,
        (x, y, shift) in (any::<i128>(), any::<i128>(), 0..128),
        seed: u64,
    ) {
        let start = in_any_states(&soup(rule, "plane", &format!("{width}x{height}"), density, seed), seed);
        let offset = [x >> shift, y >> shift].map(BigInt::from);
        let written = moved(&start, offset.clone());
        let rle = written.to_rle().unwrap();
        for read in [Pattern::parse(written.to_macrocell().unwrap()).unwrap(), Pattern::parse(&rle).unwrap()] {
            prop_assert_eq!(&read.to_rle().unwrap(), &rle);
            prop_assert_eq!(read.population(), start.population());
            let shifted = |bounds: Region| Region { x: bounds.x + &offset[0], y: bounds.y + &offset[1], ..bounds };
            prop_assert_eq!(read.bounds(), start.bounds().map(shifted));
        }
    }

    /// Zoomed far out, a tree is sampled square by square, so only views that line up with its squares are the same.
    #[test]
    fn a_tree_draws_as_its_rows_do(
        (x, y) in (-300..100i64, -300..100i64),
        zoom_out in 0..11u32,
        (columns, rows) in (1..70u16, 1..70u16),
        seed: u64,
    ) {
        let by_rows = soup("p2life", "plane", "300x200", 0.1, seed);
        let tree = as_tree(&by_rows);
        let snap = if zoom_out < 4 { 0 } else { zoom_out };
        let x = (x >> snap << snap).into();
        let y = ((y >> snap << snap) + 1).into();
        let view = with!(Viewport::centred(&0.into(), &0.into(), zoom_out, columns, rows), x, y);
        let [from_tree, from_rows] = [tree, by_rows].map(|pattern| pattern.cell_picture().draw(&view).indices().to_vec());
        let occupied = |pixels: &[_]| pixels.iter().map(|&pixel| pixel != 0).collect::<Vec<_>>();
        prop_assert_eq!(occupied(&from_tree), occupied(&from_rows));
        prop_assert!(zoom_out >= 4 || from_tree == from_rows);
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn corrupted_files_are_read_or_rejected_without_a_panic(
        sample in prop::sample::select(&[
            "#CXRLE Pos=-3,2 Gen=7\n#N Né\nx = 5, y = 3, rule = p2life:T9,9\n2A.B$12.3B2$AB!\nnote",
            "#r 23/3\nx=3,y=3\nbo$2bo$3o!",
            "[M2] (x)\n#R 23/3\n#G 5\n$..*$.**$\n4 1 0 0 1\n5 2 0 2 0\n6 3 3 0 0\n",
            "[M2]\n#R p2life:T9,9\n1 1 2 0 1\n2 1 0 0 1\n3 0 2 2 0\n",
            "#Life 1.05\n#R 23/3\n#P -2 9\n.*\n***\n1 -1\n",
            "xq10_o5995ozes88sezw33y1x1",
            "0,1,0\n1,1,0\n",
            "#MCell 4.20\n#GAME Weighted Life\n#RULE NW1,ME-2,HI40,RS1,RB0\n#BOARD 9x9\n#WRAP 1\n#L 2A.$aB",
            "x=1,y=1,rule=R1,C3,S2-4,B3,NW1a3401323,02f:P9,9\nB!",
            "x=1,y=1,rule=g30b2-ms1H:K8*+1,9\npA!",
            "x=1,y=1,rule=R\nB!\n@RULE R\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n\
             var o={1,2}\n0,o,o,0,1,o\n@NAMES\n1 x",
            "x=1,y=1,rule=R\no!\n@RULE R\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n\
             1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3",
            "Hello\n> [code]Title\n> x = 3, y = 1\n> 3o![/code]\nBye",
            "!Name: x\n.O.\n\nOOO\n",
        ]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(EDIT_BYTES), 0..3), 1..6),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (index, byte, kind) in edits {
            let at = index.index(bytes.len());
            match kind {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => bytes.truncate(at + 1),
            }
        }
        match Pattern::parse(bytes) {
            Ok(read) => {
                let again = Pattern::parse(read.to_rle().unwrap()).unwrap();
                prop_assert_eq!(live_cells(&again), live_cells(&read));
            }
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
