//! The thresholds of an epidemic on a lattice, and of a virus on a network.

use ashlab_base::{Error, Result, with_commas};
use ashlab_format::render::{Curve, Panel, Style};
use ashlab_grid::{Graph, Grid};

use super::report::{Published, Section, StudyReport, Verdict, exact};
use super::thresholds::line_through;
use super::{StudyRunner, SweepSpec};
use crate::statistics::Estimate;

/// The uncertainty is twice its stated error.
const LATTICE: Published = Published { value: 0.176_500_5, uncertainty: 0.000_002, resolution: 0.004 };

/// At a percolation threshold, the probability that an outbreak reaches some size falls as that size to this power.
const TAIL: f64 = 5.0 / 91.0;

const TOME_AND_ZIFF: &str =
    "T. Tomé and R. M. Ziff, Physical Review E 82, 051921 (2010). The published figure is from its abstract.";
const WANG: &str = "Y. Wang, D. Chakrabarti, C. Wang and C. Faloutsos, Symposium on Reliable Distributed Systems \
    (2003). Its abstract ties the threshold to the largest eigenvalue.";

/// The chance that a case ever infects a given neighbour at the threshold, for one rate of recovery.
fn critical_transmission(runner: &mut StudyRunner<'_>, recovery: f64, commands: &mut Vec<String>) -> Result<Estimate> {
    let (side, sizes, runs) = runner.by_depth([(48, [40, 320], 150), (80, [120, 900], 1500), (128, [250, 2000], 5000)]);
    let transmissions = (0..9).map(|step| 0.48 + 0.01 * f64::from(step));
    let infection = |chance: f64| format!("{:.6}", chance * recovery / (1.0 - chance * (1.0 - recovery)));
    let infections: Vec<_> = transmissions.clone().map(infection).collect();
    let mut spec = SweepSpec::on_torus("sir", side, runs, (2.5 * side as f64 / recovery) as u64);
    spec.settings = vec![format!("recovery={recovery}"), "first_cases=1".into()];
    for (name, size) in ["small", "large"].into_iter().zip(sizes) {
        spec.tracked.push(format!("{name}=total(not susceptible) >= {size}"));
    }
    let (summary, command) = runner.sweep(spec.vary(&format!("infection={}", infections.join(","))).until_settled())?;
    commands.push(command);
    let [small, large] = ["small", "large"].map(|name| summary.curve("", name).points);
    let fading = |small: f64, large: f64| -libm::log((large * runs as f64 + 0.5) / (small * runs as f64 + 1.0));
    let fadings = small.iter().zip(large).map(|(small, large)| libm::log(fading(small[1], large[1])));
    let points: Vec<_> = transmissions.zip(fadings).map(|(x, y)| [x, y]).collect();
    let wanted = libm::log(TAIL * libm::log(sizes[1] as f64 / sizes[0] as f64));
    // The curve is straight only near the threshold.
    let distance = |index: usize| (points[index][1] - wanted).abs();
    let nearest = (0..points.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    let near = points[nearest.clamp(2, points.len() - 3) - 2..][..5].iter().copied();
    Ok(line_through(&Curve::new("", Style::Dots, near)).reaches(wanted))
}

pub(super) fn on_a_lattice(runner: &mut StudyRunner<'_>) -> Result<StudyReport> {
    let (mut commands, recoveries) = (Vec::new(), [1.0, 0.8, 0.6, 0.4, 0.2]);
    let found = recoveries.iter().map(|&recovery| critical_transmission(runner, recovery, &mut commands));
    let found = found.collect::<Result<Vec<_>>>()?;
    let points = found.iter().zip(recoveries).map(|(estimate, x)| estimate.point(x)).collect();
    let measured = Curve { name: "measured".into(), points, style: Style::Dots, colour: None };
    let line = line_through(&measured);
    let limit = line.at(0.0);
    // In continuous time, a case recovers at the rate c and infects each of four neighbours at the rate (1 - c) / 4.
    let critical = Estimate {
        mean: (1.0 - limit.mean) / (1.0 + 3.0 * limit.mean),
        interval: limit.interval.map(|interval| 4.0 * interval / (1.0 + 3.0 * limit.mean).powi(2)),
        ..limit
    };
    let curves = vec![measured, Curve::new("fitted line", Style::Line, [0.0, 1.0].map(|x| [x, line.at(x).mean]))];
    let paragraphs = vec![
        "Each outbreak starts from one case on a torus. At the threshold, the share of outbreaks that reach some size \
         falls as that size to the power 5/91. The plot shows the chance T that a case ever infects a given neighbour, \
         at which that holds between two sizes."
            .into(),
        "The model goes in steps, and the published figure is for continuous time. That is the limit of a small chance \
         of recovery in each step, so a line is drawn to 0. There the paper's share of recoveries is c = (1 − T) / (1 \
         + 3T). The interval covers the scatter about the line, and not any curve in it."
            .into(),
    ];
    let axes = ["chance of recovery in a step", "critical chance of transmission"];
    let panel = Panel::of_curves("The threshold, as steps get shorter", axes, curves);
    let bond = Published { value: 0.5, uncertainty: 0.0, resolution: 0.004 };
    let one_step = "Critical chance of infection, if a case lasts one step";
    Ok(StudyReport {
        title: "The threshold of an epidemic on a lattice".into(),
        conclusion: format!(
            "An epidemic spreads over a square lattice if recoveries are less than {critical} of all that its cases \
             do. The published value is {}.",
            LATTICE.value
        ),
        verdicts: vec![
            Verdict::compared("Critical share of recoveries", LATTICE, critical, ""),
            Verdict::compared(one_step, bond, found[0], "This is bond percolation."),
        ],
        files: Vec::new(),
        sections: vec![Section::new("threshold", panel, paragraphs, commands)],
        citations: &[TOME_AND_ZIFF],
    })
}

/// Uses the power method. Adding the identity keeps it from oscillating.
fn largest_eigenvalue(graph: &Graph) -> f64 {
    let step = |(values, _): (Vec<f64>, f64), _| {
        let next: Vec<_> = (0..graph.nodes())
            .map(|node| graph.neighbours_of(node).iter().fold(values[node], |sum, &other| sum + values[other as usize]))
            .collect();
        let highest = next.iter().copied().fold(0.0, f64::max);
        (next.iter().map(|value| value / highest).collect(), highest - 1.0)
    };
    (0..200).fold((vec![1.0; graph.nodes()], 0.0), step).1
}

pub(super) fn on_a_network(runner: &mut StudyRunner<'_>) -> Result<StudyReport> {
    const RECOVERY: f64 = 0.1;
    const STRENGTHS: [f64; 14] = [0.6, 0.8, 0.9, 1.0, 1.05, 1.1, 1.2, 1.225, 1.25, 1.275, 1.3, 1.5, 1.75, 2.0];
    let (nodes, runs, generations) = runner.by_depth([(4000, 6, 1000), (50_000, 12, 2000), (200_000, 24, 2000)]);
    let grid = format!("graph:random:{nodes},8,seed={}", runner.next_settings().seed);
    let graph = Grid::generated(&grid, 0, runner.settings.budget()).transpose()?.and_then(|grid| grid.graph);
    let eigenvalue = largest_eigenvalue(&*graph.ok_or_else(|| Error::input("the network could not be drawn"))?);
    let infections = STRENGTHS.map(|strength| format!("{:.7}", strength * RECOVERY / eigenvalue));
    let mut spec = SweepSpec::new("sis", grid, runs, generations).vary(&format!("infection={}", infections.join(",")));
    spec.settings = vec![format!("recovery={RECOVERY}"), format!("first_cases={nodes}")];
    let (summary, command) = runner.sweep(spec)?;
    let mut measured = summary.curve("measured", "prevalence");
    measured.points.iter_mut().zip(STRENGTHS).for_each(|(point, strength)| point[0] = strength);
    let within =
        |min: f64, max: f64| measured.points.iter().copied().filter(move |point| (min..=max).contains(&point[0]));
    let line = line_through(&Curve { points: within(1.2, 1.3).collect(), ..Curve::default() });
    let (critical, left) = (line.reaches(0.0), within(0.0, 0.9).map(|point| point[1]).fold(0.0, f64::max));
    let method = format!(
        "All nodes of one random network of {} nodes, with 8 neighbours on average, start infected. Each point is the \
         mean of {runs} runs after {} generations. The strength is the network's largest eigenvalue, {eigenvalue:.3}, \
         times the chance of infection over that of recovery. The line goes through the strengths from 1.2 to 1.3.",
        with_commas(nodes),
        with_commas(generations)
    );
    let fit = Curve::new("fitted line", Style::Guide, [critical.mean, 1.5].map(|x| [x, line.at(x).mean.max(0.0)]));
    let axes = ["strength", "share of nodes that stay infected"];
    let panel = Panel::of_curves("A virus on a random network", axes, vec![measured, fit]);
    Ok(StudyReport {
        title: "The threshold of a virus on a network".into(),
        conclusion: format!(
            "A virus is predicted to die out if its strength is below 1. On a random network it lasts only above \
             {critical}."
        ),
        verdicts: vec![
            Verdict::compared("Share left infected, at strengths below 1", Published::default(), exact(left), ""),
            Verdict::alone("Critical strength", critical, "The prediction of 1 is a lower bound."),
        ],
        files: Vec::new(),
        sections: vec![Section::new("threshold", panel, vec![method], vec![command])],
        citations: &[WANG],
    })
}
