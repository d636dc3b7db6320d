//! The examples in the manual work.

// Its commands need a shell.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{ASHLAB, Folder};

const RULES: &str = include_str!("../../../../docs/rules.md");
const FORMATS: &str = include_str!("../../../../docs/formats.md");

/// The fenced blocks that are files, and not commands.
fn files(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix('\n'))
}

#[test]
fn every_example_file_holds_a_pattern_or_a_rule() {
    let folder = Folder::new();
    for (page, options) in [(FORMATS, "example.rule"), (RULES, "glider --rule example.rule")] {
        for file in files(page) {
            folder.write("example.rule", file);
            assert!(folder.run(&format!("{options} -g 4"))["population"].as_u64() > Some(0), "{file}");
        }
    }
}

#[test]
fn every_example_rule_and_grid_runs() {
    let (folder, prose) = (Folder::new(), RULES.split("```").step_by(2).collect::<String>());
    let names = prose.split("## Names").nth(1).unwrap().split("Golly's").next().unwrap();
    let quoted = |text: &str| text.split('`').skip(1).step_by(2).map(|word| word.replace(' ', "")).collect::<Vec<_>>();
    let is_rule =
        |word: &String| word.starts_with("MAP") || (word.contains(['/', ',']) && word.contains(char::is_numeric));
    let (grids, rules): (Vec<_>, Vec<_>) = quoted(&prose)
        .into_iter()
        .filter(|word| !word.starts_with("ashlab"))
        .partition(|word| word.contains(':') && !word.contains('/'));
    let rules: Vec<_> =
        rules.into_iter().filter(is_rule).chain(quoted(names)).filter(|rule| rule != "aliases.tsv").collect();
    assert!(rules.len() > 50 && grids.len() > 20);
    for option in
        rules.iter().map(|rule| format!("--rule {rule}")).chain(grids.iter().map(|grid| format!("--grid {grid}")))
    {
        assert_eq!(folder.run(&format!("--soup 16x16 {option} -g 2"))["generation"], 2);
    }
}

/// Long examples are tried in a shorter form.
const SHORTER: [(&str, &str); 14] = [
    ("4096x4096", "32x32"),
    ("-g 1e6", "-g 100"),
    ("--soups 100000", "--soups 50"),
    ("--soups 1e7", "--soups 50"),
    ("census --rule", "census --soups 50 --rule"),
    (" --soups 200 ", " --sample 3 "),
    ("--games 200", "--games 4"),
    ("--verbose", "--games 2"),
    ("--runs 50", "--runs 3"),
    ("train ", "train --games 200 "),
    ("--nodes 1e4", "--nodes 1e3 --games 2"),
    ("tune ", "tune --games 20 --nodes 100 "),
    ("glider lwss", "glider block"),
    ("--makes pentadecathlon", "--window 4 --makes pentadecathlon"),
];

/// These wait for a person or take minutes, and have tests of their own. Here only their options are checked.
fn is_only_parsed(line: &str) -> bool {
    ["ashlab serve", "ashlab reproduce", "ashlab fit", "ashlab sensitivity", "ashlab threshold", "--watch"]
        .iter()
        .any(|part| line.contains(part))
        || (line.starts_with("ashlab play") && !line.contains("--white"))
}

#[cfg(unix)]
#[test]
fn every_command_in_the_manual_works() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let listed = ["docs", "docs/world"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let pages = listed.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).chain([root.join("README.md")]);
    let path = format!("{}:{}", Path::new(ASHLAB).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut tried = 0;
    for page in pages.map(|page| fs::read_to_string(page).unwrap()) {
        let folder = Folder::new();
        std::os::unix::fs::symlink(root.join("examples"), folder.path("examples")).unwrap();
        fs::create_dir(folder.path("my-patterns")).unwrap();
        ["my-patterns/one.lif", "old.lif"].iter().for_each(|name| folder.write(name, "#Life 1.06\n0 0\n1 0\n2 0"));
        folder.write("water.csv", "0,0.5,1\n1,1,0\n");
        folder.write("mine.toml", folder.stdout("models species"));
        for [prose, block] in page.split("```").collect::<Vec<_>>().as_chunks().0 {
            let (language, content) = block.split_once('\n').unwrap();
            // A file is named in the last words before it.
            if let Some(words) = prose.trim_end().strip_suffix("`:").filter(|_| language != "sh") {
                folder.write(words.rsplit('`').next().unwrap(), content);
            }
            let lines = content.lines().map(|line| line.trim_start_matches("$ ").split(" #").next().unwrap());
            for line in lines.filter(|line| language == "sh" && line.contains("ashlab ") && !line.contains("[OPTIONS]"))
            {
                let short = SHORTER.iter().fold(line.to_owned(), |line, (long, short)| line.replace(long, short));
                let line = if is_only_parsed(line) { format!("{line} --help") } else { short };
                let output = Command::new("sh")
                    .args(["-c", &line])
                    .env("PATH", &path)
                    .current_dir(folder.path(""))
                    .output()
                    .unwrap();
                assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
                tried += 1;
            }
        }
    }
    assert!(tried > 90, "{tried}");
}

#[test]
fn each_command_has_an_example_a_man_page_and_completions() {
    let folder = Folder::new();
    let (help, script) = (folder.stdout("--help"), folder.stdout("completions bash"));
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let names: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    folder.stdout("man -o pages");
    assert!(names.len() > 20 && folder.stdout("man").contains(".TH ashlab 1"));
    assert!(["hashlife", "coexist", "forest-fire"].iter().all(|choice| script.contains(choice)));
    assert!(folder.stdout("sweep --help").contains("--until settled --runs 50 -o p2.csv --plot p2.svg\n"));
    for name in names {
        let examples = folder.stdout(&format!("{name} --help")).split("Example").nth(1).map(String::from);
        assert!(examples.is_some_and(|examples| examples.contains(&format!("ashlab {name}"))), "{name}");
        assert!(
            script.contains(&format!("ashlab,{name})")) && folder.path(&format!("pages/ashlab-{name}.1")).is_file()
        );
    }
}
