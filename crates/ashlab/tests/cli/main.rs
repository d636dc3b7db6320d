//! The built program, used as its users do.

mod agents;
mod analysis;
mod applied_models;
mod archives;
mod bad_input;
mod bgolly;
#[cfg(unix)]
mod bot_protocol;
mod checkpoints;
mod classic_models;
mod community;
mod ensembles;
mod events;
mod experiments;
mod far_generations;
mod fitting;
mod game;
mod game_learning;
#[cfg(unix)]
mod game_terminal;
mod graphs;
mod guide;
mod images;
mod layering;
mod loops_and_ash;
mod manual;
mod maps;
mod match_folder;
mod models;
mod outputs;
#[cfg(unix)]
mod overwriting;
mod parameters;
mod portability;
mod precision;
mod reactions;
mod reading;
#[cfg(unix)]
mod resource_limits;
mod resuming;
mod rule_files;
mod running;
mod saving;
mod search;
mod sensitivity_and_thresholds;
mod series;
mod server;
mod server_access;
mod server_client;
mod server_matches;
mod shared_options;
mod start_options;
mod statistics;
#[cfg(unix)]
mod terminal;
mod tilings;
mod version_1_files;

use std::fs;
use std::path::PathBuf;
use std::process::Output;
use std::time::Duration;

use serde_json::Value;

const ASHLAB: &str = env!("CARGO_BIN_EXE_ashlab");

/// An empty folder to run in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs `ashlab` with the words of `line`.
    fn ashlab(&self, line: &str, input: &[u8]) -> Output {
        let mut command = assert_cmd::Command::new(ASHLAB);
        command.args(line.split_whitespace()).current_dir(self.0.path()).write_stdin(input);
        command.timeout(Duration::from_secs(120)).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    fn stdout(&self, line: &str) -> String {
        let output = self.ashlab(line, b"");
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{line} --json"))).unwrap()
    }

    fn run(&self, options: &str) -> Value {
        self.json(&format!("run {options}"))
    }

    /// The final RLE without its comments or rule file.
    fn rle(&self, options: &str) -> String {
        let printed = self.stdout(&format!("run {options} -o -"));
        let kept = printed
            .split("\n@RULE")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.starts_with('#') || line.starts_with("#CXRLE"));
        kept.collect::<Vec<_>>().join("\n")
    }

    /// The message of a run that must fail.
    fn error(&self, options: &str) -> String {
        self.failure(&format!("run {options}"))
    }

    fn failure(&self, line: &str) -> String {
        let output = self.ashlab(line, b"");
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert!(message.starts_with("error: ") && output.stdout.is_empty(), "{line}: {message}");
        message
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, bytes).unwrap();
    packer.finish().unwrap()
}
