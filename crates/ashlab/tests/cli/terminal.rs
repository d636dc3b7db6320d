//! What happens on a terminal: `--watch`, the progress bar and Ctrl-C.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::process::{Pid, Signal, kill_process};

use crate::{ASHLAB, Folder};

/// Only a hung program waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);

fn command(folder: &Folder, line: &str) -> CommandBuilder {
    let mut command = CommandBuilder::new(ASHLAB);
    command.args(line.split_whitespace());
    command.cwd(folder.path(""));
    command.env("TERM", "xterm");
    command
}

pub(crate) struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    initial_modes: String,
}

impl Terminal {
    pub(crate) fn start(folder: &Folder, line: &str) -> Self {
        let pair = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap();
        let initial_modes = format!("{:?}", pair.master.get_termios());
        let child = pair.slave.spawn_command(command(folder, line)).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let keys = pair.master.take_writer().unwrap();
        Self { child, master: pair.master, keys, output, emulator: vt100::Parser::default(), initial_modes }
    }

    pub(crate) fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    pub(crate) fn wait_until(&mut self, holds: impl Fn(&str) -> bool) -> String {
        let deadline = Instant::now() + TIMEOUT;
        while !holds(&self.screen()) {
            let bytes = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let bytes = bytes.unwrap_or_else(|_| panic!("stuck at:\n{}", self.screen()));
            self.emulator.process(&bytes);
        }
        self.screen()
    }

    pub(crate) fn wait_for(&mut self, text: &str) -> String {
        self.wait_until(|screen| screen.contains(text))
    }

    /// Waits for the end, checks that the terminal is as it was, and returns the status that a shell would give.
    pub(crate) fn finish(&mut self) -> u32 {
        while let Ok(bytes) = self.output.recv_timeout(TIMEOUT) {
            self.emulator.process(&bytes);
        }
        assert!(!self.emulator.screen().alternate_screen() && !self.emulator.screen().hide_cursor());
        assert_eq!(format!("{:?}", self.master.get_termios()), self.initial_modes);
        let status = self.child.try_wait().unwrap().unwrap_or_else(|| self.child.wait().unwrap());
        assert!(status.exit_code() < 128, "it exited, where it should have ended by the signal");
        let signals = [("Hangup", 129), ("Interrupt", 130), ("Terminated", 143)];
        let number = |name: &str| signals.iter().find(|(known, _)| name.starts_with(known)).expect(name).1;
        status.signal().map_or(status.exit_code(), number)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn generation(screen: &str) -> Option<u64> {
    screen.split_once("generation")?.1.split_whitespace().next()?.replace(',', "").parse().ok()
}

#[test]
fn watching_pauses_steps_pans_changes_speed_and_quits() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "run block --watch -o end.rle");
    terminal.wait_for("16 gen/s");
    terminal.press("++-");
    terminal.wait_for("32 gen/s");
    terminal.press(" ");
    let paused = terminal.wait_for("paused");
    terminal.press("nn");
    let stepped = generation(&paused).unwrap() + 2;
    terminal.wait_until(|screen| generation(screen) == Some(stepped));
    let column = |screen: &str| screen.lines().find_map(|line| line.find("████"));
    terminal.press("\x1b[D");
    terminal.wait_until(|screen| column(screen) > column(&paused));
    terminal.press("q");
    assert_eq!(terminal.finish(), 0);
    assert!(folder.read("end.rle").contains(&format!("Gen={stepped}\n")));
}

#[test]
fn watching_restores_the_terminal_however_it_ends() {
    let folder = Folder::new();
    assert_eq!(Terminal::start(&folder, "run glider --watch -g 3").finish(), 0);
    for (signal, status) in [(None, 130), (Some(Signal::TERM), 143), (Some(Signal::HUP), 129)] {
        let mut terminal = Terminal::start(&folder, "run --soup 20x20 --rule p2life --watch");
        terminal.wait_for("q quit");
        match signal {
            Some(signal) => {
                kill_process(Pid::from_raw(terminal.child.process_id().unwrap() as i32).unwrap(), signal).unwrap()
            }
            None => terminal.press("\x03"),
        }
        assert_eq!(terminal.finish(), status);
    }
}

#[test]
fn a_long_run_shows_progress_and_ctrl_c_still_writes_its_files() {
    let folder = Folder::new();
    let start = "--soup --grid torus:300x300 --rule B34/S34 --seed 1";
    let mut terminal = Terminal::start(&folder, &format!("run {start} -g 1e15 -o end.rle -o end.csv -o end.gif"));
    terminal.wait_for("0%  generation");
    terminal.press("\x03");
    assert_eq!(terminal.finish(), 130);
    let summary = terminal.screen();
    let reached = generation(summary.split_once("seed").unwrap().1).unwrap();
    assert!(summary.contains("(interrupted)"), "{summary}");
    assert_eq!(folder.rle("end.rle -g 0"), folder.rle(&format!("{start} -g {reached}")));
    assert_eq!(folder.read("end.csv").lines().count() as u64, reached + 2);
    assert_eq!(folder.names(), ["end.csv", "end.gif", "end.rle"]);
}

#[test]
fn closing_the_terminal_ends_the_watch_and_writes_the_files() {
    let folder = Folder::new();
    let pair = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap();
    let mut child = pair.slave.spawn_command(command(&folder, "run acorn --watch -o end.rle")).unwrap();
    pair.master.try_clone_reader().unwrap().read_exact(&mut [0; 500]).unwrap();
    drop(pair);
    let deadline = Instant::now() + TIMEOUT;
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    let ended = child.try_wait().unwrap().is_some();
    let _ = child.kill();
    assert!(ended && folder.read("end.rle").contains("Acorn"));
}
