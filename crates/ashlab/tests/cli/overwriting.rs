//! No command destroys its own input, a finished file, or the work of another command.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::{ASHLAB, Folder};

/// A command that is running, and is killed if its test fails.
struct Job(Option<Child>);

impl Job {
    /// `before` is run by the shell that starts the program.
    fn start(folder: &Folder, before: &str, line: &str) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{before}\nexec \"$0\" {line}"), ASHLAB]).current_dir(folder.path(""));
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn wait_until(&mut self, holds: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !holds() {
            assert!(Instant::now() < deadline && self.0.as_mut().unwrap().try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
    }

    /// By SIGTERM, since tests that run in the background inherit SIGINT as ignored.
    fn interrupt(mut self) -> Output {
        self.send(Signal::TERM);
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(Signal::TERM.as_raw()), "{output:?}");
        output
    }

    /// Waits until it has done a fifth of a second of work with its signals caught.
    #[cfg(target_os = "linux")]
    fn wait_until_busy(&mut self) {
        let process = format!("/proc/{}", self.0.as_ref().unwrap().id());
        let read = |name: &str| fs::read_to_string(format!("{process}/{name}")).unwrap();
        let caught =
            || u64::from_str_radix(read("status").split("SigCgt:").nth(1)?.split_whitespace().next()?, 16).ok();
        let ticks = || read("stat").split(' ').nth(13).unwrap().parse::<u64>().unwrap();
        self.wait_until(|| caught().unwrap() >> (Signal::TERM.as_raw() - 1) & 1 == 1 && ticks() >= 20);
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

fn length(folder: &Folder, name: &str) -> u64 {
    folder.path(name).metadata().map_or(0, |file| file.len())
}

const RAIN: &str =
    "version = 1\nstates = ['a', 'b']\ngrid = 'box:4x4'\nstart = []\nrules = ['a -> b']\n[inputs]\nrain = 0";
const GROW: &str = "@RULE Grow\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1";
const TOWN: &str = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 1\n0 1 0\n0 1 0\n0 0 0\n";
const CASES: &str = "generation,infected\n0,5\n1,6\n2,8\n3,9\n4,12\n5,14\n6,15\n7,19\n8,20\n9,22\n";

#[test]
fn no_output_replaces_an_input_by_any_name() {
    let edges = "a,b\nb,c\nc,d\n";
    let inputs = [
        ("in.csv", edges, "run --rule sis --grid graph:in.csv -g 1 -o", "csv"),
        ("in.csv", edges, "run --rule sis --grid graph:in.csv -g 1 -o", "nodes.csv"),
        ("in.csv", edges, "run --rule sis --grid graph:in.csv -g 1 --runs 2 -o", "csv"),
        ("in.csv", edges, "run --rule sis --grid graph:in.csv -g 1 --plot", "svg"),
        ("in.csv", edges, "sweep --rule sis --vary grid=graph:in.csv -g 1 --plot", "svg"),
        ("in.csv", "x,y\n0,0\n1,0\n2,1\n", "run --rule sis --grid graph:positions:in.csv,1.5 -g 1 -o", "csv"),
        ("in.csv", "wet,rain\n1,2\n3,4\n", "run --rule rain.toml --input rain=in.csv:wet -o", "csv"),
        ("in.asc", TOWN, "run --rule city --field urban=in.asc -g 1 -o", "asc"),
        (
            "in.csv",
            CASES,
            "fit --rule sir --grid box:9x9 --vary infection=0.1,0.2 --observed infected=in.csv -o",
            "svg",
        ),
        ("in.toml", RAIN, "run --rule in.toml -g 1 -o", "csv"),
        ("in.rule", GROW, "convert glider --rule in", "rle"),
        ("in.rule", GROW, "guide --rule in.rule -o", "pdf"),
        ("in.rule", GROW, "meanfield --rule in.rule -o", "svg"),
        ("in.rle", "3o!", "run in.rle -g 1 -o", "csv"),
        ("in.rle", "3o!", "identify . -o", "csv"),
        ("in.rle", "2o$2o!", "collide glider in.rle -o", "csv"),
    ];
    for (input, content, line, extension) in inputs {
        let folder = Folder::new();
        folder.write(input, content);
        folder.write("rain.toml", RAIN);
        let mut outputs = vec![format!("soft.{extension}"), format!("hard.{extension}")];
        symlink(input, folder.path(&outputs[0])).unwrap();
        fs::hard_link(folder.path(input), folder.path(&outputs[1])).unwrap();
        outputs.extend([input.into(), format!("./{input}")].into_iter().filter(|name| name.ends_with(extension)));
        let names = folder.names();
        for output in outputs {
            assert!(folder.failure(&format!("{line} {output}")).contains("this command also"), "{line} {output}");
            assert!(folder.read(input) == content && folder.read(&output) == content, "{line} {output}");
            assert_eq!(folder.names(), names);
        }
    }
}

#[test]
fn side_files_and_checkpoints_replace_no_input() {
    let folder = Folder::new();
    folder.write("rows.csv.sweep", "a,b\nb,c\n");
    for line in ["sweep -o rows.csv", "run --checkpoint rows.csv.sweep"] {
        folder.failure(&format!("{line} --rule sis --grid graph:rows.csv.sweep -g 1"));
        assert!(folder.read("rows.csv.sweep") == "a,b\nb,c\n" && folder.names().len() == 1, "{line}");
    }
    assert!(folder.failure("census --soups 9 --checkpoint c.csv -o ./c.csv").contains("both"));
}

#[test]
fn only_a_later_state_replaces_the_source() {
    let folder = Folder::new();
    folder.write("blinker.rle", "3o!");
    folder.run("blinker.rle -g 1 -o blinker.rle");
    assert!(folder.read("blinker.rle").ends_with("o$o$o!\n"));
    folder.run("glider -g 0 -o glider.png");
    assert!(folder.error("glider.png -o glider.png").contains("also reads"));
    folder.write("edges.csv", "a,b\nb,c\n");
    folder.write("now.nodes.csv", "node,state\na,infected\n");
    let options = "now.nodes.csv --rule sis --grid graph:edges.csv -g 1 -o now.nodes.csv";
    assert!(folder.error(&format!("{options} --runs 2")).contains("also reads"));
    folder.run(options);
    assert_eq!(folder.read("now.nodes.csv").lines().count(), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_command_writes_beside_a_finished_file() {
    let endless = "--soup --grid torus:99x99 --rule B34/S34 -g 1e15";
    for (line, name, partial) in [
        (&*format!("run {endless} -o"), "end.rle.gz", "end.partial.rle.gz"),
        (&format!("run {endless} -o"), "end.cells.csv", "end.partial.cells.csv"),
        ("run --soup --grid torus:99x99 -g 9 --every 9 --runs 1e6 -o", "bands.csv", "bands.partial.csv"),
        ("identify . --budget 1e8 -o", "t.csv", "t.partial.csv"),
        ("census --soups 1e12 -o", "counts.html", "counts.partial.html"),
        ("sweep --grid torus:9x9 -g 9 --vary density=0.3,0.5 --runs 1e9 --plot", "p.svg", "p.partial.svg"),
        ("compare -g 9 --runs 1e9 --plot", "p.svg", "p.partial.svg"),
    ] {
        let folder = Folder::new();
        folder.write("seeds.rle", "x = 4, y = 3, rule = B2/S\n2obo$obo$b3o!");
        folder.write(name, "finished");
        let mut job = Job::start(&folder, "", &format!("{line} {name}"));
        job.wait_until_busy();
        let message = String::from_utf8(job.interrupt().stderr).unwrap();
        assert!(
            message.contains(&format!("{name} was left as it is")) && message.contains(partial),
            "{line}: {message}"
        );
        assert!(folder.read(name) == "finished" && length(&folder, partial) > 0 && folder.names().len() == 3, "{line}");
    }
}

#[test]
fn partial_results_say_that_they_are_and_an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    let mut job = Job::start(&folder, "trap '' INT", "sweep --grid box:32x32 --runs 1e9 -o rows.csv --json");
    job.wait_until(|| length(&folder, "rows.csv") > 300);
    if cfg!(target_os = "linux") {
        job.send(Signal::INT);
        let before = length(&folder, "rows.csv");
        job.wait_until(|| length(&folder, "rows.csv") > before + 100_000);
    }
    let output = job.interrupt();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["interrupted"], true);
    assert!(String::from_utf8_lossy(&output.stderr).contains("warning: interrupted"));
    for line in
        ["identify glider", "census --soups 9", "collide glider block", "compare -g 1", "match easy easy --games 2"]
    {
        assert_eq!(folder.json(line)["interrupted"], false, "{line}");
    }
}

#[test]
fn a_second_command_is_kept_from_a_checkpoint_or_a_match() {
    for (line, sign) in [
        ("run --soup --grid torus:99x99 --rule B34/S34 -g 1e15 --checkpoint-every 0.05 --checkpoint", "kept"),
        ("census --soups 1e12 --threads 1 --checkpoint", "kept"),
        ("match easy easy --games 1e9 --threads 1 -o", "kept/0001.game"),
    ] {
        let folder = Folder::new();
        let mut job = Job::start(&folder, "", &format!("{line} kept"));
        job.wait_until(|| length(&folder, sign) > 0);
        symlink("kept", folder.path("link")).unwrap();
        for name in ["kept", "link"] {
            assert!(folder.failure(&format!("{line} {name}")).contains("another command is writing"), "{line}");
        }
        job.interrupt();
        assert_eq!(folder.names(), ["kept", "link"], "{line}");
    }
}
