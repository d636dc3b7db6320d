//! Golly's `bgolly` as an independent check. `scripts/test` installs it and runs these tests.

use std::process::Command;

use crate::Folder;

/// Runs a file to an absolute generation, saves the result as `golly.rle`, and returns what was printed.
fn bgolly(folder: &Folder, file: &str, generation: u64) -> String {
    bgolly_with("QuickLife", folder, file, generation)
}

fn bgolly_with(algorithm: &str, folder: &Folder, file: &str, generation: u64) -> String {
    let mut command = Command::new("bgolly");
    command.args(["-a", algorithm, "-s", "./", "-i", "1", "-m", &generation.to_string(), "-o", "golly.rle", file]);
    let output = command.current_dir(folder.path("")).output().expect("bgolly must be installed");
    assert!(output.status.success(), "{}", folder.read(file).lines().take(3).collect::<String>());
    String::from_utf8(output.stdout).unwrap()
}

/// bgolly writes no position, so this leaves it out. On a bounded grid a wrong one soon changes the cells.
fn shape(folder: &Folder, options: &str) -> String {
    folder.rle(options).lines().skip(2).collect()
}

#[test]
#[ignore = "needs bgolly"]
fn random_rules_and_soups_agree_on_every_grid() {
    let folder = Folder::new();
    for seed in 1..=90u64 {
        let bits = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 20;
        let counts = |first: u64, mask: u64| {
            (first..9).filter(|n| mask >> n & 1 == 1).map(|n| n.to_string()).collect::<String>()
        };
        let rule = if seed < 10 { "B3/S23".into() } else { format!("B{}/S{}", counts(1, bits), counts(0, bits >> 9)) };
        let size = format!("{}x{}", 1 + (bits >> 18) % 140, 1 + (bits >> 28) % 70);
        let grid = [format!("torus:{size}"), format!("box:{size}"), "plane".into()][seed as usize % 3].clone();
        folder.run(&format!("--soup {size} --rule {rule} --grid {grid} --seed {seed} -g 0 -o start.rle"));
        bgolly(&folder, "start.rle", 37);
        assert_eq!(shape(&folder, "start.rle -g 37"), shape(&folder, "golly.rle -g 0"), "{rule} on {grid}");
    }
}

#[test]
#[ignore = "needs bgolly"]
fn golly_resumes_a_run_at_its_position_and_generation() {
    let folder = Folder::new();
    folder.run("r-pentomino --grid box:61x40 -g 30 -o half.rle");
    let printed = bgolly(&folder, "half.rle", 300);
    assert!(printed.contains("\n30: ") && !printed.contains("\n29: "), "{printed}");
    assert_eq!(shape(&folder, "r-pentomino --grid box:61x40 -g 300"), shape(&folder, "golly.rle -g 0"));
}

#[test]
#[ignore = "needs bgolly"]
fn files_without_a_position_are_placed_as_golly_places_them() {
    let folder = Folder::new();
    for header in ["x = 3, y = 3", "x = 8, y = 5", "x = 99, y = 3", "x = 0, y = 0"] {
        for grid in ["P20,21", "P21,20"] {
            folder.write("start.rle", format!("{header}, rule = B1/S1:{grid}\nb2o$2o$bo!\n"));
            bgolly(&folder, "start.rle", 25);
            assert_eq!(shape(&folder, "start.rle -g 25"), shape(&folder, "golly.rle -g 0"), "{header} on {grid}");
        }
    }
}

#[test]
#[ignore = "needs bgolly"]
fn other_two_state_notations_agree() {
    let folder = Folder::new();
    let lopsided = format!("MAP{}A", "Ax3/k+9Qz0bR7uLm5".repeat(5));
    let letters = ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"];
    let arrangements =
        (1..).zip(letters).flat_map(|(count, letters)| letters.chars().map(move |letter| format!("{count}{letter}")));
    let rules = arrangements
        .map(|arrangement| format!("B{arrangement}/S{arrangement}"))
        .chain(["W22", "W30", "W110", "B2-a/S12", "B13/S012V", "B245/S3H", &lopsided].map(String::from));
    for rule in rules {
        folder.run(&format!("--soup 60x60 --rule {rule} --seed 1 -g 0 -o start.rle"));
        bgolly(&folder, "start.rle", 1);
        assert_eq!(shape(&folder, "start.rle -g 1"), shape(&folder, "golly.rle -g 0"), "{rule}");
    }
}

#[test]
#[ignore = "needs bgolly"]
fn macrocell_files_go_to_golly_and_back_in_their_place() {
    let folder = Folder::new();
    folder.run("acorn -g 1000 -o start.rle -o start.mc");
    for start in ["start.rle", "start.mc"] {
        let options = ["-a", "HashLife", "-m", "5096", "-i", "4096", "-o", "golly.mc", start];
        assert!(Command::new("bgolly").args(options).current_dir(folder.path("")).output().unwrap().status.success());
        assert_eq!(folder.rle("golly.mc -g 0"), folder.rle("acorn -g 5096"), "{start}");
    }
}

/// A seeded source of choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Some counts from `first` to `last`, perhaps with Hensel's letters.
    fn counts(&mut self, first: usize, last: usize, lettered: bool) -> String {
        let letters = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce", ""];
        let item = |count: usize| {
            let chosen: String = letters[count].chars().filter(|_| lettered && self.below(3) == 0).collect();
            let sign = if chosen.is_empty() { "" } else { self.pick(&["", "-"]) };
            if self.below(5) < 2 { format!("{count}{sign}{chosen}") } else { String::new() }
        };
        (first..=last).map(item).collect()
    }

    /// The digits of a MAP rule that leaves empty space empty.
    fn map(&mut self, length: usize) -> String {
        let digits = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        format!("MAPA{}A", (2..length).map(|_| char::from(self.pick(digits))).collect::<String>())
    }

    fn table(&mut self) -> String {
        let (neighbourhood, inputs, symmetries): (_, _, &[_]) =
            self.pick(&[
                (
                    "Moore",
                    9,
                    &[
                        "none",
                        "permute",
                        "rotate4",
                        "rotate8",
                        "rotate4reflect",
                        "rotate8reflect",
                        "reflect_horizontal",
                    ][..],
                ),
                ("vonNeumann", 5, &["none", "permute", "rotate4", "rotate4reflect", "reflect_horizontal"]),
                ("hexagonal", 7, &["none", "permute", "rotate2", "rotate3", "rotate6", "rotate6reflect"]),
                ("oneDimensional", 3, &["none", "permute", "reflect"]),
            ]);
        let head = format!("@TABLE\nn_states:4\nneighborhood:{neighbourhood}\nsymmetries:{}\n", self.pick(symmetries));
        let variables = "var p={2,1}\nvar q={3,0,p}\nvar a={q}\nvar b={q}\nvar c={0,1,3}\nvar d={0,2}\n";
        let line = |_| {
            let mut items: Vec<_> = (0..inputs).map(|_| self.pick(&["0", "1", "p", "q", "a", "b", "c", "d"])).collect();
            items[self.below(inputs) as usize] = self.pick(&["1", "3", "p"]);
            let (copied, fixed) = (self.pick(&items), self.pick(&["0", "1", "2", "3"]));
            format!("{},{}\n", items.join(","), self.pick(&[copied, fixed]))
        };
        head + variables + &(0..25).map(line).collect::<String>()
    }

    /// Three nodes at each depth, of which the first leads to state 0 when all cells are in state 0.
    fn tree(&mut self) -> String {
        let (states, neighbours) = (2 + self.below(30), self.pick(&[4, 8]));
        let node = |number: u64| {
            let (first, choices) = if number < 3 { (0, states) } else { (number / 3 * 3 - 3, 3) };
            let entry = |state| format!(" {}", first + if number % 3 + state == 0 { 0 } else { self.below(choices) });
            format!("{}{}\n", number / 3 + 1, (0..states).map(entry).collect::<String>())
        };
        let nodes = 3 * neighbours + 1;
        format!(
            "@TREE\nnum_states={states}\nnum_neighbors={neighbours}\nnum_nodes={nodes}\n{}",
            (0..nodes).map(node).collect::<String>()
        )
    }
}

const SURFACES: [&str; 14] = [
    "",
    ":T24,20",
    ":P24,20",
    ":T0,20",
    ":T24,0",
    ":P0,20",
    ":T24+5,20",
    ":T24,20-7",
    ":K24*,20",
    ":K24,20*",
    ":K24*+1,20",
    ":K24,20*+1",
    ":C24,20",
    ":S24",
];

/// A soup that touches every edge. The last generation is even, as bgolly needs for B0.
fn check(folder: &Folder, algorithm: &str, rule: &str, surface: &str) {
    let size = if surface == ":S24" { "24x24" } else { "24x20" };
    let start =
        ["run", "--soup", size, "--rule", &format!("{rule}{surface}"), "--seed", "1", "-g", "0", "-o", "start.rle"];
    folder.stdout(&start.join(" "));
    bgolly_with(algorithm, folder, "start.rle", 6);
    assert_eq!(shape(folder, "start.rle -g 6"), shape(folder, "golly.rle -g 0"), "{rule}{surface}");
}

#[test]
#[ignore = "needs bgolly"]
fn random_rules_of_two_states_and_generations_agree_on_every_surface() {
    let (folder, mut dice) = (Folder::new(), Dice(1));
    for surface in SURFACES {
        for (letter, most, lettered) in [("", 8, false), ("", 8, true), ("H", 6, false), ("V", 4, false)] {
            let (birth, survival) = (dice.counts(1, most, lettered), dice.counts(0, most, lettered));
            check(&folder, "QuickLife", &format!("B{birth}/S{survival}{letter}"), surface);
            check(&folder, "QuickLife", &format!("B0{birth}/S{survival}{letter}"), surface);
            let states = dice.pick(&[3, 4, 5, 8, 30]);
            check(&folder, "Generations", &format!("{survival}/{birth}/{states}{letter}"), surface);
        }
        for length in [86, 22, 6] {
            // QuickLife alone takes the cells of a short hexagonal MAP in another order.
            if length != 22 {
                check(&folder, "QuickLife", &dice.map(length), surface);
            }
            check(&folder, "Generations", &format!("{}/3", dice.map(length)), surface);
        }
        check(&folder, "QuickLife", &format!("W{}", 2 * dice.below(128)), surface);
    }
}

#[test]
#[ignore = "needs bgolly"]
fn random_rules_of_larger_than_life_agree() {
    let (folder, mut dice) = (Folder::new(), Dice(2));
    for round in 0..60 {
        let (range, shape) = (1 + dice.below(7), dice.pick(&["M", "N", "C"]));
        let cells = 2 * range * (range + 1);
        let [birth, survival] = [(); 2]
            .map(|()| 1 + dice.below(cells))
            .map(|least| format!("{least}..{}", least + dice.below(cells + 1 - least)));
        let rule = format!("R{range},C{},M{},S{survival},B{birth},N{shape}", dice.pick(&[0, 0, 3, 9]), dice.below(2));
        check(&folder, "Larger than Life", &rule, SURFACES[round % 3]);
    }
}

#[test]
#[ignore = "needs bgolly"]
fn random_tables_and_trees_agree_on_every_surface() {
    let (folder, mut dice) = (Folder::new(), Dice(3));
    for surface in SURFACES.repeat(6) {
        for section in [dice.table(), dice.tree()] {
            folder.write("Random.rule", format!("@RULE Random\n{section}"));
            check(&folder, "RuleLoader", "Random", surface);
        }
    }
}

#[test]
#[ignore = "needs bgolly"]
fn the_built_in_history_and_wireworld_are_gollys() {
    let (folder, mut dice) = (Folder::new(), Dice(4));
    for (rule, letters) in [("LifeHistory", &b"...AAABCDEF"[..]), ("WireWorld", b".ABCCC")] {
        std::fs::copy(format!("/usr/share/golly/Rules/{rule}.rule"), folder.path(&format!("{rule}.rule"))).unwrap();
        for surface in SURFACES {
            let rows: Vec<String> =
                (0..20).map(|_| (0..24).map(|_| char::from(dice.pick(letters))).collect()).collect();
            let start = format!("x = 24, y = 20, rule = {rule}{surface}\n{}!", rows.join("$"));
            folder.write("start.rle", &start);
            bgolly_with("RuleLoader", &folder, "start.rle", 9);
            let elsewhere = Folder::new();
            elsewhere.write("start.rle", start);
            assert_eq!(shape(&elsewhere, "start.rle -g 9"), shape(&folder, "golly.rle -g 0"), "{rule}{surface}");
        }
    }
}

#[test]
#[ignore = "needs bgolly"]
fn larger_than_life_is_written_as_golly_takes_it() {
    let (folder, mut dice) = (Folder::new(), Dice(5));
    for round in 0..40 {
        let (range, centre) = (1 + dice.below(3), dice.below(2));
        let cells = 2 * range * (range + 1);
        let [low, high] = [1 + dice.below(cells / 2), cells / 2 + dice.below(cells / 2)];
        let survival =
            dice.pick(&[&format!("0..{high}"), &format!("{low}-{high},0-{low}"), &format!("{low}..999")]).clone();
        let birth = dice.pick(&[&format!("{low}..{high}"), &format!("{high},{low}-{high}"), &String::new()]).clone();
        let rule = format!(
            "R{range},C{},M{centre},S{survival},B{birth},N{}",
            dice.pick(&[0, 2, 4]),
            dice.pick(&["M", "N", "C"])
        );
        check(&folder, "Larger than Life", &rule, SURFACES[round % 3]);
        assert!(!folder.read("start.rle").contains("M1,S0"), "{rule}");
    }
    for surface in &SURFACES[3..] {
        let rule = format!("R1,C0,M1,S2..{},B2..3,NN{surface}", 2 + dice.below(3));
        folder.run(&format!("--soup 24x20 --rule {rule} --seed 1 -g 0 -o start.rle"));
        bgolly(&folder, "start.rle", 6);
        assert_eq!(
            shape(&folder, &format!("--soup 24x20 --rule {rule} --seed 1 -g 6")),
            shape(&folder, "golly.rle -g 0")
        );
    }
}

#[test]
#[ignore = "needs bgolly"]
fn golly_opens_files_with_options_in_their_comments() {
    let folder = Folder::new();
    folder.run("acorn --update alpha:0.5 -g 0 -o start.rle -o start.mc -o start.cells");
    for file in ["start.rle", "start.mc", "start.cells"] {
        bgolly_with("HashLife", &folder, file, 9);
        assert_eq!(shape(&folder, "acorn -g 9"), shape(&folder, "golly.rle -g 0"), "{file}");
    }
}

#[test]
#[ignore = "needs bgolly"]
fn von_neumanns_rules_agree_on_soups_of_all_states() {
    let folder = Folder::new();
    for (rule, density) in ["JvN29", "Nobili32", "Hutton32"].into_iter().flat_map(|rule| [(rule, 0.4), (rule, 0.95)]) {
        folder.run(&format!("--soup 200x200 --density {density} --rule {rule} --seed 1 -g 0 -o start.rle"));
        bgolly_with("JvN", &folder, "start.rle", 8);
        assert!(shape(&folder, "start.rle -g 8") == shape(&folder, "golly.rle -g 0"), "{rule}");
    }
}

#[test]
#[ignore = "needs bgolly"]
fn the_reactions_that_are_found_work_in_golly() {
    let folder = Folder::new();
    let after = |options: &str| {
        bgolly(&folder, &crate::reactions::reactions(&folder, options)[0].0, 600);
        folder.json("identify golly.rle")
    };
    let eaten = after("gosper-gun --goal absorb");
    assert!(eaten["kind"] == "oscillator" && eaten["period"] == 30, "{eaten}");
    assert_eq!(after("--makes pentadecathlon --only --window 4")["name"], "pentadecathlon");
    let emitted = after("herschel --goal emit --using eater-5");
    assert_eq!((&emitted["lifespan"], &emitted["final_population"]), (&0.into(), &(12 + 5).into()));
}
