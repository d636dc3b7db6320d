//! `ashlab census`: counts the objects that random soups turn into.

use std::path::PathBuf;
use std::time::Instant;

use ashlab_core::json::CensusJson;
use ashlab_core::{Census, CensusReport, Find, Inquiry, Rule, RuleRanking, is_same_file, with_commas};

use super::analysis_options::AnalysisOptions;
use super::parse_values::{count, expecting, read, whole};
use super::progress::with_progress;
use super::start_flags::RuleFolders;
use crate::wording::in_flag;
use crate::{Result, console};

/// The text shows this many of the commonest objects, and this many soups in each list.
const COMMONEST: usize = 20;
const FINDS: usize = 5;

/// A bare `--soup` of at least this is more likely a slip for `--soups`, and would run for hours.
const MIN_LIKELY_SOUPS: u64 = 100;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab census --soups 100000 -o census.html
  ashlab census --soups 1e7 --symmetry D8_1 --checkpoint d8.census
  ashlab census --catagolue k_abc123 --symmetry D8_1
  ashlab census --rule p2life --mixed --merge-colours
  ashlab census --rule B3/S23..B3678/S2378 -o rules.html")]
pub(crate) struct Args {
    /// How many soups to run [default: 10,000, or 1,000 for each of many rules]
    #[arg(long, value_name = "N")]
    soups: Option<String>,
    /// B3/S23, HighLife, p2life, a .rule file... Repeat it, or give a range as LEAST..GREATEST, to rank many rules
    /// [default: Life]
    #[arg(short, long, value_name = "R")]
    rule: Vec<String>,
    /// The most rules to take from a range, at random [default: 100]
    #[arg(long, value_name = "N", requires = "rule")]
    sample: Option<String>,
    /// Run the soups that apgsearch makes from this root, such as k_abc123; nothing is uploaded
    #[arg(long, value_name = "ROOT")]
    catagolue: Option<String>,
    /// In p2life, count an object together with the one that has its colours swapped
    #[arg(long, alias = "merge-colors")]
    merge_colours: bool,
    /// In p2life, list only the objects that have both colours
    #[arg(long)]
    mixed: bool,
    #[command(flatten)]
    rules: RuleFolders,
    /// The size of a soup, which a symmetry doubles [default: 16x16]
    #[arg(long, value_name = "WxH")]
    soup: Option<String>,
    /// Its share of live cells, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    density: Option<String>,
    /// C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, D4_+4, D4_x1, D4_x4, D8_1, D8_4; on
    /// hexagons D2_xo, C3_1, C6, D6_1, D6_1o, D12; or 8x32, 4x64, 2x128, 1x256, D2_+1_gO1s0 to 2 [default: C1]
    #[arg(long, value_name = "S")]
    symmetry: Option<String>,
    /// Save the counts to FILE as they grow; the same command then resumes from there, also with more soups
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Write a page with pictures as .html, or all counts as .csv; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print one JSON object, with all objects
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    analysis: AnalysisOptions,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let mut census = Census::default();
    (census.catagolue, census.merges_colours, census.only_mixed) =
        (args.catagolue.clone(), args.merge_colours, args.mixed);
    census.soups = read("--soups", &args.soups, count)?.unwrap_or(census.soups);
    census.size = read("--soup", &args.soup, str::parse)?.unwrap_or(census.size);
    census.density = read("--density", &args.density, expecting("a number between 0 and 1"))?.unwrap_or(census.density);
    census.symmetry = read("--symmetry", &args.symmetry, str::parse)?.unwrap_or_default();
    census.checkpoint.clone_from(&args.checkpoint);
    let bare_side =
        args.soup.as_ref().and_then(|size| size.parse::<u64>().ok()).filter(|&side| side >= MIN_LIKELY_SOUPS);
    if let (Some(side), None) = (bare_side, &args.soups) {
        return Err(
            format!("--soup is a size: write --soups {side} for that many soups, or --soup {side}x{side}").into()
        );
    } else if let Some(path) = args.output.iter().find(|path| args.checkpoint.iter().any(|own| is_same_file(own, path)))
    {
        return Err(format!("{} cannot be both an output and the checkpoint", path.display()).into());
    }
    args.output.iter().try_for_each(CensusReport::check_output)?;
    let inquiry = args.analysis.inquiry(census.saved_seed()?)?;
    let rules = rules(args, &inquiry)?;
    if rules.len() > 1 {
        census.soups = if args.soups.is_some() { census.soups } else { RuleRanking::DEFAULT_SOUPS };
        return rank(args, &inquiry, &census, &rules);
    }
    let (rule, started) = (rules.into_iter().next().unwrap_or_default(), Instant::now());
    let (report, interruption) =
        with_progress(Some("soup"), census.soups, |control| inquiry.census(&census, &rule, control))?;
    let seconds = started.elapsed().as_secs_f64();
    let printed = console::print(&match args.json {
        true => interruption.json(CensusJson::new(&report, &census, seconds)?),
        false => text(&report, &census, seconds)?,
    });
    args.output.iter().try_for_each(|path| report.save(path))?;
    printed
}

fn rules(args: &Args, inquiry: &Inquiry) -> Result<Vec<Rule>> {
    let most = read("--sample", &args.sample, whole("a number of rules"))?.unwrap_or(RuleRanking::DEFAULT_SAMPLE);
    args.rules.options(None, None)?;
    let mut rules = Vec::new();
    for text in &args.rule {
        if let Some(range) = inquiry.rules_in(text, most) {
            rules.extend(range.map_err(in_flag("--rule"))?);
            continue;
        }
        let options = args.rules.options(Some(text), None)?;
        if let Some(grid) = options.grid {
            return Err(format!("--rule: a census runs on the plane, not on {grid}").into());
        }
        rules.extend(options.rule);
    }
    Ok(rules)
}

fn rank(args: &Args, inquiry: &Inquiry, census: &Census, rules: &[Rule]) -> Result<()> {
    let (ranking, interruption) =
        with_progress(Some("rule"), rules.len() as u64, |control| inquiry.census_of_rules(census, rules, control))?;
    let settling: Vec<_> = ranking.rules.iter().filter(|score| !score.explosive).collect();
    let mut rows = vec![["rule", "ships", "top period", "kinds", "rare", "speeds"].map(String::from).to_vec()];
    for score in settling.iter().take(COMMONEST) {
        let counts = [score.ships.len() as u64, score.longest_period(), score.kinds as u64, score.rare as u64];
        rows.push(
            [vec![score.rule.to_string()], counts.map(with_commas).into(), vec![score.speeds.join(", ")]].concat(),
        );
    }
    let [all, explosive] = [ranking.rules.len(), ranking.rules.len() - settling.len()].map(with_commas);
    let mut text = format!("seed        {}\nrules       {all}, of which {explosive} are explosive\n", ranking.seed);
    text += &format!("soups       {} for each\n\n{}", with_commas(ranking.soups), console::table(&rows, &[1, 2, 3, 4]));
    text.extend((settling.len() > COMMONEST).then_some("--json or -o FILE.csv lists the others.\n"));
    let printed = console::print(&if args.json { interruption.json(&ranking) } else { text });
    args.output.iter().try_for_each(|path| ranking.save(path))?;
    printed
}

fn text(report: &CensusReport, census: &Census, seconds: f64) -> Result<String> {
    let total = report.total();
    let mut soups = format!("{} of {}", with_commas(report.soups), report.description);
    soups.extend((report.resumed > 0).then(|| format!("; {} were in the checkpoint", with_commas(report.resumed))));
    soups.extend((report.soups < census.soups).then_some("; interrupted"));
    let (kinds, mean) = (with_commas(report.objects.len()), total as f64 / report.soups.max(1) as f64);
    let mut text = format!("rule        {}\nseed        {}\nsoups       {soups}\n", report.rule, report.seed);
    text += &format!("objects     {} of {kinds} kinds, {mean:.2} a soup\n", with_commas(total));
    text += &format!("time        {seconds:.2} s\n\n");
    let mut rows = vec![["count", "share", "name", "apgcode"].map(String::from).to_vec()];
    for tally in report.objects.iter().take(COMMONEST) {
        let share = format!("{:.3}%", 100.0 * tally.count as f64 / total as f64);
        rows.push(vec![with_commas(tally.count), share, tally.name.clone().unwrap_or_default(), tally.apgcode.clone()]);
    }
    text += &console::table(&rows, &[0, 1]);
    if report.objects.len() > COMMONEST {
        text += "--json or -o FILE.csv lists the others.\n";
    }
    let unsettled = format!("Unsettled soups, which add no objects: {}", with_commas(report.unsettled));
    let headings = ["Longest-lived soups", "Rarest objects", &unsettled];
    for (heading, finds) in headings.into_iter().zip([&report.longest, &report.rarest, &report.first_unsettled]) {
        text.extend(finds.first().map(|_| format!("\n{heading}\n")));
        for Find { number, soup, lifespan, object, .. } in finds.iter().take(FINDS) {
            let lived = lifespan.map(|lifespan| format!(": {} generations", with_commas(lifespan)));
            let what = lived.or(object.as_ref().map(|tally| format!(": {tally}")));
            // Any other rule must be named, and random draws depend on a cell's position.
            let rle = if report.rule == Default::default() {
                soup.to_bare_rle()?
            } else {
                soup.to_rle()?.trim_end().replace('\n', "\n    ")
            };
            text += &format!("  soup {}{}\n    {rle}\n", report.soup_name(*number), what.unwrap_or_default());
        }
    }
    Ok(text)
}
