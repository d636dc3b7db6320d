//! A round robin of strategies in the two-player game. Levene and Roussos asked how to overpower an opponent, and how
//! to live beside one.

use ashlab_base::{Purpose, Result, Sequence, wilson_limits, with_commas};
use ashlab_format::render::{Axis, Content, Curve, Panel, Style};
use ashlab_game::Mode;
use itertools::Itertools;

use super::StudyRunner;
use super::game_pairings::{Pairing, Played, play_all};
use super::game_shapes::{SURVEYED_MOVE, shape_effects, shape_names};
use super::report::{Section, StudyReport, Verdict};
use crate::least_squares::dot;
use crate::statistics::{Estimate, Moments, mean};

/// The strategies come first.
const PLAYERS: [&str; 11] =
    ["attack", "defend", "build", "mirror", "cooperate", "retaliate", "random", "easy", "medium", "hard", "expert"];
const STRATEGIES: usize = 6;

/// The steps of the replicator equation, and the share that a player must then have to count as a survivor.
const STEPS: usize = 1000;
const PLOTTED_STEPS: usize = 100;
const SURVIVING_SHARE: f64 = 0.01;
const RESAMPLES: usize = 200;

const SURVEYED_BOT: &str = "medium";
const SURVEYED_GAMES_IN_JOB: u64 = 100;

const SOURCES: [&str; 2] = [
    "The game and the question are from M. Levene and G. Roussos, A two-player game of life, International Journal of \
     Modern Physics C 14, 195 (2003). They give no figures for it.",
    "The replicator equation is used in its discrete form: each share is multiplied by its mean payoff, and the shares \
     are then scaled to add up to 1.",
];

/// What a player gets from a game.
struct Payoff {
    name: &'static str,
    /// The stem of the names of the files about its population.
    population_name: &'static str,
    title: &'static str,
    mode: Mode,
    meaning: &'static str,
    /// For the first player, and for the second.
    of: fn(&Played) -> [f64; 2],
}

const PAYOFFS: [Payoff; 3] = [
    Payoff {
        name: "duel",
        population_name: "duel-population",
        title: "Score in a duel, in %",
        mode: Mode::Duel,
        meaning: "A win counts 100, and a draw 50.",
        of: |game| [100.0 * game.score, 100.0 - 100.0 * game.score],
    },
    Payoff {
        name: "coexist",
        population_name: "coexist-population",
        title: "Shared score in coexist",
        mode: Mode::Coexist,
        meaning: "After each move, both players score the smaller population.",
        of: |game| [game.score; 2],
    },
    Payoff {
        name: "tokens",
        population_name: "tokens-population",
        title: "Own tokens at the end of coexist",
        mode: Mode::Coexist,
        meaning: "These are the same games, for players who care only for their own colour.",
        of: |game| game.tokens,
    },
];

/// For each player against each, its mean payoff over both colours from each start.
struct Table(Vec<Vec<Vec<f64>>>);

fn estimate(values: impl IntoIterator<Item = f64>) -> Estimate {
    let mut moments = Moments::default();
    values.into_iter().for_each(|value| moments.add(value));
    moments.estimate().unwrap_or(Estimate::new(f64::NAN, None, 0))
}

impl Table {
    fn new(payoff: &Payoff, pairs: &[(usize, usize)], games: &[Vec<Played>]) -> Self {
        let mut table = vec![vec![Vec::new(); PLAYERS.len()]; PLAYERS.len()];
        for (&(first, second), games) in pairs.iter().zip(games) {
            let of = |player: usize| {
                games.chunks(2).map(|both| mean(both.iter().map(|game| (payoff.of)(game)[player]))).collect()
            };
            (table[first][second], table[second][first]) = (of(0), of(1));
        }
        Self(table)
    }

    fn starts(&self) -> usize {
        self.0[0][0].len()
    }

    /// A player's payoff against all the strategies.
    fn against_strategies(&self, player: usize) -> Estimate {
        estimate((0..self.starts()).map(|start| mean(self.0[player][..STRATEGIES].iter().map(|cell| cell[start]))))
    }

    /// The shares of the first `players` at each step, from equal ones, with the payoffs from these `starts`.
    fn evolve(&self, players: usize, starts: &[usize]) -> Vec<Vec<f64>> {
        let row = |row: &Vec<Vec<f64>>| -> Vec<f64> {
            row[..players].iter().map(|cell| mean(starts.iter().map(|&start| cell[start]))).collect()
        };
        let payoffs: Vec<_> = self.0[..players].iter().map(row).collect();
        let next = |shares: &Vec<f64>| {
            let weights: Vec<_> = payoffs.iter().zip(shares).map(|(row, share)| share * dot(row, shares)).collect();
            let total: f64 = weights.iter().sum();
            Some(if total > 0.0 { weights.iter().map(|weight| weight / total).collect() } else { shares.clone() })
        };
        std::iter::successors(Some(vec![1.0 / players as f64; players]), next).take(STEPS + 1).collect()
    }

    /// Each player's last share, and in what share of resamples of the starts it survives.
    fn survival(&self, players: usize, seed: u64) -> Vec<[f64; 2]> {
        let (starts, mut draws) = (self.starts(), Sequence::new(seed, Purpose::INFERENCE, 0));
        let last = |starts: Vec<usize>| self.evolve(players, &starts).swap_remove(STEPS);
        let resampled: Vec<_> =
            (0..RESAMPLES).map(|_| last((0..starts).map(|_| draws.below(starts)).collect())).collect();
        let survives =
            |player: usize| mean(resampled.iter().map(|shares| f64::from(shares[player] >= SURVIVING_SHARE)));
        last((0..starts).collect()).into_iter().enumerate().map(|(player, share)| [share, survives(player)]).collect()
    }
}

fn names_axis(label: &str, names: impl IntoIterator<Item = impl ToString>) -> Axis {
    Axis { label: label.into(), names: names.into_iter().map(|name| name.to_string()).collect() }
}

fn payoff_section(payoff: &Payoff, table: &Table, method: &str, command: String) -> Section {
    // The mean and its limits. A score often has no spread in a sample, so it gets Wilson's.
    let cell = |player: usize, other: usize| {
        let found = estimate(table.0[player][other].iter().copied());
        let [low, high] = match payoff.mode {
            Mode::Duel if player != other => {
                wilson_limits(found.mean / 100.0, table.starts() as f64).map(|share| 100.0 * share)
            }
            _ => found.limits().unwrap_or([found.mean; 2]),
        };
        [found.mean, low, high]
    };
    let all = || (0..PLAYERS.len()).cartesian_product(0..PLAYERS.len());
    let content = Content::Heat(
        "payoff".into(),
        all().map(|(other, player)| Some(cell(PLAYERS.len() - 1 - player, other)[0])).collect(),
    );
    let short_names = PLAYERS.map(|name| if name.len() > 7 { format!("{}.", &name[..4]) } else { name.into() });
    let axes = [names_axis("opponent", short_names), names_axis("player", PLAYERS.iter().rev())];
    let shown = |[mean, low, high]: [f64; 3]| format!("{mean:.0} ({low:.0} to {high:.0})");
    let row = |player: usize| {
        [PLAYERS[player].into()].into_iter().chain((0..STRATEGIES).map(|other| shown(cell(player, other)))).collect()
    };
    let header = ["player, against"].iter().chain(&PLAYERS[..STRATEGIES]).map(ToString::to_string).collect();
    let data_row = |(player, other): (usize, usize)| {
        let names = [player, other].map(|player| PLAYERS[player].to_owned());
        names.into_iter().chain(cell(player, other).map(|number| number.to_string())).collect()
    };
    let data_header = ["player", "opponent", "payoff", "low", "high"].map(String::from).to_vec();
    let panel = Panel { title: payoff.title.into(), axes, content };
    let words = format!("{} {method} The table has 95% intervals, and the plot has every pair.", payoff.meaning);
    Section {
        table: [header].into_iter().chain((0..PLAYERS.len()).map(row)).collect(),
        data: [data_header].into_iter().chain(all().map(data_row)).collect(),
        ..Section::new(payoff.name, panel, vec![words], vec![command])
    }
}

/// Also returns the strategies that survive without the bots, in words.
fn population_section(payoff: &Payoff, table: &Table, seed: u64, command: String) -> (Section, String) {
    let history = table.evolve(STRATEGIES, &(0..table.starts()).collect_vec());
    let curve = |player: usize| {
        let points = history.iter().take(PLOTTED_STEPS + 1).enumerate();
        Curve::new(PLAYERS[player], Style::Line, points.map(|(step, shares)| [step as f64, shares[player]]))
    };
    let title = format!("A population, by {}", payoff.title.trim_end_matches(", in %").to_lowercase());
    let panel = Panel::of_curves(&title, ["step", "share of the population"], (0..STRATEGIES).map(curve).collect());
    let [alone, with_bots] = [STRATEGIES, PLAYERS.len()].map(|players| table.survival(players, seed));
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let row = |(player, name): (usize, &&str)| {
        let own = [alone.get(player), with_bots.get(player)];
        let cells =
            own.into_iter().flat_map(|found| found.map_or(["–".into(), "–".into()], |found| found.map(percent)));
        [name.to_string()].into_iter().chain(cells).collect()
    };
    let header = [
        "player",
        "last share",
        "resamples survived",
        "with the bots: last share",
        "with the bots: resamples survived",
    ];
    let method = format!(
        "The players start with equal shares, and multiply in proportion to their payoff against the whole population, for \
         {} steps. One survives if it then has {} of it. To show how sure that is, the starts were resampled {RESAMPLES} \
         times. The plot has the first steps without the bots.",
        with_commas(STEPS),
        percent(SURVIVING_SHARE)
    );
    let survivors = PLAYERS.iter().zip(&alone).filter(|(_, [share, _])| *share >= SURVIVING_SHARE);
    let section = Section {
        table: [header.map(String::from).to_vec()].into_iter().chain(PLAYERS.iter().enumerate().map(row)).collect(),
        ..Section::new(payoff.population_name, panel, vec![method], vec![command])
    };
    (section, survivors.map(|(name, _)| name).join(" and "))
}

fn match_command(
    runner: &StudyRunner<'_, '_>,
    Pairing { mode, bots: [first, second], seed, .. }: &Pairing,
    games: u64,
) -> String {
    let options = [("game", mode.to_string()), ("games", games.to_string()), ("seed", seed.to_string())];
    runner.wording.call(&format!("match {first} {second}"), &options)
}

fn shapes_section(runner: &mut StudyRunner<'_, '_>) -> Result<(Section, Vec<Verdict>)> {
    let (starts, seed) = (runner.by_depth([400, 40_000, 400_000]), runner.next_settings().seed);
    let pairing = |job: u64| Pairing {
        mode: Mode::Duel,
        bots: [SURVEYED_BOT; 2].map(String::from),
        seed,
        games: job * SURVEYED_GAMES_IN_JOB..(job + 1) * SURVEYED_GAMES_IN_JOB,
        counts_shapes: true,
    };
    let pairings: Vec<_> = (0..2 * starts / SURVEYED_GAMES_IN_JOB).map(pairing).collect();
    runner.runs.note("counting shapes");
    let effects = shape_effects(&play_all(&pairings, &mut runner.runs)?.into_iter().flatten().collect_vec());
    let points = effects.iter().enumerate().map(|(place, effect)| effect.point(place as f64)).collect();
    let curve = Curve { name: "effect of one more".into(), points, style: Style::Dots, colour: None };
    let axes = [names_axis("number of the shape", 1..=effects.len()), "change in the chance of a win, in %".into()];
    let panel = Panel { title: "The shapes that foretell a win".into(), axes, content: Content::Curves(vec![curve]) };
    let method = format!(
        "{SURVEYED_BOT} played itself in {} duels, and the shapes of both colours were counted after move {SURVEYED_MOVE}. \
         The result was regressed on the differences of all counts at once. So an effect is that of one more such \
         shape with the same number of tokens, and it is a sign of a win, which need not be a cause. A named shape \
         counts only if no other token touches it.",
        with_commas(starts)
    );
    let limits = |effect: &Estimate| effect.limits().unwrap_or([0.0; 2]);
    let verdict = |(name, effect): (&str, &Estimate)| {
        let words = match limits(effect) {
            [low, _] if low > 0.0 => "Foretells a win.",
            [_, high] if high < 0.0 => "Foretells a loss.",
            [low, high] if low == high => "It did not occur.",
            _ => "No clear effect.",
        };
        Verdict::alone(&format!("Chance of a win, in %: one more {name}"), *effect, words)
    };
    let data_row = |(name, effect): (&str, &Estimate)| {
        vec![name.into(), effect.mean.to_string(), effect.interval.unwrap_or(0.0).to_string()]
    };
    let header = ["shape", "effect", "95% interval"].map(String::from).to_vec();
    let row = |(number, (name, effect)): (usize, (&str, &Estimate))| {
        vec![number.to_string(), name.into(), effect.to_string()]
    };
    let table_header = ["number", "shape", "effect"].map(String::from).to_vec();
    let section = Section {
        table: [table_header].into_iter().chain((1..).zip(shape_names().zip(&effects)).map(row)).collect(),
        data: [header].into_iter().chain(shape_names().zip(&effects).map(data_row)).collect(),
        ..Section::new("shapes", panel, vec![method], vec![match_command(runner, &pairings[0], 2 * starts)])
    };
    Ok((section, shape_names().zip(&effects).map(verdict).collect()))
}

pub(super) fn run(runner: &mut StudyRunner<'_, '_>) -> Result<StudyReport> {
    let (games, positions) = runner.by_depth([(4, 1000), (100, 10_000), (1000, 10_000)]);
    let name = |player: usize| match PLAYERS[player] {
        name @ ("hard" | "expert") => format!("{name}:{positions}"),
        name => name.into(),
    };
    let pairs: Vec<_> =
        (0..PLAYERS.len()).flat_map(|first| (first..PLAYERS.len()).map(move |second| (first, second))).collect();
    let method = format!(
        "Each pair played {games} games: the same starts for all, each with both colours. hard and expert had {} positions \
         for a move. The command repeats one pair, and any other has the same seed.",
        with_commas(positions)
    );
    let (mut sections, mut verdicts, mut survivors) = (Vec::new(), Vec::new(), Vec::new());
    for mode in [Mode::Duel, Mode::Coexist] {
        let seed = runner.next_settings().seed;
        let pairing = |&(first, second): &(usize, usize)| Pairing {
            mode,
            bots: [name(first), name(second)],
            seed,
            games: 0..games,
            counts_shapes: false,
        };
        let pairings: Vec<_> = pairs.iter().map(pairing).collect();
        runner.runs.note(&format!("playing every pair in {mode}"));
        let (played, command) = (play_all(&pairings, &mut runner.runs)?, match_command(runner, &pairings[1], games));
        for payoff in PAYOFFS.iter().filter(|payoff| payoff.mode == mode) {
            let table = Table::new(payoff, &pairs, &played);
            let ranked = (0..STRATEGIES).map(|player| (PLAYERS[player], table.against_strategies(player)));
            let ranked = ranked.sorted_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
            verdicts.extend((1..).zip(ranked).map(|(rank, (name, found))| {
                Verdict::alone(
                    &format!("{}: {name}", payoff.title),
                    found,
                    &format!("Rank {rank} against the strategies."),
                )
            }));
            let (population, words) = population_section(payoff, &table, seed, command.clone());
            sections.extend([payoff_section(payoff, &table, &method, command.clone()), population]);
            survivors.push(words);
        }
    }
    let (shapes, effects) = shapes_section(runner)?;
    Ok(StudyReport {
        title: "Strategies in the two-player game".into(),
        conclusion: format!(
            "When the six strategies compete as a population, the survivors are: {} in duels; {} for the shared score of \
             coexist; and {} if each counts only its own tokens there.{}",
            survivors[0],
            survivors[1],
            survivors[2],
            runner.by_depth([" A quick study has too few games to rely on.", "", ""])
        ),
        verdicts: [verdicts, effects].concat(),
        files: Vec::new(),
        sections: sections.into_iter().chain([shapes]).collect(),
        citations: &SOURCES,
    })
}
