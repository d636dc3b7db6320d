//! The library knows neither its front ends nor, below `ashlab-core`, the machine that it runs on.

use std::fs;
use std::path::{Path, PathBuf};

/// The crates that are not front ends or tests, apart from `ashlab-core`.
fn portable_crates() -> Vec<PathBuf> {
    let others = ["ashlab", "ashlab-conformance", "ashlab-core", "ashlab-python", "ashlab-web"];
    let all = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()).unwrap();
    let crates: Vec<_> = all.map(|entry| entry.unwrap().path()).collect();
    assert!(crates.len() > 10);
    crates.into_iter().filter(|path| !others.iter().any(|other| path.ends_with(other))).collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// Each line of the crates' Rust source, outside their tests, of which `is_fault` holds.
fn faults(crates: &[PathBuf], is_fault: impl Fn(&str) -> bool) -> Vec<String> {
    let mut faults = Vec::new();
    for file in
        crates.iter().flat_map(|path| sources(&path.join("src"))).filter(|file| file.extension().unwrap() == "rs")
    {
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.split("#[cfg(test)]\nmod").next().unwrap().lines();
        faults.extend(lines.filter(|line| is_fault(line)).map(|line| format!("{}: {line}", file.display())));
    }
    faults
}

fn names_a_flag(line: &str) -> bool {
    let starts_word = |at: usize| line[..at].ends_with([' ', '"', '`', '(']);
    let is_long =
        |(at, _): (usize, _)| line[at + 2..].starts_with(|next: char| next.is_ascii_lowercase() || next == '{');
    let is_short = |flag: &str| line.match_indices(flag).any(|(at, _)| starts_word(at));
    line.match_indices("--").filter(|&(at, _)| starts_word(at)).any(is_long)
        || ["-g ", "-o ", "-r "].into_iter().any(is_short)
        || line.contains("`ashlab ")
}

#[test]
fn no_library_crate_names_a_flag_or_a_command() {
    assert!(["\"use --set\"", "\"--{name}\"", "as in -g 1000", "`ashlab run`"].into_iter().all(names_a_flag));
    let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ashlab-core");
    assert_eq!(faults(&[portable_crates(), vec![core]].concat(), names_a_flag), [""; 0]);
}

#[test]
fn only_the_native_host_touches_files_the_clock_or_the_environment() {
    let calls = [
        "std::fs",
        "fs::",
        "std::env",
        "std::net",
        "Instant",
        "SystemTime",
        "available_parallelism",
        "Command::new",
        ".exists()",
        ".is_file()",
        ".is_dir()",
        ".metadata()",
        ".canonicalize()",
        "getrandom",
        "tempfile",
    ];
    assert_eq!(faults(&portable_crates(), |line| calls.iter().any(|call| line.contains(call))), [""; 0]);
}
