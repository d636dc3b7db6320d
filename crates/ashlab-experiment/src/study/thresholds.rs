//! Where predators die out, and where a fire begins to cross a forest.

use ashlab_base::{Result, with_commas};
use ashlab_format::render::{Curve, Panel, Style};

use super::report::{Published, Section, StudyReport, Verdict};
use super::{Bench, Trial};
use crate::statistics::{Estimate, Line};

/// Near the end of an active phase, activity falls as the distance from it does to this power. It is that of directed percolation.
pub(super) const EXPONENT: f64 = 0.586;

/// With twice its stated error.
const PERCOLATION: Published = Published { value: 0.592_746_21, uncertainty: 0.000_000_26, resolution: 0.000_5 };

const NEWMAN_AND_ZIFF: &str = "M. E. J. Newman and R. M. Ziff, Physical Review Letters 85, 4104 (2000). We take its figure from sources that quote it.";
const SATULOVSKY: &str = "J. E. Satulovsky, Stochastic model for a predator-prey system, doctoral thesis, University of São Paulo. Its abstract \
    gives the phases and their universality class. We have not seen a published figure for this threshold.";

pub(super) fn line_through(curve: &Curve) -> Line {
    Line::through(&curve.points.iter().map(|&[x, y, ..]| [x, y]).collect::<Vec<_>>())
}

/// The points of a `measure` raised to the power that makes them straight, and their line; where that reaches 0; and the method.
pub(super) fn straightened(mut curve: Curve, measure: &str) -> (Vec<Curve>, Estimate, String) {
    curve.style = Style::Dots;
    for value in curve.points.iter_mut().flat_map(|point| &mut point[1..]) {
        *value = libm::pow(value.max(0.0), 1.0 / EXPONENT);
    }
    let line = line_through(&curve);
    let critical = line.reaches(0.0);
    let fit = Curve::new(
        "fitted line",
        Style::Line,
        [curve.points[0][0], critical.mean].map(|x| [x, line.at(x).mean.max(0.0)]),
    );
    let method = format!(
        "Close below the transition, {measure} falls as the distance from it to the power {EXPONENT}, as in directed percolation. So to the power 1/{EXPONENT} it is a \
         straight line, which reaches 0 at the transition. The interval covers the scatter about that line, and not any error in the exponent."
    );
    (vec![curve, fit], critical, method)
}

pub(super) fn predators(bench: &mut Bench<'_>) -> Result<StudyReport> {
    let mut sweep = |choices: [(u64, u64, u64); 3], vary: &str| {
        let (side, runs, generations) = bench.pick(choices);
        let grid = format!("torus:{side}x{side}");
        let tracked = ["prey", "predator"].map(|state| format!("{state}_density=mean({state})")).to_vec();
        let method = format!(
            "Each point is the mean of {runs} runs on a {side}x{side} torus after {} generations, with equal chances of birth and of a catch.",
            with_commas(generations)
        );
        let trial = Trial {
            rule: "predator-prey",
            grid,
            tracked,
            vary: Some(vary.into()),
            runs,
            generations,
            ..Trial::default()
        };
        bench.sweep(trial).map(|(summary, command)| (summary, vec![command], method))
    };
    let (wide, commands, method) = sweep([(48, 2, 400), (128, 4, 1000), (128, 40, 1000)], "death=0.02:0.26:0.02")?;
    let curves =
        vec![wide.curve("prey", "prey_density", 0, |_| true), wide.curve("predators", "predator_density", 0, |_| true)];
    let panel = Panel::of_curves("Coexistence and extinction", ["death rate of predators", "density"], curves);
    let overview = Section { name: "phases", panel, paragraphs: vec![method], commands };

    let (near, commands, method) = sweep([(64, 3, 500), (192, 12, 2000), (384, 24, 3000)], "death=0.165:0.19:0.005")?;
    let (curves, critical, explanation) =
        straightened(near.curve("measured", "predator_density", 0, |_| true), "the density of predators");
    let panel = Panel::of_curves(
        "Locating the threshold",
        ["death rate of predators", &format!("their density to the power 1/{EXPONENT}")],
        curves,
    );
    Ok(StudyReport {
        title: "When predators die out".into(),
        conclusion: format!(
            "Prey and predators coexist while the predators' death rate is below {critical}. Above that, the predators die out and prey fill the land."
        ),
        verdicts: vec![Verdict::alone("Critical death rate", critical, "No published figure is known to us.")],
        files: Vec::new(),
        sections: vec![overview, Section { name: "threshold", panel, paragraphs: vec![method, explanation], commands }],
        citations: &[SATULOVSKY],
    })
}

pub(super) fn fire(bench: &mut Bench<'_>) -> Result<StudyReport> {
    let (mut commands, mut curves, runs) = (Vec::new(), Vec::new(), bench.pick([40, 400, 4000]));
    let trial = |side: u64, vary: &str, runs: u64| Trial {
        rule: "forest-fire",
        grid: format!("box:{side}x{side}"),
        vary: Some(vary.into()),
        runs,
        generations: side * side,
        until_settled: true,
        ..Trial::default()
    };
    for side in bench.pick([[16, 32, 64], [32, 64, 128], [32, 64, 128]]) {
        let (summary, command) = bench.sweep(trial(side, "density=0.5:0.68:0.01", runs))?;
        curves.push(summary.curve(&format!("side {side}"), "crossed", 0, |_| true));
        commands.push(command);
    }
    let axes = ["density of trees", "share of fires that cross"];
    let method = format!(
        "The left column of a square forest is lit, and the fire crosses if it reaches the right one. Each point is from {} forests.",
        with_commas(runs)
    );
    let overview = Section {
        name: "crossing",
        panel: Panel::of_curves("The larger the forest, the sharper the threshold", axes, curves),
        paragraphs: vec![method],
        commands,
    };

    let (side, runs) = bench.pick([(64, 150), (192, 3000), (256, 15_000)]);
    let (near, command) = bench.sweep(trial(
        side,
        bench.pick(["density=0.575:0.61:0.005", "density=0.587:0.599:0.0015", "density=0.588:0.598:0.001"]),
        runs,
    ))?;
    let measured = Curve { style: Style::Dots, ..near.curve("measured", "crossed", 0, |_| true) };
    let (line, ends) =
        (line_through(&measured), [measured.points[0][0], measured.points[measured.points.len() - 1][0]]);
    let (critical, fit) =
        (line.reaches(0.5), Curve::new("fitted line", Style::Line, ends.map(|x| [x, line.at(x).mean])));
    let method = format!(
        "At the threshold, half of all large square forests are crossed. Each point is from {} forests of side {side}.",
        with_commas(runs)
    );
    let threshold = Section {
        name: "threshold",
        panel: Panel::of_curves("Locating the threshold", axes, vec![measured, fit]),
        paragraphs: vec![method],
        commands: vec![command],
    };
    Ok(StudyReport {
        title: "When a fire crosses a forest".into(),
        conclusion: format!(
            "Fire crosses a large forest once its density is above {critical}. The threshold of site percolation is {}.",
            PERCOLATION.value
        ),
        verdicts: vec![Verdict::compared("Critical density of trees", PERCOLATION, critical, "")],
        files: Vec::new(),
        sections: vec![overview, threshold],
        citations: &[NEWMAN_AND_ZIFF],
    })
}
