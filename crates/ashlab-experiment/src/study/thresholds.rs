//! The threshold at which predators die out, and the one at which a fire crosses a forest.

use ashlab_base::{Result, with_commas};
use ashlab_format::render::{Curve, Panel, Style};

use super::report::{Published, Section, StudyReport, Verdict};
use super::{StudyRunner, SweepSpec};
use crate::statistics::{Estimate, Line};

/// Near the end of an active phase, activity is proportional to the distance from it to this power, which is that of
/// directed percolation.
pub(super) const EXPONENT: f64 = 0.586;

/// The uncertainty is twice its stated error.
const PERCOLATION: Published = Published { value: 0.592_746_21, uncertainty: 0.000_000_26, resolution: 0.000_5 };

const NEWMAN_AND_ZIFF: &str = "M. E. J. Newman and R. M. Ziff, Physical Review Letters 85, 4104 (2000). We take its \
    figure from sources that quote it.";
const SATULOVSKY: &str = "J. E. Satulovsky, Stochastic model for a predator-prey system, doctoral thesis, University \
    of São Paulo. Its abstract gives the phases and their universality class. We have not seen a published figure for \
    this threshold.";

pub(super) fn line_through(curve: &Curve) -> Line {
    Line::through(&curve.points.iter().map(|&[x, y, ..]| [x, y]).collect::<Vec<_>>())
}

/// Raises the points of a `measure` to the power that makes them linear. Returns them with their fitted line, the zero
/// of that line, and a description of the method.
pub(super) fn linearised(mut curve: Curve, measure: &str) -> (Vec<Curve>, Estimate, String) {
    curve.style = Style::Dots;
    for value in curve.points.iter_mut().flat_map(|point| &mut point[1..]) {
        *value = libm::pow(value.max(0.0), 1.0 / EXPONENT);
    }
    let line = line_through(&curve);
    let critical = line.reaches(0.0);
    let ends = [curve.points[0][0], critical.mean];
    let fit = Curve::new("fitted line", Style::Line, ends.map(|x| [x, line.at(x).mean.max(0.0)]));
    let method = format!(
        "Close below the transition, {measure} falls as the distance from it to the power {EXPONENT}, as in directed \
         percolation. So to the power 1/{EXPONENT} it is a straight line, which reaches 0 at the transition. The \
         interval covers the scatter about that line, and not any error in the exponent."
    );
    (vec![curve, fit], critical, method)
}

pub(super) fn predators(runner: &mut StudyRunner<'_>) -> Result<StudyReport> {
    let mut sweep = |choices: [(u64, u64, u64); 3], vary: &str| {
        let (side, runs, generations) = runner.by_depth(choices);
        let method = format!(
            "Each point is the mean of {runs} runs on a {side}x{side} torus after {} generations, with equal chances \
             of birth and of a catch.",
            with_commas(generations)
        );
        let mut spec = SweepSpec::on_torus("predator-prey", side, runs, generations).vary(vary);
        spec.tracked = ["prey", "predator"].map(|state| format!("{state}_density=mean({state})")).to_vec();
        runner.sweep(spec).map(|(summary, command)| (summary, vec![command], method))
    };
    let (wide, commands, method) = sweep([(48, 2, 400), (128, 4, 1000), (128, 40, 1000)], "death=0.02:0.26:0.02")?;
    let curves = vec![wide.curve("prey", "prey_density"), wide.curve("predators", "predator_density")];
    let panel = Panel::of_curves("Coexistence and extinction", ["death rate of predators", "density"], curves);
    let overview = Section::new("phases", panel, vec![method], commands);

    let (near, commands, method) = sweep([(64, 3, 500), (192, 12, 2000), (384, 24, 3000)], "death=0.165:0.19:0.005")?;
    let measured = near.curve("measured", "predator_density");
    let (curves, critical, explanation) = linearised(measured, "the density of predators");
    let axes = ["death rate of predators", &format!("their density to the power 1/{EXPONENT}")];
    let panel = Panel::of_curves("Locating the threshold", axes, curves);
    Ok(StudyReport {
        title: "When predators die out".into(),
        conclusion: format!(
            "Prey and predators coexist while the predators' death rate is below {critical}. Above that, the predators \
             die out and prey fill the land."
        ),
        verdicts: vec![Verdict::alone("Critical death rate", critical, "No published figure is known to us.")],
        files: Vec::new(),
        sections: vec![overview, Section::new("threshold", panel, vec![method, explanation], commands)],
        citations: &[SATULOVSKY],
    })
}

pub(super) fn fire(runner: &mut StudyRunner<'_>) -> Result<StudyReport> {
    let (mut commands, mut curves, runs) = (Vec::new(), Vec::new(), runner.by_depth([40, 400, 4000]));
    let spec = |side: u64, vary: &str, runs: u64| {
        SweepSpec::new("forest-fire", format!("box:{side}x{side}"), runs, side * side).vary(vary).until_settled()
    };
    for side in runner.by_depth([[16, 32, 64], [32, 64, 128], [32, 64, 128]]) {
        let (summary, command) = runner.sweep(spec(side, "density=0.5:0.68:0.01", runs))?;
        curves.push(summary.curve(&format!("side {side}"), "crossed"));
        commands.push(command);
    }
    let axes = ["density of trees", "share of fires that cross"];
    let method = format!(
        "The left column of a square forest is lit, and the fire crosses if it reaches the right one. Each point is \
         from {} forests.",
        with_commas(runs)
    );
    let panel = Panel::of_curves("The larger the forest, the sharper the threshold", axes, curves);
    let overview = Section::new("crossing", panel, vec![method], commands);

    let (side, runs) = runner.by_depth([(64, 150), (192, 3000), (256, 15_000)]);
    let vary = runner.by_depth(["density=0.575:0.61:0.005", "density=0.587:0.599:0.0015", "density=0.588:0.598:0.001"]);
    let (near, command) = runner.sweep(spec(side, vary, runs))?;
    let measured = Curve { style: Style::Dots, ..near.curve("measured", "crossed") };
    let line = line_through(&measured);
    let ends = [measured.points[0][0], measured.points[measured.points.len() - 1][0]];
    let fit = Curve::new("fitted line", Style::Line, ends.map(|x| [x, line.at(x).mean]));
    let critical = line.reaches(0.5);
    let method = format!(
        "At the threshold, half of all large square forests are crossed. Each point is from {} forests of side {side}.",
        with_commas(runs)
    );
    let panel = Panel::of_curves("Locating the threshold", axes, vec![measured, fit]);
    let threshold = Section::new("threshold", panel, vec![method], vec![command]);
    Ok(StudyReport {
        title: "When a fire crosses a forest".into(),
        conclusion: format!(
            "Fire crosses a large forest once its density is above {critical}. The threshold of site percolation is \
             {}.",
            PERCOLATION.value
        ),
        verdicts: vec![Verdict::compared("Critical density of trees", PERCOLATION, critical, "")],
        files: Vec::new(),
        sections: vec![overview, threshold],
        citations: &[NEWMAN_AND_ZIFF],
    })
}
