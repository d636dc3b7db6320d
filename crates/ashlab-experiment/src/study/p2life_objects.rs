//! The smallest objects of p2life that need both colours. We know of no published figure to compare them with.

use ashlab_analysis::{Inquiry, Search, SearchOutcome};
use ashlab_base::{Decoder, Error, Result, encoded};
use ashlab_format::Pattern;
use ashlab_format::render::{Curve, Panel, Style};
use ashlab_run::remote::unreadable;
use xxhash_rust::xxh3::xxh3_64;

use super::StudyRunner;
use super::report::{Section, StudyReport, Verdict, exact};

/// The option of a search for each way of needing both colours, and its words.
const NEEDS: [(&str, &str); 2] = [("mixed", "unlike Life's"), ("inseparable", "with inseparable colours")];

const DEFINITIONS: &str = "An object can need both colours in two ways. It is unlike Life's if it evolves differently \
    once all its cells are white. Its colours are inseparable if one of them evolves differently without the other. \
    Each object here tosses no coin, and is strict: it cannot be cut into pieces that do not touch and that each work \
    alone.";

const RULE_SOURCE: &str = "The rule is from M. Levene and G. Roussos, A two-player game of life, International Journal \
    of Modern Physics C 14, 195 (2003).";

/// What one search found.
struct Finds {
    count: u64,
    first: Option<Pattern>,
}

/// What the searches of one section have found.
#[derive(Default)]
struct Findings {
    verdicts: Vec<Verdict>,
    commands: Vec<String>,
    patterns: Vec<(String, Pattern)>,
}

impl Findings {
    /// An empty value is a switch.
    fn search(&mut self, runner: &mut StudyRunner<'_, '_>, options: &[(&str, &str)]) -> Result<Finds> {
        let (mut search, mut inquiry) = (Search::default(), Inquiry::default());
        options.iter().try_for_each(|(name, value)| search.set_option(name, value))?;
        inquiry.settings = runner.settings.clone();
        let seed = runner.settings.seed.to_string();
        let all = [&[("rule", "p2life")], options, &[("seed", &seed)]].concat();
        self.commands
            .push(runner.command("search", &all.iter().map(|&(name, value)| (name, value.into())).collect::<Vec<_>>()));
        let (control, interruption) = (runner.runs.control, runner.runs.scheduler.interruption("study"));
        let found = runner.runs.scheduler.result(xxh3_64(format!("{all:?}").as_bytes()), || {
            match inquiry.search(&search, &"p2life".parse()?, control)? {
                _ if control.is_cancelled() => Err(interruption),
                report if report.outcome == SearchOutcome::Unknown => {
                    Err(Error::limit(format!("the study did not end, and no file was written. {}", report.summary())))
                }
                report => {
                    let first = report.finds.first().map(|find| find.pattern.to_rle()).transpose()?.unwrap_or_default();
                    Ok(encoded(|out| out.number(report.finds.len() as u64).and(out.bytes(first.as_bytes()))))
                }
            }
        })?;
        let mut bytes = &found[..];
        let mut input = Decoder(&mut bytes);
        let (count, first) = (input.number().map_err(unreadable)?, input.bytes().map_err(unreadable)?);
        Ok(Finds { count, first: (count > 0).then(|| Pattern::parse(first)).transpose()? })
    }

    /// Notes the first find, and returns whether there is one.
    fn note(&mut self, quantity: String, finds: &Finds, remark: &str) -> Result<bool> {
        let Some(first) = &finds.first else { return Ok(false) };
        self.verdicts.push(Verdict::alone(&format!("Cells: {quantity}"), exact(first.cells()?.len() as f64), remark));
        self.patterns.push((format!("The {quantity}"), first.clone()));
        Ok(true)
    }

    fn section(self, title: &str, paragraphs: &[&str], verdicts: &mut Vec<Verdict>) -> Section {
        verdicts.extend(self.verdicts);
        let paragraphs = paragraphs.iter().map(|&paragraph| paragraph.into()).collect();
        Section {
            title: title.into(),
            paragraphs,
            commands: self.commands,
            patterns: self.patterns,
            ..Section::default()
        }
    }
}

fn still_lifes(runner: &mut StudyRunner<'_, '_>, verdicts: &mut Vec<Verdict>) -> Result<Section> {
    let (mut findings, mut curves, most) = (Findings::default(), Vec::new(), runner.by_depth([10, 14, 16]));
    for (option, words) in NEEDS {
        let mut counts: Vec<[f64; 2]> = Vec::new();
        for cells in 1..=most {
            let report = findings.search(runner, &[("still_lifes", &cells.to_string()), (option, "")])?;
            if counts.iter().all(|[_, count]| *count == 0.0) {
                let remark = format!("The fewest. There are {} of that size.", report.count);
                findings.note(format!("still life {words}"), &report, &remark)?;
            }
            counts.push([cells.into(), report.count as f64]);
            // The others differ only in the number of cells.
            findings.commands.truncate(curves.len() + usize::from(cells == most));
        }
        curves.push(Curve::new(words, Style::Measured, counts));
    }
    let panel = Panel::of_curves("Still lifes that need both colours", ["cells", "strict still lifes"], curves);
    let method = "The still lifes of each size up to that of the commands below are all listed, on the whole plane. A \
        still life and its copy with the colours swapped count as two, unless one is a rotation or reflection of the \
        other.";
    let section = findings.section(&panel.title, &[DEFINITIONS, method], verdicts);
    Ok(Section { name: "still-lifes", panel: Some(panel), ..section })
}

fn oscillators(runner: &mut StudyRunner<'_, '_>, verdicts: &mut Vec<Verdict>) -> Result<Section> {
    let boxes: &[_] = runner.by_depth([
        &[(2, "5x5")][..],
        &[(2, "9x9"), (3, "6x6"), (4, "6x5")],
        &[(2, "10x10"), (3, "6x6"), (4, "6x5")],
    ]);
    let mut findings = Findings::default();
    for (option, words) in NEEDS {
        for &(period, size) in boxes {
            let options =
                [("box", size), ("period", &period.to_string()), (option, ""), ("strict", ""), ("smallest", "")];
            let report = findings.search(runner, &options)?;
            findings.note(format!("p{period} oscillator {words}"), &report, &format!("The fewest within {size}."))?;
        }
    }
    let method =
        "Each is the smallest whose generations all lie in a box. A larger box could hold one with fewer cells.";
    Ok(findings.section("The smallest oscillators", &[method], verdicts))
}

fn spaceships(runner: &mut StudyRunner<'_, '_>, verdicts: &mut Vec<Verdict>) -> Result<Section> {
    let all = [("c/2", 13), ("2c/4", 6), ("c/3", 7), ("c/4", 5)];
    let speeds = &all[..runner.by_depth([1, 4, 4])];
    let mut findings = Findings::default();
    for &(speed, max_width) in speeds {
        for width in 1..=max_width {
            let report = findings.search(
                runner,
                &[("speed", speed), ("width", &width.to_string()), ("mixed", ""), ("inseparable", "")],
            )?;
            let remark = format!("It is {width} cells wide, and none is narrower.");
            if findings.note(format!("first {speed} spaceship found"), &report, &remark)? {
                break;
            } else if width < max_width {
                findings.commands.pop();
            } else {
                let quantity = format!("Width with no {speed} spaceship");
                findings.verdicts.push(Verdict::alone(
                    &quantity,
                    exact(width.into()),
                    "There is none this narrow, of any length.",
                ));
            }
        }
    }
    let method = "These ships are unlike Life's, and their colours are also inseparable. So they are not ships of Life \
        in two colours, nor ships of Life side by side. Each width up to that of its command is searched at all \
        lengths.";
    Ok(findings.section("Spaceships that are no union of Life's", &[method], verdicts))
}

pub(super) fn run(runner: &mut StudyRunner<'_, '_>) -> Result<StudyReport> {
    let mut verdicts = Vec::new();
    let sections = [still_lifes, oscillators, spaceships]
        .iter()
        .map(|section| section(runner, &mut verdicts))
        .collect::<Result<Vec<_>>>()?;
    Ok(StudyReport {
        title: "The objects of p2life that need both colours".into(),
        conclusion:
            "Exhaustive searches found these objects, which Life lacks. The table says within what bounds each is \
            the smallest or the narrowest."
                .into(),
        verdicts,
        files: Vec::new(),
        sections,
        citations: &[RULE_SOURCE],
    })
}
