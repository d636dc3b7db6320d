//! Levene and Roussos's results on p2life. Their density turns out to depend on the board, so the board is varied too.

use ashlab_base::{Result, with_commas};
use ashlab_format::render::{Curve, Panel, Style};

use super::life::{self, LEXICON, last};
use super::report::{Published, Section, StudyReport, Verdict, exact};
use super::{Bench, Trial};
use crate::statistics::{Estimate, Line};

/// With half of its last digit.
const PUBLISHED: Published = Published { value: 0.0362, uncertainty: 0.00005, resolution: 0.00015 };

const PAPER: &str = "M. Levene and G. Roussos, A two-player game of life, International Journal of Modern Physics C 14(2), 195–201 (2003); \
    arXiv:cond-mat/0207679. The published figure is from its abstract. We have not seen its methods, so its board size is not known to us.";

/// A board that has not settled by then, because coins keep a few cells flickering or a glider circles, is taken as it is.
const CAP: u64 = 30_000;

/// The line through dead-edged boards is fitted from this side on, where corners no longer matter.
const MIN_FITTED_SIDE: u64 = 100;

fn settled<'a>(rule: &'a str, grid: String, vary: Option<&'a str>, runs: u64, generations: u64) -> Trial<'a> {
    Trial {
        rule,
        grid,
        density: Some(1.0),
        vary: vary.map(String::from),
        runs,
        generations,
        until_settled: true,
        ..Trial::default()
    }
}

/// The plots against the starting density, and the winner's share on a full board.
fn against_density(bench: &mut Bench<'_>) -> Result<([Section; 2], Estimate)> {
    let (runs, vary) =
        bench.pick([(40, "density=0.1:1:0.1"), (2000, "density=0.05:1:0.05"), (10_000, "density=0.05:1:0.05")]);
    let (two, first) = bench.sweep(settled("p2life", "box:100x100".into(), Some(vary), runs, CAP))?;
    let (one, second) = bench.sweep(settled("Life", "box:100x100".into(), Some(vary), runs, CAP))?;
    let method = format!(
        "Each point is the mean of {} boards of 100x100 cells with dead edges, run until they settle or for {} generations. A fair coin colours each token.",
        with_commas(runs),
        with_commas(CAP)
    );
    let densities = vec![
        two.curve("p2life", "final_density", 0, |_| true),
        one.curve("Life", "final_density", 0, |_| true),
        Curve::new("published for p2life", Style::Guide, [0.0, 1.0].map(|x| [x, PUBLISHED.value])),
    ];
    let winner = two.curve("winner", "largest_share", 0, |_| true);
    let loser = Curve {
        name: "loser".into(),
        points: winner.points.iter().map(|&[x, y, low, high]| [x, 1.0 - y, 1.0 - high, 1.0 - low]).collect(),
        ..winner
    };
    let sections = [
        Section {
            name: "density",
            panel: Panel::of_curves("Final density against starting density", ["starting density", "final density"], densities),
            paragraphs: vec![method, "A crowded start overcrowds Life, but not p2life, in which the two colours offset each other.".into()],
            commands: vec![first.clone(), second],
        },
        Section {
            name: "shares",
            panel: Panel::of_curves("The winner's and the loser's shares", ["starting density", "share of the final tokens"], vec![winner, loser]),
            paragraphs: vec!["On the same boards, the winner is the colour that is left with more tokens. Boards that die out have none.".into()],
            commands: vec![first],
        },
    ];
    Ok((sections, last(&two, "largest_share")?))
}

/// The density of large tori, from batches of runs until its interval is as narrow as is wanted.
fn limit(bench: &mut Bench<'_>) -> Result<(Estimate, String, Vec<String>)> {
    let (side, generations, wanted, mut runs) =
        bench.pick([(512, 10_000, 0.001, 24), (1024, 16_000, 0.0001, 100), (1024, 16_000, 0.00002, 2400)]);
    let (mut commands, mut batches) = (Vec::new(), Vec::<[Estimate; 2]>::new());
    loop {
        let (summary, command) = bench.sweep(Trial {
            until_settled: false,
            ..settled("p2life", format!("torus:{side}x{side}"), None, runs, generations)
        })?;
        commands.push(command);
        batches.push([last(&summary, "final_density")?, last(&summary, "mean_density")?]);
        let [density, late] = [0, 1].map(|measure| Estimate::pooled(batches.iter().map(|batch| batch[measure])));
        if density.interval.is_some_and(|interval| interval <= wanted) {
            let method = format!(
                "The large-board limit is the mean of {} full tori of side {side} after {} generations. That is long enough: their mean density over the second half differs from the final one by {:.6}.",
                with_commas(density.count),
                with_commas(generations),
                (late.mean - density.mean).abs()
            );
            return Ok((density, method, commands));
        }
        runs = (density.count / 4).max(4);
    }
}

pub(super) fn run(bench: &mut Bench<'_>) -> Result<StudyReport> {
    let (map, mean_field, gap) = life::mean_field(bench, &"p2life".parse()?)?;
    let ([density, shares], winner) = against_density(bench)?;

    let sides = bench.pick([
        &[50, 100, 120, 140, 180, 200, 300][..],
        &[50, 70, 100, 120, 140, 160, 180, 200, 250, 300, 400, 500],
        &[50, 70, 100, 120, 140, 160, 180, 200, 250, 300, 400, 500],
    ]);
    let (cells, mut commands, mut found) =
        (bench.pick([6_000_000u64, 100_000_000, 800_000_000]), Vec::new(), [Vec::new(), Vec::new()]);
    for (surface, found) in ["box", "torus"].into_iter().zip(&mut found) {
        for &side in sides {
            let (summary, command) =
                bench.sweep(settled("p2life", format!("{surface}:{side}x{side}"), None, cells / (side * side), CAP))?;
            commands.push(command);
            found.push((side, last(&summary, "final_density")?));
        }
    }
    let (limit, limit_method, more) = limit(bench)?;
    let (life, life_command) = life::ash(bench, bench.pick([4, 40, 400]))?;
    commands.extend(more.into_iter().chain([life_command]));

    // An edge adds tokens in proportion to its length, so the density is a straight line in 1/side.
    let fitted = found[0].iter().filter(|(side, _)| *side >= MIN_FITTED_SIDE);
    let line = Line::through(&fitted.map(|(side, density)| [1.0 / *side as f64, density.mean]).collect::<Vec<_>>());
    let inverse = line.reaches(PUBLISHED.value);
    let side = Estimate {
        mean: 1.0 / inverse.mean,
        interval: inverse.interval.map(|interval| interval / inverse.mean.powi(2)),
        ..inverse
    };
    let curve = |name: &str, found: &[(u64, Estimate)]| Curve {
        name: name.into(),
        points: found.iter().map(|(side, density)| density.point(*side as f64)).collect(),
        ..Curve::default()
    };
    let level = |y: f64| [0, sides[sides.len() - 1]].map(|x| [x as f64, y]);
    let curves = vec![
        curve("dead edges", &found[0]),
        curve("torus", &found[1]),
        Curve {
            name: "large-board limit".into(),
            points: level(0.0).map(|[x, _]| limit.point(x)).to_vec(),
            style: Style::Line,
            ink: None,
        },
        Curve::new(&format!("published, {}", PUBLISHED.value), Style::Guide, level(PUBLISHED.value)),
    ];
    let method = format!(
        "Each point is the mean of full boards with {} cells in all, run until they settle or for {} generations. A dead edge leaves extra tokens along it, so with dead edges the density is a straight line in 1/side. Fitted from side {MIN_FITTED_SIDE} on, that line ends at {} for an endless board.",
        with_commas(cells),
        with_commas(CAP),
        line.at(0.0)
    );
    let panel = Panel::of_curves(
        "Final density of p2life against the size of the board",
        ["side of the board", "final density"],
        curves,
    );
    let sizes = Section { name: "size", panel, paragraphs: vec![method, limit_method], commands };

    let mut verdicts = vec![Verdict::compared("Asymptotic density, large-board limit", PUBLISHED, limit, "")];
    for &(side, density) in found[0].iter().filter(|(side, _)| [100, 180, 200].contains(side)) {
        verdicts.push(Verdict::compared(
            &format!("Asymptotic density, dead edges, side {side}"),
            PUBLISHED,
            density,
            "",
        ));
    }
    let [peak, highest] = map.maximum();
    verdicts.extend([
        Verdict::alone(
            "Side at which dead edges give the published density",
            side,
            "From the fitted line. The paper's own board size is not known to us.",
        ),
        Verdict::alone(
            "Winner's share of the tokens, dead edges, side 100",
            winner,
            &format!("The loser keeps {:.3}.", 1.0 - winner.mean),
        ),
        Verdict::alone(
            "Maximum of the mean-field map",
            exact(highest),
            &format!("Derived exactly, at density {peak:.4}. Simulated steps lie within {gap:.4} of the map."),
        ),
        Verdict::compared(
            "Life's density, large-board limit",
            life::PUBLISHED,
            life,
            &format!("p2life leaves {:.0}% more.", 100.0 * (limit.mean / life.mean - 1.0)),
        ),
    ]);
    Ok(StudyReport {
        title: "The asymptotic density of p2life".into(),
        conclusion: format!(
            "Levene and Roussos report that the density of p2life approaches {}. We find that for boards with dead edges and a side of {side}. \
             On large boards the density is {limit}. The paper's board size is not known to us, and nothing here was tuned toward its figure.",
            PUBLISHED.value
        ),
        verdicts,
        files: Vec::new(),
        sections: vec![sizes, density, shares, mean_field],
        citations: &[PAPER, LEXICON],
    })
}
