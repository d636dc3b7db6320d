//! Readers and writers against each other, and against spoilt input.

use proptest::prelude::*;

use super::naive::live_cells;
use super::{seeded, soup};
use crate::{Pattern, format};

/// The same RLE with a space before every item, which keeps the table-driven path from decoding any of it.
fn spaced(rle: &str) -> String {
    let line = |line: &str| if line.starts_with(['#', 'x']) { line.into() } else { line.replace("", " ") };
    rle.lines().map(line).collect::<Vec<String>>().join("\n")
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn rle_round_trips_by_either_path(
        rule in prop::sample::select(&["B36/S23", "p2life"]),
        grid in prop::sample::select(&["plane", "torus:301x40", "box:300x41"]),
        (width, height) in (1..300u32, 1..40u32),
        density in 0.0..=1.0,
        generation: u128,
        seed: u64,
    ) {
        let mut written = soup(rule, grid, &format!("{width}x{height}"), density, seed);
        written.label.generation = generation.into();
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
        let mut written = soup("Life", "plane", &format!("{width}x{height}"), density, seed);
        if let Some(bounds) = written.cells.bounds() {
            written.cells.translate(-bounds.left, -bounds.top);
        }
        let mut text = Vec::new();
        format::write_plaintext(&written, &mut text).unwrap();
        prop_assert_eq!(Pattern::parse(text).unwrap().to_rle().unwrap(), written.to_rle().unwrap());
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn spoilt_files_are_read_or_refused_but_never_panic(
        sample in prop::sample::select(&[
            "#CXRLE Pos=-3,2 Gen=7\n#N Né\nx = 5, y = 3, rule = p2life:T9,9\n2A.B$12.3B2$AB!\nnote",
            "#r 23/3\nx=3,y=3\nbo$2bo$3o!",
            "!Name: x\n.O.\n\nOOO\n",
        ]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"09$!#,=: \n\rxoBp-\xff\0"), 0..3), 1..6),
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
            Ok(read) => prop_assert_eq!(live_cells(&Pattern::parse(read.to_rle().unwrap()).unwrap()), live_cells(&read)),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
