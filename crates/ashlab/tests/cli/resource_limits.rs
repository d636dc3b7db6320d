//! Closed pipes, and limits on files and memory.

use std::process::Command;

use crate::{ASHLAB, Folder};

/// `$0` is the program.
fn in_shell(folder: &Folder, script: &str) -> (Option<i32>, String) {
    let output = Command::new("sh").args(["-c", script, ASHLAB]).current_dir(folder.path("")).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn a_file_that_cannot_grow_is_an_error_and_leaves_nothing() {
    for line in
        ["run --soup 999x999 -g 0 -o big.rle", "run --rule sir --runs 2 -g 2 -o a.csv -o big.svg", "guide -r Life"]
    {
        let folder = Folder::new();
        let (status, message) = in_shell(&folder, &format!("ulimit -f 8; exec $0 {line}"));
        assert!(status == Some(1) && message.starts_with("error: cannot write"), "{line}: {message}");
        assert_eq!(folder.names(), [""; 0], "{line}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (_, message) = in_shell(&Folder::new(), "($0 run --soup 999x999 -g 0 -o -; echo status $? >&2) | head -c 1");
    assert!(message.ends_with("status 0\n"), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn files_are_written_even_if_the_summary_is_not() {
    let folder = Folder::new();
    let (status, message) = in_shell(&folder, "$0 census --soups 9 -o counts.csv >/dev/full");
    assert!(status == Some(1) && message.contains("standard output") && folder.read("counts.csv").contains("xs4_33"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_budget_beyond_the_address_space_is_refused_and_does_not_abort() {
    for line in ["run --memory 8G", "sweep --runs 1"] {
        let (status, message) = in_shell(
            &Folder::new(),
            &format!("ulimit -v 500000; $0 {line} --threads 1 --soup --grid torus:60000x60000 -g 1"),
        );
        assert!(status == Some(1) && message.contains("memory"), "{line}: {message}");
    }
}
