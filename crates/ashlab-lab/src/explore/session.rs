//! The state machine of one tab: it applies requests, runs toward a goal in time slices, and returns a frame whenever
//! the page is ready for one.

use std::sync::Arc;
use std::time::Duration;

use ashlab_base::{Control, parse_count, with_commas};
use num_bigint::BigUint;

use super::Config;
use super::camera::View;
use super::document::Document;
use super::frame::{self, Playback};
use super::messages::{Answer, Hello, Notification, Request, Task};
use super::saved_document::Destination;
use super::tasks::{Job, Jobs};
use super::timeline::Timeline;
use crate::BoxError;
use crate::protocol::{Incoming, Output, reply, to_json};

/// One frame is in transit while the page draws another.
const MAX_UNACKNOWLEDGED: usize = 2;

/// A jump sends a frame after each slice. Slices are longer if frames are costly.
const MIN_SLICE: Duration = Duration::from_millis(120);
const WORK_PER_FRAME_COST: u32 = 8;

/// A step of up to this many generations is finished before the next edit, if it takes no longer than this.
const MAX_STEP: u32 = 64;
const MAX_STEP_TIME: Duration = Duration::from_secs(2);

/// A request to move the view waits for one slice of filling the plot.
const FILLING_SLICE: Duration = Duration::from_millis(12);
const PLOT_INTERVAL: Duration = Duration::from_millis(200);

/// The speed of a continuous run.
struct Pace {
    stride: BigUint,
    pause: Duration,
    due: Duration,
}

/// A connected page.
#[derive(Default)]
struct Page {
    view: Option<View>,
    unacknowledged: usize,
    last_request: u32,
}

pub struct Session {
    document: Document,
    jobs: Jobs,
    control: Control,
    page: Option<Page>,
    pace: Option<Pace>,
    goal: Option<BigUint>,
    /// Whether the goal is only a few steps away.
    is_stepping: bool,
    needs_frame: bool,
    /// An edit must be shown before it evolves.
    has_unshown_edit: bool,
    is_new: bool,
    slice: Duration,
    work_since_frame: Duration,
    plotted_at: Duration,
}

impl Incoming<Request> {
    /// Whether a tick that is under way should be cancelled for it.
    pub fn is_urgent(&self) -> bool {
        !matches!(self.request, Ok(Request::Seen | Request::View(_)))
    }
}

impl Session {
    /// `control` supplies the clock. Cancelling it ends a tick early, and the transport must then clear its flag.
    pub fn new(config: Arc<Config>, control: Control) -> Result<Self, BoxError> {
        Ok(Self {
            document: Document::new(config)?,
            jobs: Jobs::default(),
            page: None,
            pace: None,
            goal: None,
            is_stepping: false,
            needs_frame: true,
            has_unshown_edit: false,
            is_new: true,
            slice: MIN_SLICE,
            work_since_frame: Duration::ZERO,
            plotted_at: control.now(),
            control,
        })
    }

    /// Replaces any earlier page, and returns the first message for the new one.
    pub fn connect(&mut self) -> String {
        self.page = Some(Page::default());
        let Config { initial, lab_file, instance, .. } = &*self.document.config;
        to_json(&Notification::Hello(Box::new(Hello {
            is_new: self.is_new,
            has_initial: initial.is_some(),
            presentation: lab_file.as_ref().map(|saved| saved.presentation.clone()),
            server: instance.clone(),
        })))
    }

    /// Cancels all jobs. A run waits for the next page.
    pub fn disconnect(&mut self) {
        self.page = None;
        self.jobs.cancel_all();
    }

    /// How long the transport may wait for a request before the next tick. `None` means indefinitely.
    pub fn idle_time(&self) -> Option<Duration> {
        let has_work = self.goal.is_some() || (self.is_filling_plot() && !self.needs_frame);
        if (has_work && self.page.is_some()) || (self.needs_frame && self.can_send_frame()) {
            return Some(Duration::ZERO);
        }
        self.pace.as_ref().filter(|_| self.can_send_frame()).map(|pace| pace.due.saturating_sub(self.control.now()))
    }

    pub fn handle(&mut self, Incoming { id, request }: Incoming<Request>) -> Option<Output<Job>> {
        let request = request.and_then(|request| {
            let is_about_cells = match &request {
                Request::Task(task) => !matches!(task, Task::Save { destination: Destination::Browser, .. }),
                other => matches!(other, Request::Edit(_) | Request::Change { .. } | Request::Undo | Request::Redo),
            };
            if is_about_cells { self.finish_step().map(|()| request) } else { Ok(request) }
        });
        let answer = match request {
            Ok(Request::Seen) => {
                let page = self.page.as_mut()?;
                page.unacknowledged = page.unacknowledged.saturating_sub(1);
                return None;
            }
            Ok(Request::Task(task)) => match self.jobs.create(id, task, &self.document) {
                Ok(job) => return Some(Output::Job(job)),
                Err(error) => Err(error),
            },
            request => {
                self.needs_frame = true;
                if let Some((page, id)) = self.page.as_mut().zip(id) {
                    page.last_request = id;
                }
                request.and_then(|request| self.apply(request))
            }
        };
        reply(id, answer).map(Output::Text)
    }

    /// Runs for at most one time slice. Returns a frame if one is due, or the error that has stopped the run.
    pub fn tick(&mut self) -> Option<Output<Job>> {
        self.page.as_ref()?;
        match self.advance() {
            Ok(frame) => frame.map(Output::Binary),
            Err(error) => {
                self.pace = None;
                self.goal = None;
                reply(None, Err::<Answer, _>(error)).map(Output::Text)
            }
        }
    }

    fn is_filling_plot(&self) -> bool {
        self.pace.is_none() && self.document.timelines.iter().any(|timeline| !timeline.plot_filler.is_done())
    }

    fn can_send_frame(&self) -> bool {
        self.page.as_ref().is_some_and(|page| page.view.is_some() && page.unacknowledged < MAX_UNACKNOWLEDGED)
    }

    fn apply(&mut self, request: Request) -> Result<Answer, BoxError> {
        let current = self.document.primary().generation().clone();
        let target = self.goal.clone().unwrap_or_else(|| current.clone());
        // Steps add up, but the rest of a run's stride does not count.
        let from = if self.pace.is_some() { current.clone() } else { target.clone() };
        let first = self.document.primary().replay.history.first_generation().clone();
        match request {
            Request::Seen | Request::Task(_) => {}
            Request::View(view) => {
                if let Some(page) = &mut self.page {
                    self.document.is_scene_stale |= page.view.as_ref().is_none_or(|old| old.show != view.show);
                    page.view = Some(view);
                }
            }
            Request::Open(opening) => {
                let is_first = self.is_new && self.document.config.initial.is_none();
                let answer = self.edit(|document| document.open(*opening, is_first))?;
                self.pace = None;
                self.document.is_scene_stale = true;
                return Ok(answer);
            }
            Request::Change { spec, continues } => {
                let (answer, is_repeated) = self.document.change(*spec, continues)?;
                let is_same_run = *self.document.primary().generation() >= current;
                let goal = if is_repeated { Some(from) } else { self.goal.take().filter(|_| is_same_run) };
                self.show_edit();
                // A jump goes on. A repeated run shows its end, and not its start first.
                if goal.is_some() {
                    self.goal = goal;
                    self.has_unshown_edit = false;
                }
                return Ok(answer);
            }
            Request::RunModelFile(file) => {
                let answer = self.edit(|document| document.run_model_file(&file))?;
                self.pace = None;
                return Ok(answer);
            }
            Request::Select(area) => self.document.select(area),
            Request::Edit(edit) => return self.edit(|document| document.edit(&edit)),
            Request::Compare(spec) => {
                let answer = self.edit(|document| document.compare(spec.map(|spec| *spec)))?;
                self.goal = Some(target);
                return Ok(answer);
            }
            Request::Run { stride, pause } => {
                let stride = parse_count(&stride)?.max(1u8.into());
                self.goal.take_if(|_| self.pace.is_some());
                self.pace = Some(Pace { stride, pause: Duration::from_millis(pause.into()), due: self.control.now() });
                self.is_new = false;
            }
            Request::Stop => {
                self.jobs.cancel_questions();
                // Two rules are shown under one generation, so the one that is ahead goes back to the other.
                let behind = self.document.timelines.iter().map(Timeline::generation).min().cloned();
                self.jump_to(behind.unwrap_or(current));
            }
            Request::CancelTasks => self.jobs.cancel_all(),
            Request::Advance(count) => {
                let count = parse_count(&count)?;
                self.step_to(from + &count, &count);
            }
            Request::Back(_) if target == first && first.bits() > 0 && self.pace.is_none() => {
                return Err("this run began here, and only Undo goes further back".into());
            }
            Request::Back(count) => {
                let count = parse_count(&count)?;
                self.step_to(if from > &first + &count { from - &count } else { first }, &count);
            }
            Request::GoTo(ref text) if let Some(count) = text.trim().strip_prefix('+') => {
                self.jump_to(from + parse_count(count)?)
            }
            Request::GoTo(generation) => match parse_count(&generation)? {
                goal if goal < first => {
                    let first = with_commas(first);
                    return Err(format!("this run began at generation {first}, and only Undo goes further back").into());
                }
                goal => self.jump_to(goal),
            },
            Request::Rewind if self.document.primary().replay.history.changes.is_empty() => self.jump_to(first),
            Request::Rewind => {
                self.pace = None;
                return self.edit(Document::rewind);
            }
            Request::Undo | Request::Redo => {
                self.pace = None;
                return self.edit(if matches!(request, Request::Undo) { Document::undo } else { Document::redo });
            }
            Request::StartPaste { spec, ignores_rule } => return self.document.start_paste(*spec, ignores_rule),
            Request::TurnPaste(turn) => return self.document.turn_paste(&turn),
        }
        Ok(Answer::Done)
    }

    fn step_to(&mut self, goal: BigUint, count: &BigUint) {
        let is_step = *count <= MAX_STEP.into() && (self.goal.is_none() || self.is_stepping || self.pace.is_some());
        self.jump_to(goal);
        self.is_stepping = is_step;
    }

    /// A request that follows a step is about the generation after it. The tick's control is cancelled by now.
    fn finish_step(&mut self) -> Result<(), BoxError> {
        let Some(goal) = self.goal.clone().filter(|_| self.is_stepping) else { return Ok(()) };
        let control = Control::default();
        let deadline = control.now() + MAX_STEP_TIME;
        while self.goal.is_some() && control.now() < deadline {
            self.advance_toward(&goal, control.now(), Some(&control))?;
        }
        self.needs_frame = true;
        if self.goal.is_some() { Err("the last step is not finished yet".into()) } else { Ok(()) }
    }

    fn jump_to(&mut self, goal: BigUint) {
        if goal != *self.document.primary().generation() {
            self.document.begin_move();
        }
        self.pace = None;
        self.is_new &= goal == *self.document.primary().generation();
        self.goal = Some(goal);
        self.is_stepping = false;
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Document) -> Result<Answer, BoxError>) -> Result<Answer, BoxError> {
        let answer = edit(&mut self.document)?;
        self.show_edit();
        Ok(answer)
    }

    fn show_edit(&mut self) {
        let now = self.document.primary().generation();
        // A second rule may have to catch up.
        self.goal = self.document.timelines.iter().any(|timeline| timeline.generation() != now).then(|| now.clone());
        self.is_stepping = false;
        self.has_unshown_edit = true;
        self.is_new = false;
    }

    fn advance(&mut self) -> Result<Option<Vec<u8>>, BoxError> {
        let (now, can_send_frame) = (self.control.now(), self.can_send_frame());
        let is_ready = can_send_frame && self.goal.is_none() && !self.has_unshown_edit;
        if let Some(pace) = self.pace.as_mut().filter(|pace| is_ready && now >= pace.due) {
            pace.due = (pace.due + pace.pause).max(now);
            self.goal = Some(self.document.primary().generation() + &pace.stride);
            self.document.begin_move();
        }
        if let Some(goal) = self.goal.clone().filter(|_| !(self.has_unshown_edit && can_send_frame)) {
            self.needs_frame = true;
            self.advance_toward(&goal, now, None)?;
            self.work_since_frame += self.control.now().saturating_sub(now);
            if self.goal.is_some() && self.work_since_frame < self.slice {
                return Ok(None);
            }
        } else if !self.needs_frame && self.is_filling_plot() {
            self.fill_plots(now);
        }
        if self.needs_frame && can_send_frame { self.frame() } else { Ok(None) }
    }

    /// Runs for one slice, under the session's control unless another is given.
    fn advance_toward(&mut self, goal: &BigUint, now: Duration, control: Option<&Control>) -> Result<(), BoxError> {
        let changes_made = |timeline: &Timeline| timeline.replay.history.changes_until(timeline.generation()).len();
        let (mut goal, mut deadline) = (goal.clone(), now);
        for timeline in &mut self.document.timelines {
            let before = changes_made(timeline);
            deadline += self.slice;
            let result = timeline.advance_toward(&goal, deadline, control.unwrap_or(&self.control));
            self.document.is_scene_stale |= changes_made(timeline) != before;
            result?;
            goal = timeline.generation().clone();
        }
        self.goal.take_if(|goal| self.document.timelines.iter().all(|timeline| timeline.generation() == goal));
        self.is_stepping &= self.goal.is_some();
        Ok(())
    }

    fn fill_plots(&mut self, now: Duration) {
        if let Some(timeline) = self.document.timelines.iter_mut().find(|timeline| !timeline.plot_filler.is_done()) {
            timeline.fill_plot(now + FILLING_SLICE, &self.control);
        }
        let is_due = !self.is_filling_plot() || now > self.plotted_at + PLOT_INTERVAL;
        self.needs_frame = is_due && self.document.timelines.iter().any(|timeline| !timeline.plot.is_sent);
    }

    fn frame(&mut self) -> Result<Option<Vec<u8>>, BoxError> {
        let Some(Page { view: Some(view), unacknowledged, last_request }) = &mut self.page else { return Ok(None) };
        let started = self.control.now();
        let is_running = self.pace.is_some();
        let with_plot = !is_running || self.document.is_scene_stale || started > self.plotted_at + PLOT_INTERVAL;
        let goal = self.goal.as_ref().filter(|_| !is_running).map(BigUint::to_string);
        self.needs_frame = false;
        self.work_since_frame = Duration::ZERO;
        self.has_unshown_edit = false;
        let playback = Playback { last_request: *last_request, is_running, goal };
        let frame = frame::encode(&mut self.document, view, with_plot, playback)?;
        if with_plot {
            self.plotted_at = started;
        }
        self.slice = MIN_SLICE.max(WORK_PER_FRAME_COST * self.control.now().saturating_sub(started));
        *unacknowledged += 1;
        Ok(Some(frame))
    }
}
