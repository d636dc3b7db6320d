//! The state machine of one page in Play: it applies requests, reports changes of its match, and asks for bots' moves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ashlab_base::Control;
use ashlab_game::{Bot, Level, Move, Position};

use super::is_token;
use super::match_state::{Match, move_of};
use super::messages::{Answer, GameReview, MatchView, Notification, Request, board, changes};
use super::store::{Client, MatchStore, OpenMatch, Subscription};
use crate::Result;
use crate::protocol::{Download, Incoming, Output, reply, to_json};

const THINKING_TIME: Duration = Duration::from_millis(400);

type Work = Box<dyn FnOnce(&Control) -> Result<JobResult> + Send>;

/// Work that occupies a core: a bot's move, a hint, a review or a file. Pass its result to [`Session::finish`].
pub struct Job {
    pub id: u64,
    control: Control,
    work: Work,
}

pub struct JobResult(Product);

enum Product {
    BotMove(Move),
    Answer(Answer),
}

impl Job {
    /// If so, it need not be run or finished.
    pub fn is_cancelled(&self) -> bool {
        self.control.is_cancelled()
    }

    pub fn run(self) -> Result<JobResult> {
        (self.work)(&self.control)
    }
}

/// Cancels a job when it is dropped.
struct JobHandle {
    id: u64,
    cancel: Arc<AtomicBool>,
}

impl Drop for JobHandle {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

/// The match that a page has joined, and how much of it the page has been sent.
struct Joined {
    subscription: Subscription,
    version: u64,
    positions: usize,
    undos: u32,
}

pub struct Session {
    store: Arc<MatchStore>,
    client: Arc<dyn Client>,
    token: Option<String>,
    name: String,
    joined: Option<Joined>,
    /// With the position that the bot is to move in.
    bot_job: Option<(Position, JobHandle)>,
    /// With the id of the request that it answers.
    request_job: Option<(Option<u32>, JobHandle)>,
    last_job_id: u64,
    /// Jobs that the transport has not been given yet.
    new_jobs: Vec<Job>,
}

impl Session {
    pub fn new(store: Arc<MatchStore>, client: Arc<dyn Client>) -> Self {
        Self {
            store,
            client,
            token: None,
            name: String::new(),
            joined: None,
            bot_job: None,
            request_job: None,
            last_job_id: 0,
            new_jobs: Vec::new(),
        }
    }

    /// Applies a message from the page. It may wait for the storage.
    pub fn handle(&mut self, text: &str) -> Vec<Output<Job>> {
        let reply = match Incoming::parse(text) {
            Incoming { id, request: Ok(request @ (Request::Hint | Request::Review | Request::Export(_))) } => {
                match self.work_for(request).map(|work| self.start_job(work)) {
                    // A request that is superseded is answered with null.
                    Ok(job) => self.request_job.replace((id, job)).and_then(|(old, _)| reply(old, Ok(Answer::Done))),
                    Err(error) => reply(id, Err::<Answer, _>(error)),
                }
            }
            Incoming { id, request } => reply(id, request.and_then(|request| self.apply(request))),
        };
        self.outputs(reply)
    }

    /// Takes the result of a job. It may wait for the storage.
    pub fn finish(&mut self, job_id: u64, result: Result<JobResult>) -> Vec<Output<Job>> {
        let bot_position = self.bot_job.take_if(|(_, job)| job.id == job_id).map(|(position, _)| position);
        let request_id = self.request_job.take_if(|(_, job)| job.id == job_id).map(|(id, _)| id);
        if bot_position.is_none() && request_id.is_none() {
            return Vec::new();
        }
        let answer = result.and_then(|JobResult(product)| match product {
            Product::Answer(answer) => Ok(answer),
            Product::BotMove(chosen) => self.update(|state| {
                // Another page may have moved for the bot first, or a player may have resigned.
                let is_current = Some(*state.game.position()) == bot_position && state.game.outcome().is_none();
                if is_current { Ok(state.game.play(chosen)?) } else { Ok(()) }
            }),
        });
        self.outputs(reply(request_id.flatten(), answer))
    }

    /// Reports any change of the match.
    pub fn poll(&mut self) -> Vec<Output<Job>> {
        self.outputs(None)
    }

    /// A change is sent first, so that the page is up to date when it gets the reply.
    fn outputs(&mut self, reply: Option<String>) -> Vec<Output<Job>> {
        let messages = self.notification().into_iter().chain(reply).map(Output::Text);
        self.new_jobs.drain(..).map(Output::Job).chain(messages).collect()
    }

    /// Also starts a bot that is to move.
    fn notification(&mut self) -> Option<String> {
        let joined = self.joined.as_mut()?;
        let open = &joined.subscription.open;
        let snapshot = Some(open.snapshot()).filter(|snapshot| snapshot.version != joined.version)?;
        let known = if joined.undos == snapshot.undos { joined.positions } else { 0 };
        let view = MatchView::new(&open.id, &snapshot, self.token.as_deref()?, known);
        let game = &snapshot.state.game;
        joined.version = snapshot.version;
        joined.positions = game.positions().len();
        joined.undos = snapshot.undos;

        let position = *game.position();
        self.bot_job.take_if(|(started_in, _)| *started_in != position || game.outcome().is_some());
        if let Some(bot) = snapshot.state.bot_to_move().filter(|_| self.bot_job.is_none()) {
            let choose = self.chooser(bot, position);
            let job = self.start_job(Box::new(|control| Ok(JobResult(Product::BotMove(choose(control)?)))));
            self.bot_job = Some((position, job));
        }
        Some(to_json(&Notification::Match(view)))
    }

    fn chooser(&self, bot: Bot, position: Position) -> impl FnOnce(&Control) -> Result<Move> + use<> {
        let random = self.store.secure_random;
        move |control| Ok(bot.or_time(THINKING_TIME).choose(&position, random()?, control))
    }

    fn start_job(&mut self, work: Work) -> JobHandle {
        self.last_job_id += 1;
        let control = Control::default();
        let handle = JobHandle { id: self.last_job_id, cancel: control.cancel_flag() };
        self.new_jobs.push(Job { id: handle.id, control, work });
        handle
    }

    fn work_for(&self, request: Request) -> Result<Work> {
        fn answering(work: impl FnOnce(&Control) -> Result<Answer> + Send + 'static) -> Work {
            Box::new(|control| Ok(JobResult(Product::Answer(work(control)?))))
        }
        let state = self.open_match()?.snapshot().state;
        Ok(match request {
            Request::Hint => {
                state.check_turn(self.token()?)?;
                let choose = self.chooser(Bot::new(Level::Hard), *state.game.position());
                answering(|control| Ok(Answer::Hint(changes(&choose(control)?))))
            }
            _ if state.game.outcome().is_none() => return Err("that has to wait until the game is over".into()),
            Request::Export(format) if format == "gif" => answering(move |control| {
                Download::new(|out| Ok(state.game.write_gif(out, control).map(|()| None)?)).map(Answer::Download)
            }),
            Request::Export(_) => answering(move |_| Download::of_text(&state.game.record()).map(Answer::Download)),
            _ => answering(move |control| Ok(Answer::Review(GameReview::new(&state.game.review(control))))),
        })
    }

    fn token(&self) -> Result<&str> {
        Ok(self.token.as_deref().ok_or("say hello first")?)
    }

    fn open_match(&self) -> Result<&OpenMatch> {
        Ok(&self.joined.as_ref().ok_or("join a match first")?.subscription.open)
    }

    fn update(&self, change: impl FnOnce(&mut Match) -> Result<()>) -> Result<Answer> {
        self.store.update(self.open_match()?, change).map(|()| Answer::Done)
    }

    fn apply(&mut self, request: Request) -> Result<Answer> {
        let create = |state: Match| self.store.create(&state, &*self.client);
        match request {
            Request::Hello { token, name } => {
                let token = Some(token).filter(|token| is_token(token)).ok_or("a token is 32 hexadecimal digits")?;
                if self.token.as_ref() != Some(&token) {
                    self.joined = None;
                    self.bot_job = None;
                }
                self.token = Some(token);
                self.name = name;
                Ok(Answer::Hello { guest_url: self.store.guest_url.clone() })
            }
            Request::Leave => {
                self.joined = None;
                self.bot_job = None;
                self.request_job = None;
                Ok(Answer::Done)
            }
            Request::Create(proposal) => {
                let seed = (self.store.secure_random)()?;
                create(Match::from_proposal(&proposal, self.token()?, &self.name, seed)?).map(Answer::MatchId)
            }
            Request::Load(record) => create(Match::from_record(&record, self.token()?)?).map(Answer::MatchId),
            Request::Join(id) => self.join(&id),
            Request::Code => {
                let url = self.store.guest_url.as_ref().ok_or("the server is not shared")?;
                let code = qrcode::QrCode::new(format!("{url}#play/{}", self.open_match()?.id))?;
                let rows = code.render().quiet_zone(false).dark_color('#').light_color('.').build();
                Ok(Answer::QrCode(rows.lines().map(String::from).collect()))
            }
            Request::Preview(cells) => {
                let position = *self.open_match()?.snapshot().state.game.position();
                let partial = move_of(&position, &cells)?;
                let lacks = position.check(&partial).err().map(|error| error.to_string());
                Ok(Answer::Preview { preview: board(&position.preview(&partial).0), lacks })
            }
            Request::Move { cells, number } => self.update(|state| state.play(self.token()?, &cells, number)),
            Request::Undo => self.update(|state| state.undo(self.token()?)),
            Request::Resign => self.update(|state| state.resign(self.token()?)),
            Request::Rematch => self.update(|state| {
                if state.ask_for_rematch(self.token()?)? {
                    state.rematch = Some(create(state.swapped((self.store.secure_random)()?)?)?);
                }
                Ok(())
            }),
            Request::Ping | Request::Hint | Request::Review | Request::Export(_) => Ok(Answer::Done),
        }
    }

    fn join(&mut self, id: &str) -> Result<Answer> {
        let token = self.token()?;
        let open = self.store.find(id)?;
        if open.snapshot().state.seat_to_claim(token, &self.name).is_some() {
            self.store.update(&open, |state| {
                state.claim_seat(token, &self.name);
                Ok(())
            })?;
        }
        let subscription = Subscription::new(open, Arc::clone(&self.client), token);
        self.joined = Some(Joined { subscription, version: 0, positions: 0, undos: 0 });
        self.bot_job = None;
        Ok(Answer::Done)
    }
}
