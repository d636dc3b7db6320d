//! A bench's thread: it takes requests, runs toward a goal in slices, and sends a frame whenever the page has room.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ashlab_core::{BigUint, Control, parse_count, with_commas};
use axum::extract::ws::Message;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::bench::Bench;
use super::camera::View;
use super::frame::frame;
use super::requests::Request;
use super::tasks::Tasks;
use crate::server::Config;
use crate::server::wire::{self, Answer, Fault};

/// One is on its way while the page draws another.
const MAX_UNSEEN: usize = 2;

/// A goal that takes longer shows how far it has got. It does so less often if frames are costly.
const SLICE: Duration = Duration::from_millis(120);
const WORK_PER_FRAME_COST: u32 = 8;

const BETWEEN_PLOTS: Duration = Duration::from_millis(200);
const MAX_REQUESTS_BETWEEN_FRAMES: usize = 64;

pub(super) enum Input {
    Attach(mpsc::Sender<Message>),
    Request(Option<u32>, Result<Request, Fault>),
}

struct Pace {
    stride: BigUint,
    pause: Duration,
    due: Instant,
}

pub(super) struct Worker {
    bench: Bench,
    tasks: Tasks,
    control: Control,
    outbox: Option<mpsc::Sender<Message>>,
    view: Option<View>,
    pace: Option<Pace>,
    goal: Option<BigUint>,
    unseen: usize,
    /// Whether the page lacks a frame, and whether that is for an edit, which must be seen before it evolves.
    is_stale: bool,
    is_edited: bool,
    /// The number of the last request that was done, so that a page can tell which a frame shows.
    heard: u32,
    /// Whether it has had nothing but its first pattern, and whether that came from the command line.
    is_new: bool,
    is_given: bool,
    server: String,
    slice: Duration,
    plotted_at: Instant,
}

impl Worker {
    /// Gives the flag that interrupts its work. It ends when the queue is closed.
    pub(super) fn start(config: Arc<Config>, queue: mpsc::Receiver<Input>) -> io::Result<Arc<AtomicBool>> {
        let (control, runtime) = (Control::default(), tokio::runtime::Handle::current());
        let interrupt = control.cancel_flag();
        std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let Ok(bench) = Bench::new(&config) else { return };
            let worker = Self {
                bench,
                tasks: Tasks::default(),
                control,
                outbox: None,
                view: None,
                pace: None,
                goal: None,
                unseen: 0,
                is_stale: true,
                is_edited: false,
                heard: 0,
                is_new: true,
                is_given: config.given.is_some(),
                server: format!("{:?}", config.started),
                slice: SLICE,
                plotted_at: Instant::now(),
            };
            worker.run(queue, &runtime);
        })?;
        Ok(interrupt)
    }

    fn run(mut self, mut queue: mpsc::Receiver<Input>, runtime: &tokio::runtime::Handle) {
        while !queue.is_closed() {
            let wait = self.time_to_spare();
            if !wait.is_zero()
                && let Ok(Some(input)) = runtime.block_on(async { tokio::time::timeout(wait, queue.recv()).await })
            {
                self.take(input);
            }
            self.control.cancel_flag().store(false, Ordering::Relaxed);
            std::iter::from_fn(|| queue.try_recv().ok())
                .take(MAX_REQUESTS_BETWEEN_FRAMES)
                .for_each(|input| self.take(input));
            // What nobody watches waits for its page to come back.
            if self.outbox.as_ref().is_none_or(mpsc::Sender::is_closed) {
                self.outbox = None;
                self.tasks.cancel();
            } else if let Err(fault) = self.work() {
                (self.pace, self.goal) = (None, None);
                self.send(wire::reply(None, Err(fault)));
            }
        }
    }

    fn has_room(&self) -> bool {
        self.outbox.is_some() && self.view.is_some() && self.unseen < MAX_UNSEEN
    }

    fn time_to_spare(&self) -> Duration {
        match &self.pace {
            _ if (self.goal.is_some() && self.outbox.is_some()) || (self.is_stale && self.has_room()) => Duration::ZERO,
            Some(pace) if self.has_room() => pace.due.saturating_duration_since(Instant::now()),
            _ => Duration::from_secs(60),
        }
    }

    fn send(&mut self, message: Option<Message>) {
        if let Some(message) = message {
            self.outbox.take_if(|outbox| outbox.blocking_send(message).is_err());
        }
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Attach(outbox) => {
                (self.outbox, self.view, self.unseen, self.heard) = (Some(outbox), None, 0, 0);
                self.send(Some(wire::text(
                    &json!({ "hello": { "isNew": self.is_new, "isGiven": self.is_given, "server": self.server } }),
                )));
            }
            Input::Request(_, Ok(Request::Seen)) => self.unseen = self.unseen.saturating_sub(1),
            Input::Request(id, Ok(Request::Task(task))) => {
                let started = self.outbox.clone().map(|outbox| self.tasks.start(id, task, &self.bench, outbox));
                self.send(started.and_then(Result::err).and_then(|fault| wire::reply(id, Err(fault))));
            }
            Input::Request(id, request) => {
                let answer = request.and_then(|request| self.obey(request));
                (self.is_stale, self.heard) = (true, id.unwrap_or(self.heard));
                self.send(wire::reply(id, answer));
            }
        }
    }

    fn obey(&mut self, request: Request) -> Answer {
        let aim = self.goal.as_ref().unwrap_or(self.bench.lead().generation()).clone();
        let first = self.bench.lead().origin().generation().clone();
        match request {
            Request::Seen | Request::Task(_) => {}
            Request::View(view) => {
                self.bench.is_scene_stale |= self.view.as_ref().is_none_or(|old| old.show != view.show);
                self.view = Some(view);
            }
            Request::Open(recipe) => {
                let goal = recipe.generation.as_deref().map(parse_count).transpose()?;
                let is_first = self.is_new && !self.is_given;
                let answer = self.edited(|bench| bench.open(&recipe, is_first))?;
                (self.pace, self.goal) = (None, goal.filter(|goal| goal > self.bench.lead().generation()));
                return Ok(answer);
            }
            Request::Change { laws, grid, continues } => {
                return self.edited(|bench| bench.change(&laws, grid.as_deref(), continues));
            }
            Request::Edit(edit) => return self.edited(|bench| bench.edit(&edit)),
            Request::Twin(laws) => self.bench.set_twin(laws.as_ref()).map(|()| self.goal = Some(aim))?,
            Request::Run { stride, pause } => {
                let (stride, pause) = (parse_count(&stride)?.max(1u8.into()), Duration::from_millis(pause.into()));
                self.goal.take_if(|_| self.pace.is_some());
                (self.pace, self.is_new) = (Some(Pace { stride, pause, due: Instant::now() }), false);
            }
            Request::Stop => {
                self.tasks.cancel();
                (self.pace, self.goal) = (None, None);
            }
            Request::Advance(count) => self.head_for(self.paused_at(aim) + parse_count(&count)?),
            Request::Back(_) if aim == first && first.bits() > 0 && self.pace.is_none() => {
                return Err("this run began here, and only Undo goes further back".into());
            }
            Request::Back(count) => {
                let (from, count) = (self.paused_at(aim), parse_count(&count)?);
                self.head_for(if from > &first + &count { from - count } else { first });
            }
            Request::GoTo(ref more) if let Some(more) = more.trim().strip_prefix('+') => {
                self.head_for(self.paused_at(aim) + parse_count(more)?)
            }
            Request::GoTo(generation) => match parse_count(&generation)? {
                goal if goal < first => {
                    let first = with_commas(first);
                    return Err(format!("this run began at generation {first}, and only Undo goes further back").into());
                }
                goal => self.head_for(goal),
            },
            Request::Rewind => {
                self.bench.rewind()?;
                self.head_for(self.bench.lead().origin().generation().clone());
            }
            Request::Undo | Request::Redo => {
                self.pace = None;
                let step = if matches!(request, Request::Undo) { Bench::undo } else { Bench::redo };
                self.edited(|bench| step(bench).map(|()| Value::Null))?;
            }
            Request::Hold(recipe) => return self.bench.hold(&recipe),
            Request::TurnHeld(turn) => return self.bench.turn_held(&turn),
        }
        Ok(Value::Null)
    }

    /// Steps add up, but the rest of a run's stride does not count.
    fn paused_at(&self, aim: BigUint) -> BigUint {
        if self.pace.is_some() { self.bench.lead().generation().clone() } else { aim }
    }

    fn head_for(&mut self, goal: BigUint) {
        (self.pace, self.goal, self.is_new) = (None, Some(goal), false);
    }

    fn edited(&mut self, edit: impl FnOnce(&mut Bench) -> Answer) -> Answer {
        let answer = edit(&mut self.bench)?;
        let now = self.bench.lead().generation();
        // A second rule may have to catch up.
        self.goal = self.bench.tracks.iter().any(|track| track.generation() != now).then(|| now.clone());
        (self.is_edited, self.is_new) = (true, false);
        Ok(answer)
    }

    fn work(&mut self) -> Result<(), Fault> {
        let (now, has_room) = (Instant::now(), self.has_room());
        if let Some(pace) =
            self.pace.as_mut().filter(|pace| now >= pace.due && has_room && self.goal.is_none() && !self.is_edited)
        {
            pace.due = (pace.due + pace.pause).max(now);
            self.goal = Some(self.bench.lead().generation() + &pace.stride);
        }
        if let Some(goal) = self.goal.clone().filter(|_| !(self.is_edited && has_room)) {
            self.is_stale = true;
            if self.bench.lead().generation() != &goal {
                self.bench.forget_undone();
            }
            let (lead, twin) = self.bench.tracks.split_at_mut(1);
            lead[0].approach(&goal, now + self.slice, &self.control)?;
            twin.iter_mut()
                .try_for_each(|twin| twin.approach(lead[0].generation(), now + 2 * self.slice, &self.control))?;
            self.goal.take_if(|goal| self.bench.tracks.iter().all(|track| track.generation() == goal));
            if self.goal.is_some() && now.elapsed() < self.slice {
                return Ok(());
            }
        }
        if self.is_stale && has_room { self.show() } else { Ok(()) }
    }

    fn show(&mut self) -> Result<(), Fault> {
        let (started, Some(view)) = (Instant::now(), &self.view) else { return Ok(()) };
        let with_plot = self.pace.is_none() || self.bench.is_scene_stale || self.plotted_at.elapsed() > BETWEEN_PLOTS;
        let header = json!({
            "heard": self.heard,
            "isRunning": self.pace.is_some(),
            "goal": self.goal.as_ref().filter(|_| self.pace.is_none()).map(BigUint::to_string),
        });
        (self.is_stale, self.is_edited) = (false, false);
        let frame = frame(&mut self.bench, view, with_plot, header)?;
        self.plotted_at = if with_plot { started } else { self.plotted_at };
        (self.slice, self.unseen) = (SLICE.max(WORK_PER_FRAME_COST * started.elapsed()), self.unseen + 1);
        self.send(Some(Message::Binary(frame.into())));
        Ok(())
    }
}
