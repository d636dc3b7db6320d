//! Runs an external program as a bot. Separate threads write to it and read from it, so that it cannot block the game.
//! Dropping it kills the program and its child processes.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use ashlab_base::{Control, Error, Result, quoted};
use ashlab_game::{Clock, Game, Move, Side, move_request, settings_lines};

/// A longer line is truncated, and is not a valid move.
const MAX_LINE_BYTES: u64 = 1024;

const MAX_BUFFERED_LINES: usize = 64;

const CANCEL_POLL: Duration = Duration::from_millis(50);

/// How long a bot has to end by itself once its input is closed.
const GRACE: Duration = Duration::from_millis(100);

pub(super) struct ExternalBot {
    child: Child,
    /// `None` once the bot is shut down.
    requests: Option<Sender<String>>,
    answers: Receiver<String>,
    clock: Clock,
    bank: Duration,
    has_moved: bool,
}

impl ExternalBot {
    pub(super) fn start(words: &[String], game: &Game, side: Side, clock: Clock, shows_errors: bool) -> Result<Self> {
        let failed = |error: std::io::Error| Error::io("start the bot", Path::new(&words[0]), &error);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(if shows_errors { Stdio::inherit() } else { Stdio::null() });
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(failed)?;
        let (requests, asked) = mpsc::channel::<String>();
        let (answered, answers) = mpsc::sync_channel(MAX_BUFFERED_LINES);
        _ = requests.send(settings_lines(game.position().terms(), side, clock));
        let pipes = child.stdin.take().zip(child.stdout.take());
        let bot = Self { child, requests: Some(requests), answers, clock, bank: clock.bank, has_moved: false };
        if let Some((mut input, output)) = pipes {
            let write = move || asked.iter().try_for_each(|lines| input.write_all(lines.as_bytes()));
            let read = move || lines(BufReader::new(output)).try_for_each(|line| answered.send(line));
            std::thread::Builder::new().spawn(write).and(std::thread::Builder::new().spawn(read)).map_err(failed)?;
        }
        Ok(bot)
    }

    pub(super) fn is_running(&self) -> bool {
        self.requests.is_some()
    }

    /// Returns its move, or a description of its fault.
    pub(super) fn ask(&mut self, game: &Game, control: &Control) -> Result<Move, String> {
        let requests = self.requests.as_ref().ok_or("was shut down")?;
        // Discard any lines that followed its previous answer.
        if std::mem::replace(&mut self.has_moved, true) {
            self.answers.try_iter().take(MAX_BUFFERED_LINES).for_each(drop);
        }
        _ = requests.send(move_request(game, self.bank));
        let asked = Instant::now();
        let answer = loop {
            match self.answers.recv_timeout(self.bank.saturating_sub(asked.elapsed()).min(CANCEL_POLL)) {
                Ok(answer) => break Ok(answer),
                Err(RecvTimeoutError::Disconnected) => break Err("ended without an answer"),
                Err(_) if asked.elapsed() >= self.bank || control.is_cancelled() => break Err("ran out of time"),
                Err(_) => {}
            }
        };
        self.bank = self.clock.bank_after(self.bank, asked.elapsed());
        let answer = answer.inspect_err(|_| self.shut_down(Duration::ZERO))?;
        let answer = answer.trim();
        game.position().read_move(answer).map_err(|error| format!("answered {}, but {}", quoted(answer), error.cause()))
    }

    fn shut_down(&mut self, grace: Duration) {
        if self.requests.take().is_none() {
            return;
        }
        // The child is reaped only after its group is killed, so that no other process can reuse the group's id.
        let deadline = Instant::now() + grace;
        while Instant::now() < deadline
            && self.answers.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok()
        {}
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for ExternalBot {
    fn drop(&mut self) {
        self.shut_down(GRACE);
    }
}

fn lines(mut output: impl BufRead) -> impl Iterator<Item = String> {
    let mut is_within_line = false;
    std::iter::from_fn(move || {
        if is_within_line {
            output.skip_until(b'\n').ok()?;
        }
        let mut line = Vec::new();
        let length = output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        is_within_line = length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n");
        Some(String::from_utf8_lossy(&line).into())
    })
}
