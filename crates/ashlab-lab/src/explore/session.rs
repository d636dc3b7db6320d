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
use super::messages::{Answer, Hello, Notification, Request};
use super::tasks::{Job, Jobs};
use crate::BoxError;
use crate::protocol::{Incoming, Output, reply, to_json};

/// One frame is in transit while the page draws another.
const MAX_UNACKNOWLEDGED: usize = 2;

/// A jump sends a frame after each slice. Slices are longer if frames are costly.
const MIN_SLICE: Duration = Duration::from_millis(120);
const WORK_PER_FRAME_COST: u32 = 8;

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
    needs_frame: bool,
    /// An edit must be shown before it evolves.
    has_unshown_edit: bool,
    is_new: bool,
    slice: Duration,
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
            needs_frame: true,
            has_unshown_edit: false,
            is_new: true,
            slice: MIN_SLICE,
            plotted_at: control.now(),
            control,
        })
    }

    /// Replaces any earlier page, and returns the first message for the new one.
    pub fn connect(&mut self) -> String {
        self.page = Some(Page::default());
        let Config { initial, instance, .. } = &*self.document.config;
        let hello = Hello { is_new: self.is_new, has_initial: initial.is_some(), server: instance.clone() };
        to_json(&Notification::Hello(hello))
    }

    /// Cancels all jobs. A run waits for the next page.
    pub fn disconnect(&mut self) {
        self.page = None;
        self.jobs.cancel_all();
    }

    /// How long the transport may wait for a request before the next tick. `None` means indefinitely.
    pub fn idle_time(&self) -> Option<Duration> {
        if (self.goal.is_some() && self.page.is_some()) || (self.needs_frame && self.can_send_frame()) {
            return Some(Duration::ZERO);
        }
        self.pace.as_ref().filter(|_| self.can_send_frame()).map(|pace| pace.due.saturating_sub(self.control.now()))
    }

    pub fn handle(&mut self, Incoming { id, request }: Incoming<Request>) -> Option<Output<Job>> {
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
                self.stop();
                reply(None, Err::<Answer, _>(error)).map(Output::Text)
            }
        }
    }

    fn can_send_frame(&self) -> bool {
        self.page.as_ref().is_some_and(|page| page.view.is_some() && page.unacknowledged < MAX_UNACKNOWLEDGED)
    }

    fn apply(&mut self, request: Request) -> Result<Answer, BoxError> {
        let current = self.document.primary().generation().clone();
        let target = self.goal.clone().unwrap_or_else(|| current.clone());
        // Steps add up, but the rest of a run's stride does not count.
        let from = if self.pace.is_some() { current } else { target.clone() };
        let first = self.document.primary().origin().generation().clone();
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
                self.stop();
                return Ok(answer);
            }
            Request::Change { spec, continues } => return self.edit(|document| document.change(*spec, continues)),
            Request::Edit(edit) => return self.edit(|document| document.edit(&edit)),
            Request::Compare(spec) => {
                self.document.compare(spec.map(|spec| *spec))?;
                self.goal = Some(target);
            }
            Request::Run { stride, pause } => {
                let stride = parse_count(&stride)?.max(1u8.into());
                self.goal.take_if(|_| self.pace.is_some());
                self.pace = Some(Pace { stride, pause: Duration::from_millis(pause.into()), due: self.control.now() });
                self.is_new = false;
            }
            Request::Stop => {
                self.jobs.cancel_all();
                self.stop();
            }
            Request::Advance(count) => self.jump_to(from + parse_count(&count)?),
            Request::Back(_) if target == first && first.bits() > 0 && self.pace.is_none() => {
                return Err("this run began here, and only Undo goes further back".into());
            }
            Request::Back(count) => {
                let count = parse_count(&count)?;
                self.jump_to(if from > &first + &count { from - count } else { first });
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
            Request::Rewind => {
                self.document.rewind()?;
                self.jump_to(self.document.primary().origin().generation().clone());
            }
            Request::Undo | Request::Redo => {
                self.pace = None;
                return self.edit(if matches!(request, Request::Undo) { Document::undo } else { Document::redo });
            }
            Request::StartPaste(spec) => return self.document.start_paste(*spec),
            Request::TurnPaste(turn) => return self.document.turn_paste(&turn),
        }
        Ok(Answer::Done)
    }

    fn stop(&mut self) {
        self.pace = None;
        self.goal = None;
    }

    fn jump_to(&mut self, goal: BigUint) {
        self.pace = None;
        self.goal = Some(goal);
        self.is_new = false;
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Document) -> Result<Answer, BoxError>) -> Result<Answer, BoxError> {
        let answer = edit(&mut self.document)?;
        let now = self.document.primary().generation();
        // A second rule may have to catch up.
        self.goal = self.document.timelines.iter().any(|timeline| timeline.generation() != now).then(|| now.clone());
        self.has_unshown_edit = true;
        self.is_new = false;
        Ok(answer)
    }

    fn advance(&mut self) -> Result<Option<Vec<u8>>, BoxError> {
        let (now, can_send_frame) = (self.control.now(), self.can_send_frame());
        let is_ready = can_send_frame && self.goal.is_none() && !self.has_unshown_edit;
        if let Some(pace) = self.pace.as_mut().filter(|pace| is_ready && now >= pace.due) {
            pace.due = (pace.due + pace.pause).max(now);
            self.goal = Some(self.document.primary().generation() + &pace.stride);
        }
        if let Some(goal) = self.goal.clone().filter(|_| !(self.has_unshown_edit && can_send_frame)) {
            self.needs_frame = true;
            if *self.document.primary().generation() != goal {
                self.document.clear_redo();
            }
            let (primary, others) = self.document.timelines.split_at_mut(1);
            primary[0].advance_toward(&goal, now + self.slice, &self.control)?;
            for other in others {
                other.advance_toward(primary[0].generation(), now + 2 * self.slice, &self.control)?;
            }
            self.goal.take_if(|goal| self.document.timelines.iter().all(|timeline| timeline.generation() == goal));
            if self.goal.is_some() && self.control.now() < now + self.slice {
                return Ok(None);
            }
        }
        if self.needs_frame && can_send_frame { self.frame() } else { Ok(None) }
    }

    fn frame(&mut self) -> Result<Option<Vec<u8>>, BoxError> {
        let Some(Page { view: Some(view), unacknowledged, last_request }) = &mut self.page else { return Ok(None) };
        let started = self.control.now();
        let is_running = self.pace.is_some();
        let with_plot = !is_running || self.document.is_scene_stale || started > self.plotted_at + PLOT_INTERVAL;
        let goal = self.goal.as_ref().filter(|_| !is_running).map(BigUint::to_string);
        self.needs_frame = false;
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
