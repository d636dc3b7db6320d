//! Life in which each cell updates with probability α. Below some α it stays active for ever, and above that it freezes.

use ashlab_base::{Result, with_commas};
use ashlab_format::render::Panel;

use super::report::{Published, Section, StudyReport, Verdict};
use super::thresholds::{EXPONENT, straightened};
use super::{Bench, Trial};

/// With twice its stated error.
const PUBLISHED: Published = Published { value: 0.906, uncertainty: 0.0008, resolution: 0.001 };

const PAPER: &str = "H. J. Blok and B. Bergersen, Synchronous versus asynchronous updating in the \"game of Life\", Physical Review E 59, \
    3876–3879 (1999). Its abstract says that the static exponents are those of directed percolation. We have its 0.9060 ± 0.0004 only at second hand.";

pub(super) fn run(bench: &mut Bench<'_>) -> Result<StudyReport> {
    let trial = |side: u64, vary: &str, runs, generations| Trial {
        rule: "Life",
        grid: format!("torus:{side}x{side}"),
        density: Some(0.5),
        vary: Some(String::from(vary)),
        runs,
        generations,
        ..Trial::default()
    };
    let (side, runs, generations) = bench.pick([(128, 2, 2000), (256, 6, 6000), (256, 60, 10_000)]);
    let (wide, wide_command) = bench.sweep(trial(
        side,
        "alpha=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.75,0.8,0.84,0.87,0.89,0.9,0.91,0.92,0.94,0.96,0.98",
        runs,
        generations,
    ))?;
    let method = |side: u64, runs: u64, generations: u64| {
        format!(
            "Each point is the mean of {runs} soups of density 0.5 on a {side}x{side} torus after {} generations.",
            with_commas(generations)
        )
    };
    let curves = vec![
        wide.curve("density", "mean_density", 0, |_| true),
        wide.curve("share of cells that change in a generation", "activity", 0, |_| true),
    ];
    let overview = Section {
        name: "phases",
        panel: Panel::of_curves(
            "The active and the frozen phase",
            ["update probability α", "share of all cells"],
            curves,
        ),
        paragraphs: vec![method(side, runs, generations)],
        commands: vec![wide_command],
    };

    let (side, runs, generations) = bench.pick([(256, 3, 3000), (512, 24, 6000), (1024, 48, 12_000)]);
    let (near, near_command) = bench.sweep(trial(side, "alpha=0.875:0.9:0.005", runs, generations))?;
    let (curves, critical, explanation) = straightened(near.curve("measured", "activity", 0, |_| true), "activity");
    let transition = Section {
        name: "transition",
        panel: Panel::of_curves(
            "Locating the transition",
            ["update probability α", &format!("activity to the power 1/{EXPONENT}")],
            curves,
        ),
        paragraphs: vec![method(side, runs, generations), explanation],
        commands: vec![near_command],
    };
    Ok(StudyReport {
        title: "The transition of asynchronous Life".into(),
        conclusion: format!(
            "If each cell updates with probability α, Life stays active below α = {critical} and freezes above it. The published value is {}.",
            PUBLISHED.value
        ),
        verdicts: vec![Verdict::compared(
            "Critical update probability",
            PUBLISHED,
            critical,
            "Ours is extrapolated from α ≤ 0.9, which its interval does not allow for.",
        )],
        files: Vec::new(),
        sections: vec![overview, transition],
        citations: &[PAPER],
    })
}
