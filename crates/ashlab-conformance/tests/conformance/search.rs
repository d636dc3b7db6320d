//! Each method of search against brute force with the naive evaluator, in random rules of each family.

use std::collections::{BTreeMap, BTreeSet};

use ashlab_base::{Budget, Purpose, Sequence};
use ashlab_core::{BigUint, Control, Pattern, Rule, Search};
use ashlab_engine::Workers;
use ashlab_search::{
    Area, Cell, Cycle, Fixed, LocalRule, Matrix, Mixing, Parent, Progress, Question, Solver, Target, Wanted,
};
use base64::Engine;
use rustc_hash::FxHashMap;

use crate::naive::{self, Surroundings};

/// Sorted.
type Cells = Vec<Cell>;

const MAX_PERIOD: usize = 6;

/// The naive evaluator, which remembers each block.
struct Evaluator {
    rule: naive::Rule,
    known: FxHashMap<([u8; 9], usize), Option<u8>>,
    phases: usize,
}

impl Evaluator {
    fn new(rule: &Rule) -> Self {
        Self { rule: naive::Rule::new(rule), known: FxHashMap::default(), phases: rule.backgrounds().len() }
    }

    /// It is none if a coin is tossed.
    fn step(&mut self, cells: &Cells, generation: usize) -> Option<Cells> {
        let mut blocks = FxHashMap::<[i32; 2], [u8; 9]>::default();
        for &([x, y], state) in cells {
            (0..9).for_each(|place| {
                blocks.entry([x + 1 - place % 3, y + 1 - place / 3]).or_default()[place as usize] = state
            });
        }
        let mut next = Cells::new();
        for (at, block) in blocks {
            let state = *self.known.entry((block, generation % self.phases)).or_insert_with(|| {
                let [now, then] = [0, 1].map(|later| self.rule.background(generation as u128 + later));
                let state_at = &|dx: i64, dy: i64| naive::swap_background(block[(3 * dy + dx + 4) as usize], now);
                let [heads, tails] = [true, false].map(|coin| {
                    self.rule.next_state(&Surroundings { state_at, from_corner: [0; 2], generation: 0, coin: &|| coin })
                });
                (heads == tails).then(|| naive::swap_background(heads, then))
            });
            next.extend((state? != 0).then_some((at, state?)));
        }
        next.sort_unstable();
        Some(next)
    }

    /// The generations of its least period and its shift, if they all lie in the box.
    fn cycle(&mut self, start: &Cells, size: [i32; 2]) -> Option<(Vec<Cells>, [i32; 2])> {
        let mut phases = vec![start.clone()];
        while phases.len() <= MAX_PERIOD {
            let next = self.step(&phases[phases.len() - 1], phases.len() - 1).filter(|next| !next.is_empty())?;
            let shift = [0, 1].map(|axis| next[0].0[axis] - start[0].0[axis]);
            if phases.len() % self.phases == 0 && moved(start, [1, 0, 0, 1], shift) == next {
                return Some((phases, shift));
            } else if next.iter().any(|(at, _)| (0..2).any(|axis| !(0..size[axis]).contains(&at[axis]))) {
                return None;
            }
            phases.push(next);
        }
        None
    }

    fn is_mixed(&mut self, phases: &[Cells], colours: u8) -> bool {
        let recoloured = |cells: &Cells| cells.iter().map(|&(at, _)| (at, 1)).collect::<Cells>();
        let only = |cells: &Cells, colour: u8| cells.iter().copied().filter(|cell| cell.1 == colour).collect::<Cells>();
        let mut differs = |change: &dyn Fn(&Cells) -> Cells| {
            phases.iter().any(|cells| {
                self.step(&change(cells), 0).as_ref().map(change) != self.step(cells, 0).as_ref().map(change)
            })
        };
        differs(&recoloured) && (1..=colours).any(|colour| differs(&|cells| only(cells, colour)))
    }
}

fn moved(cells: &Cells, [a, b, c, d]: Matrix, [dx, dy]: [i32; 2]) -> Cells {
    let mut cells: Cells =
        cells.iter().map(|&([x, y], state)| ([a * x + b * y + dx, c * x + d * y + dy], state)).collect();
    cells.sort_unstable();
    cells
}

/// The image about the centre of a box.
fn turned(cells: &Cells, matrix: Matrix, size: [i32; 2]) -> Cells {
    let far = size.map(|side| side - 1);
    let image = moved(&vec![(far, 0)], matrix, [0, 0])[0].0;
    moved(cells, matrix, [0, 1].map(|axis| (far[axis] - image[axis]) / 2))
}

fn canonical<'a>(phases: impl Iterator<Item = &'a Cells>, symmetries: &[Matrix]) -> Cells {
    let images = phases.flat_map(|cells| symmetries.iter().map(|&matrix| moved(cells, matrix, [0, 0])));
    images.map(|cells| moved(&cells, [1, 0, 0, 1], cells[0].0.map(|along| -along))).min().unwrap()
}

fn all_patterns([width, height]: [i32; 2], states: usize) -> impl Iterator<Item = Cells> {
    (1..states.pow((width * height) as u32)).map(move |number| {
        let cell = |place: i32| ([place / height, place % height], (number / states.pow(place as u32) % states) as u8);
        (0..width * height).map(cell).filter(|cell| cell.1 != 0).collect()
    })
}

/// The solutions, and whether the question was covered. `sat_sixteenths` chooses the method.
fn solve(rule: &LocalRule, question: &Question, wanted: Wanted, sat_sixteenths: Option<u64>) -> (Vec<Cells>, bool) {
    let (workers, should_stop) = (&Workers::new(Some(1.try_into().unwrap())), &|| false);
    let solver =
        Solver { rule, question, wanted, seed: 1, budget: Budget(Some(1 << 30)), workers, should_stop, sat_sixteenths };
    let mut found = Vec::new();
    let is_covered = solver.run(&mut Progress::new(question), &mut |solutions, progress| {
        for cells in solutions {
            if question.is_minimised {
                progress.max_population = progress.max_population.min(cells.len() as u32 - 1);
            }
            found.push(moved(&cells, [1, 0, 0, 1], [0, 0]));
        }
        Ok(wanted != Wanted::One || question.is_minimised || found.is_empty())
    });
    (found, is_covered.unwrap())
}

/// `expected` has each solution where it lies, with its canonical form.
fn check(rule: &LocalRule, question: &Question, expected: &BTreeMap<&Cells, &Cells>) {
    let methods = if rule.rule().states() <= 4 { &[0, 16][..] } else { &[16] };
    for &method in methods {
        let context = format!("{} {question:?} with method {method}", rule.rule());
        let [all, one] = [Wanted::All, Wanted::One].map(|wanted| solve(rule, question, wanted, Some(method)).0);
        let smaller = solve(rule, &Question { is_minimised: true, ..question.clone() }, Wanted::One, Some(method)).0;
        let forms = all.iter().map(|cells| expected.get(cells).unwrap_or_else(|| panic!("{context} gave {cells:?}")));
        assert_eq!(forms.collect::<BTreeSet<_>>(), expected.values().collect(), "{context}");
        assert!(
            one.is_empty() == expected.is_empty()
                && one.iter().chain(&smaller).all(|cells| expected.contains_key(cells)),
            "{context}"
        );
        assert_eq!(smaller.iter().map(Vec::len).min(), expected.keys().map(|cells| cells.len()).min(), "{context}");
    }
}

/// Rules in which few cells are born at the edge of a pattern, so that small boxes hold cycles.
fn random_rules(random: &mut Sequence) -> Vec<Rule> {
    let mut digits = |from: usize, to: usize| {
        (from..=to).filter(|_| random.below(2) == 0).map(|count| count.to_string()).collect::<String>()
    };
    let mut names = vec![
        format!("B3{}/S2{}", digits(4, 8), digits(3, 8)),
        format!("B2{}/S{}", digits(3, 8), digits(0, 8)),
        format!("B2{}/S{}H", digits(3, 6), digits(0, 6)),
        format!("B01{}/S{}", digits(2, 8), digits(0, 6)),
        format!("B2{}/S{}/C3", digits(3, 8), digits(0, 8)),
        format!("B2{}/S{}/C4", digits(3, 8), digits(0, 8)),
        format!("B2{}/S1{}/C5", digits(3, 8), digits(2, 8)),
    ];
    let mut letters = |count: usize, all: &str| {
        let some: String = all.chars().filter(|_| random.below(2) == 0).collect();
        if some.is_empty() { some } else { format!("{count}{some}") }
    };
    names.push(format!(
        "B{}{}/S{}{}{}",
        letters(2, "cekin"),
        letters(3, "cekainyqjr"),
        letters(1, "ce"),
        letters(2, "cekain"),
        letters(3, "cekainyqjr")
    ));
    let mut lives = |block: usize| block.count_ones() > 1 && random.below(block.count_ones().min(3) as usize * 5) > 7;
    let map: Vec<u8> =
        (0..64).map(|byte| (0..8).map(|bit| u8::from(lives(8 * byte + bit)) << (7 - bit)).sum()).collect();
    names.push(format!("MAP{}", base64::engine::general_purpose::STANDARD_NO_PAD.encode(map)));
    let mut table =
        "x=0,y=0,rule=T\n!\n@RULE T\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n".to_owned();
    for _ in 0..30 {
        let states: [_; 6] = std::array::from_fn(|_| random.below(4).saturating_sub(1));
        let is_kept = states[0] > 0 || states[1..5].iter().filter(|&&state| state > 0).count() > 1;
        table.extend(is_kept.then(|| states.map(|state| state.to_string()).join(",") + "\n"));
    }
    names.iter().map(|name| name.parse().unwrap()).chain([Pattern::parse(table).unwrap().rule().clone()]).collect()
}

fn rules() -> Vec<Rule> {
    let mut random = Sequence::new(23, Purpose::RUN, 0);
    // Few random rules have a ship this small.
    let with_ships = ["B2/S0", "B25/S4", "B2-a/S12", "B2in3/S123a", "B34/S34", "/2/3", "B2ce3ai/S23"];
    let named = ["Life", "p2life", "Immigration", "QuadLife", "WireWorld"].into_iter().chain(with_ships);
    random_rules(&mut random).into_iter().chain(named.map(|name| name.parse().unwrap())).collect()
}

/// Returns the periods and shifts that have a cycle.
fn check_cycles(rule: &Rule, size: [i32; 2]) -> BTreeSet<(usize, [i32; 2])> {
    let (local, mut evaluator) = (LocalRule::new(rule).unwrap(), Evaluator::new(rule));
    let (symmetries, mut cycles) = (local.symmetries(), BTreeMap::<_, Vec<_>>::new());
    for (phases, shift) in
        all_patterns(size, rule.states()).filter_map(|cells| evaluator.cycle(&cells, size)).collect::<Vec<_>>()
    {
        let form = canonical(phases.iter().step_by(evaluator.phases), &symmetries);
        let is_mixed = rule.species() > 1 && evaluator.is_mixed(&phases, rule.states() as u8 - 1);
        cycles.entry((phases.len(), shift)).or_default().push((phases, form, is_mixed));
    }
    let present: BTreeSet<_> = cycles.keys().copied().collect();
    let usual = [(2, [0, 0]), (4, [0, 0]), (2, [0, 1]), (4, [-2, 0]), (4, [1, -1])]
        .into_iter()
        .filter(|(period, _)| period % evaluator.phases == 0);
    for (period, shift) in usual.chain(present.iter().copied()).collect::<BTreeSet<_>>() {
        let cycle = Cycle { area: Area::Box(size), period: period as i32, shift, glide: None };
        let (plain, found) =
            (Question::new(Target::Cycle(cycle.clone())), cycles.remove(&(period, shift)).unwrap_or_default());
        let check_those = |question: Question, fits: &dyn Fn(&[Cells], bool) -> bool| {
            let fitting = found.iter().filter(|(phases, _, is_mixed)| fits(phases, *is_mixed));
            check(&local, &question, &fitting.map(|(phases, form, _)| (&phases[0], form)).collect());
        };
        check_those(plain.clone(), &|_, _| true);
        let Some((some, ..)) = found.get(found.len() / 2) else { continue };
        let population = some[0].len() as u32..=some[0].len() as u32 + 1;
        check_those(Question { population: population.clone(), ..plain.clone() }, &|phases, _| {
            population.contains(&(phases[0].len() as u32))
        });
        let (cell, generation) = (some[period - 1][0], period as i32 - 1);
        let fixed = vec![Fixed { cell, generation }, Fixed { cell: ([1, 1], 0), generation: 0 }];
        check_those(Question { fixed, ..plain.clone() }, &|phases, _| {
            phases[period - 1].contains(&cell) && phases[0].iter().all(|cell| cell.0 != [1, 1])
        });
        if (2..4).contains(&rule.species()) {
            check_those(
                Question { mixings: vec![Mixing::UnlikeOneColour, Mixing::UnlikeEachColour], ..plain.clone() },
                &|_, is_mixed| is_mixed,
            );
        }
        let keeps_box = |matrix: &&Matrix| {
            matrix.iter().map(|factor| factor.abs()).sum::<i32>() == 2 && (matrix[0] != 0 || size[0] == size[1])
        };
        for &matrix in symmetries[1..]
            .iter()
            .filter(keeps_box)
            .filter(|&&matrix| moved(&vec![(shift, 0)], matrix, [0, 0])[0].0 == shift)
        {
            check_those(Question { symmetry: vec![matrix], ..plain.clone() }, &|phases, _| {
                turned(&phases[0], matrix, size) == phases[0]
            });
            if period % (2 * evaluator.phases) == 0
                && matrix[1] == matrix[2]
                && shift.iter().all(|along| along % 2 == 0)
            {
                let image =
                    |cells: &Cells| moved(&turned(cells, matrix, size), [1, 0, 0, 1], shift.map(|along| along / 2));
                let target = Target::Cycle(Cycle { glide: Some(matrix), ..cycle.clone() });
                check_those(Question::new(target), &|phases, _| image(&phases[0]) == phases[period / 2]);
            }
        }
    }
    present
}

#[test]
fn all_cycles_in_a_small_box_are_those_of_brute_force() {
    let mut kinds = BTreeSet::new();
    for (number, rule) in rules().iter().enumerate() {
        let sizes = match rule.states() {
            2 => [[4, 4], [3, 5], [5, 3]],
            3 => [[3, 3], [2, 5], [3, 3]],
            4 => [[2, 4], [4, 2], [2, 3]],
            _ => [[2, 3], [3, 2], [2, 3]],
        };
        kinds.extend(check_cycles(rule, sizes[number % 3]));
    }
    assert!(kinds.iter().filter(|(_, shift)| *shift != [0, 0]).count() >= 8 && kinds.len() >= 14, "{kinds:?}");
}

#[test]
fn all_parents_within_a_margin_are_those_of_brute_force() {
    let mut parents_seen = 0;
    for (number, rule) in rules().iter().enumerate() {
        let (local, mut evaluator, generations) = (LocalRule::new(rule).unwrap(), Evaluator::new(rule), 1 + number % 2);
        let (size, margin) = [([2, 2], 1), ([1, 1], 1), ([2, 3], 0)][(rule.states() - 2).min(2)];
        let mut parents = BTreeMap::<Cells, Vec<Cells>>::new();
        for cells in all_patterns(size.map(|side| side + 2 * margin), rule.states()) {
            let cells = moved(&cells, [1, 0, 0, 1], [-margin; 2]);
            let child =
                (0..generations).try_fold(cells.clone(), |cells, generation| evaluator.step(&cells, generation));
            let fits =
                |child: &Cells| child.iter().all(|(at, _)| (0..2).all(|axis| (0..size[axis]).contains(&at[axis])));
            child.filter(fits).into_iter().for_each(|child| parents.entry(child).or_default().push(cells.clone()));
        }
        for cells in all_patterns(size, rule.states()).step_by(rule.states().pow((size[0] * size[1]) as u32) / 5 + 1) {
            let expected = parents.remove(&cells).unwrap_or_default();
            let parent = Parent { cells, size, generations: generations as i32, margin, phase: 0, is_partial: false };
            check(
                &local,
                &Question::new(Target::Parent(parent)),
                &expected.iter().map(|cells| (cells, cells)).collect(),
            );
            parents_seen += expected.len();
        }
    }
    assert!(parents_seen > 1000);
}

/// The forms of all solutions.
fn forms(rule: &LocalRule, question: &Question, sat_sixteenths: u64) -> BTreeSet<Cells> {
    let (mut evaluator, symmetries) = (Evaluator::new(rule.rule()), rule.symmetries());
    let mut form = |cells: &Cells| {
        canonical(evaluator.cycle(&moved(cells, [1, 0, 0, 1], [99, 99]), [999, 999]).unwrap().0.iter(), &symmetries)
    };
    solve(rule, question, Wanted::All, Some(sat_sixteenths)).0.iter().map(&mut form).collect()
}

fn cycle(area: Area, period: i32, shift: [i32; 2]) -> Question {
    Question::new(Target::Cycle(Cycle { area, period, shift, glide: None }))
}

#[test]
fn turns_of_hexagons_give_the_symmetric_ones_among_all_solutions() {
    let rule = LocalRule::new(&"B2o/S2m34H".parse().unwrap()).unwrap();
    let (plain, size) = (cycle(Area::Box([5, 5]), 2, [0, 0]), [5, 5]);
    // A fixed cell keeps each solution at its place.
    let plain = Question { fixed: vec![Fixed { cell: ([4, 0], 0), generation: 0 }], ..plain };
    let all = solve(&rule, &plain, Wanted::All, None).0;
    for matrix in [[0, -1, 1, -1], [1, -1, 1, 0]] {
        let symmetric: Vec<_> = all.iter().filter(|cells| turned(cells, matrix, size) == **cells).collect();
        assert!(!symmetric.is_empty());
        check(
            &rule,
            &Question { symmetry: vec![matrix], ..plain.clone() },
            &symmetric.iter().map(|&cells| (cells, cells)).collect(),
        );
    }
}

/// These boxes are long enough for the table of dead ends to matter.
#[test]
fn backtracking_and_sat_agree_beyond_the_reach_of_brute_force() {
    for (rule, size, period, shift) in [
        ("Life", [3, 11], 2, [0, 0]),
        ("Life", [11, 5], 4, [2, 0]),
        ("Life", [4, 9], 4, [1, 1]),
        ("B2/S", [4, 9], 1, [0, 1]),
        ("p2life", [3, 7], 2, [0, 0]),
    ] {
        let (rule, question) = (LocalRule::new(&rule.parse().unwrap()).unwrap(), cycle(Area::Box(size), period, shift));
        let by_sat = forms(&rule, &question, 16);
        assert!(!by_sat.is_empty() && by_sat == forms(&rule, &question, 0), "{} {question:?}", rule.rule());
    }
}

#[test]
fn ships_of_any_length_are_found_by_rows_and_by_cells_wherever_a_box_has_one() {
    let mut outcomes = [0, 0];
    for rule in rules().iter().filter(|rule| rule.states() == 2 && rule.backgrounds().len() == 1) {
        let (local, mut evaluator) = (LocalRule::new(rule).unwrap(), Evaluator::new(rule));
        let cases = [
            (4, 2, [0, -1], false),
            (5, 4, [2, 0], false),
            (4, 3, [0, 1], false),
            (7, 2, [0, 1], true),
            (6, 3, [0, -1], true),
            (4, 3, [1, -1], false),
        ];
        for (width, period, shift, is_symmetric) in
            cases.into_iter().filter(|case| !case.3 || local.has_symmetry([-1, 0, 0, 1]))
        {
            let symmetry = Vec::from_iter(is_symmetric.then_some([-1, 0, 0, 1]));
            let band = Question { symmetry: symmetry.clone(), ..cycle(Area::Band(width), period, shift) };
            // A bound on the population rules out the search by rows.
            let [(found, is_covered), by_cells] = [u32::MAX, 9999]
                .map(|max| solve(&local, &Question { population: 0..=max, ..band.clone() }, Wanted::One, None));
            assert!(found.is_empty() == by_cells.0.is_empty() && is_covered == found.is_empty(), "{rule} {band:?}");
            for cells in found.iter().chain(&by_cells.0) {
                let (phases, moves) = evaluator.cycle(&moved(cells, [1, 0, 0, 1], [999, 999]), [9999, 9999]).unwrap();
                assert_eq!((phases.len() as i32, moves), (period, shift), "{rule} {band:?}");
            }
            let size = match shift {
                [0, _] => [width, 10],
                [_, 0] => [10, width],
                _ => [2, 3],
            };
            let in_box =
                solve(&local, &Question { symmetry, ..cycle(Area::Box(size), period, shift) }, Wanted::One, None).0;
            assert!(in_box.is_empty() || !found.is_empty(), "{rule} {band:?}");
            outcomes[usize::from(found.is_empty())] += 1;
        }
    }
    assert!(outcomes[0] >= 5 && outcomes[1] >= 5, "{outcomes:?}");
}

#[test]
fn the_smallest_in_a_long_box_or_a_band_has_no_smaller_one() {
    let (mut random, mut found) = (Sequence::new(5, Purpose::RUN, 0), 0);
    let mut digits =
        |from: usize| (from..=8).filter(|_| random.below(2) == 0).map(|count| count.to_string()).collect::<String>();
    let random = (0..12).map(|_| format!("B3{}/S2{}", digits(5), digits(3)));
    for name in ["Life", "B358/S24578", "B25/S457", "B2/S"].map(String::from).into_iter().chain(random) {
        let rule = LocalRule::new(&name.parse().unwrap()).unwrap();
        let areas = [[4, 7], [5, 7], [5, 8], [3, 12]].map(|size| cycle(Area::Box(size), 1, [0, 0]));
        let ships = [(1, 1), (2, 1), (4, 2)].map(|(period, rows)| cycle(Area::Band(5), period, [0, rows]));
        for question in areas.into_iter().chain([cycle(Area::Box([4, 8]), 2, [0, 0])]).chain(ships) {
            let all = solve(&rule, &Question { is_minimised: true, ..question.clone() }, Wanted::One, Some(0)).0;
            let Some(least) = all.iter().map(Vec::len).min() else { continue };
            let smaller = Question { population: 0..=least as u32 - 1, ..question };
            assert_eq!(solve(&rule, &smaller, Wanted::One, Some(0)), (Vec::new(), true), "{name} {smaller:?}");
            found += 1;
        }
    }
    assert!(found > 50);
}

#[test]
fn all_ships_of_a_width_are_those_of_a_long_box() {
    for (rule, speed, width, cells) in [("B36/S23568", "c/2", 5, 24), ("B25/S457", "c", 6, 14), ("Life", "2c/4", 6, 20)]
    {
        let codes = |options: &[(&str, &str)]| {
            let mut search = with!(Search::default(), speed: Some(speed.into()), strict: true);
            options.iter().for_each(|(name, value)| search.set_option(name, value).unwrap());
            let finds = crate::inquiry().search(&search, &rule.parse().unwrap(), &Control::default()).unwrap().finds;
            let small = finds.into_iter().filter(|find| find.pattern.population() <= BigUint::from(cells as u32));
            small.map(|find| find.identity.unwrap().apgcode.unwrap()).collect::<BTreeSet<_>>()
        };
        let [width, size, cells] = [width.to_string(), format!("{width}x30"), cells.to_string()];
        let in_box = codes(&[("box", &size), ("max_population", &cells), ("all", "")]);
        assert!(!in_box.is_empty());
        assert_eq!(codes(&[("width", &width), ("max_population", &cells), ("all", "")]), in_box, "{rule}");
        if rule == "B36/S23568" {
            assert_eq!(codes(&[("width", &width), ("count", "2")]).len(), 2);
        }
    }
}

#[test]
fn grown_still_lifes_include_every_strict_one_of_a_box() {
    let mut total = 0;
    for rule in rules().iter().filter(|rule| rule.states() <= 3 && rule.backgrounds().len() == 1) {
        let symmetries = LocalRule::new(rule).unwrap().symmetries();
        let forms = |search: Search| -> BTreeSet<Cells> {
            let finds = crate::inquiry().search(&search, rule, &Control::default()).unwrap().finds;
            let cells = |pattern: &Pattern| {
                pattern.cells().unwrap().into_iter().map(|(at, state)| (at.map(|along| along as i32), state)).collect()
            };
            finds.iter().map(|find| canonical([cells(&find.pattern)].iter(), &symmetries)).collect()
        };
        let grown = forms(with!(Search::default(), still_lifes: Some(4)));
        let bounded =
            with!(Search::default(), min_population: Some(4), max_population: Some(4), all: true, strict: true);
        assert_eq!(grown, forms(with!(bounded, box_size: Some("7x7".parse().unwrap()))), "{rule}");
        total += grown.len();
    }
    assert!(total > 50);
}
