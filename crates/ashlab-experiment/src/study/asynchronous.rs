//! Life in which each cell updates with probability α. It stays active for ever below a critical α, and freezes above.

use ashlab_base::{Result, with_commas};
use ashlab_format::render::Panel;

use super::report::{Published, Section, StudyReport, Verdict};
use super::thresholds::{EXPONENT, linearised};
use super::{StudyRunner, SweepSpec};

/// The uncertainty is twice its stated error.
const PUBLISHED: Published = Published { value: 0.906, uncertainty: 0.0008, resolution: 0.001 };

const PAPER: &str = "H. J. Blok and B. Bergersen, Synchronous versus asynchronous updating in the \"game of Life\", \
    Physical Review E 59, 3876–3879 (1999). Its abstract says that the static exponents are those of directed \
    percolation. We have its 0.9060 ± 0.0004 only at second hand.";

pub(super) fn run(runner: &mut StudyRunner<'_>) -> Result<StudyReport> {
    let spec = |side, runs, generations| SweepSpec::on_torus("Life", side, runs, generations).soup(0.5);
    let (side, runs, generations) = runner.by_depth([(128, 2, 2000), (256, 6, 6000), (256, 60, 10_000)]);
    let alphas = "alpha=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.75,0.8,0.84,0.87,0.89,0.9,0.91,0.92,0.94,0.96,0.98";
    let (wide, command) = runner.sweep(spec(side, runs, generations).vary(alphas))?;
    let method = |side: u64, runs: u64, generations: u64| {
        let length = format!("after {} generations", with_commas(generations));
        format!("Each point is the mean of {runs} soups of density 0.5 on a {side}x{side} torus {length}.")
    };
    let activity = wide.curve("share of cells that change in a generation", "activity");
    let curves = vec![wide.curve("density", "mean_density"), activity];
    let panel =
        Panel::of_curves("The active and the frozen phase", ["update probability α", "share of all cells"], curves);
    let overview = Section::new("phases", panel, vec![method(side, runs, generations)], vec![command]);

    let (side, runs, generations) = runner.by_depth([(256, 3, 3000), (512, 24, 6000), (1024, 48, 12_000)]);
    let (near, command) = runner.sweep(spec(side, runs, generations).vary("alpha=0.875:0.9:0.005"))?;
    let (curves, critical, explanation) = linearised(near.curve("measured", "activity"), "activity");
    let axes = ["update probability α", &format!("activity to the power 1/{EXPONENT}")];
    let panel = Panel::of_curves("Locating the transition", axes, curves);
    let transition =
        Section::new("transition", panel, vec![method(side, runs, generations), explanation], vec![command]);
    let remark = "Ours is extrapolated from α ≤ 0.9, which its interval does not allow for.";
    Ok(StudyReport {
        title: "The transition of asynchronous Life".into(),
        conclusion: format!(
            "If each cell updates with probability α, Life stays active below α = {critical} and freezes above it. The \
             published value is {}.",
            PUBLISHED.value
        ),
        verdicts: vec![Verdict::compared("Critical update probability", PUBLISHED, critical, remark)],
        files: Vec::new(),
        sections: vec![overview, transition],
        citations: &[PAPER],
    })
}
