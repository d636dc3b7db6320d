//! Golly's `bgolly` as a second opinion. `scripts/test` installs it and runs these tests.

use std::process::Command;

use crate::Folder;

/// Runs a file to an absolute generation, saves the result as `golly.rle`, and returns what was printed.
fn bgolly(folder: &Folder, file: &str, generation: u64) -> String {
    let mut command = Command::new("bgolly");
    command.args(["-a", "QuickLife", "-i", "1", "-m", &generation.to_string(), "-o", "golly.rle", file]);
    let output = command.current_dir(folder.path("")).output().expect("bgolly must be installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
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
fn golly_takes_up_a_run_at_its_position_and_generation() {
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
