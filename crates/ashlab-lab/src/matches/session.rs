//! The state machine of one page in Play: it applies requests, reports changes of its match, and asks for bots' moves.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ashlab_base::Control;
use ashlab_game::{Bot, Game, Level, Mode, Move, Position, Resources, Side};
use qrcode::{EcLevel, QrCode};

use super::by_link::{GameByLink, Link, Setup};
use super::match_state::{Match, Visitor, move_of, shortened};
use super::messages::{Answer, GameReview, Notification, Request, changes};
use super::store::{Client, MatchStore, OpenMatch, Subscription};
use super::view::{ListedMatch, MatchView, Preview};
use super::{is_token, puzzles};
use crate::Result;
use crate::protocol::{Download, Incoming, Output, reply, to_json};

const THINKING_TIME: Duration = Duration::from_millis(400);
const BOT_RETRY_DELAY: Duration = Duration::from_secs(2);
const MAX_REQUEST_JOBS: usize = 8;

type Work = Box<dyn FnOnce(&Control) -> Result<JobResult> + Send>;

/// Work that occupies a core: a bot's move, a hint, advice, a review, a puzzle, a list or a file. Pass its result to
/// [`Session::finish`].
pub struct Job {
    pub id: u64,
    /// How long to wait before it is run.
    pub delay: Duration,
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
    /// With the position that the bot is to move in.
    bot_job: Option<(Position, JobHandle)>,
    /// Why the bot could not move in this position.
    bot_error: Option<(Position, String)>,
}

pub struct Session {
    store: Arc<MatchStore>,
    client: Arc<dyn Client>,
    visitor: Option<Visitor>,
    joined: Option<Joined>,
    /// Each with the id of the request that it answers.
    request_jobs: Vec<(Option<u32>, JobHandle)>,
    last_job_id: u64,
    /// Jobs that the transport has not been given yet.
    new_jobs: Vec<Job>,
}

impl Session {
    pub fn new(store: Arc<MatchStore>, client: Arc<dyn Client>) -> Self {
        Self {
            store,
            client,
            visitor: None,
            joined: None,
            request_jobs: Vec::new(),
            last_job_id: 0,
            new_jobs: Vec::new(),
        }
    }

    /// Whether the page has said hello.
    pub fn has_visitor(&self) -> bool {
        self.visitor.is_some()
    }

    /// The id of the match that the page has joined.
    pub fn joined_id(&self) -> Option<&str> {
        Some(&self.open_match().ok()?.id)
    }

    /// Applies a message from the page. It may wait for the storage.
    pub fn handle(&mut self, text: &str) -> Vec<Output<Job>> {
        let Incoming { id, request } = Incoming::<Request>::parse(text);
        let reply = match request {
            Ok(request) if request.takes_long() => match self.work_for(request) {
                Ok(work) => {
                    let job = self.start_job(work, Duration::ZERO);
                    self.request_jobs.push((id, job));
                    None
                }
                Err(error) => reply(id, Err::<Answer, _>(error)),
            },
            request => reply(id, request.and_then(|request| self.apply(request))),
        };
        self.outputs(reply)
    }

    /// Takes the result of a job. It may wait for the storage.
    pub fn finish(&mut self, job_id: u64, result: Result<JobResult>) -> Vec<Output<Job>> {
        let request = self.request_jobs.extract_if(.., |(_, job)| job.id == job_id).next();
        let bot_job = self.joined.as_mut().and_then(|joined| joined.bot_job.take_if(|(_, job)| job.id == job_id));
        let bot_position = bot_job.map(|(position, _)| position);
        if bot_position.is_none() && request.is_none() {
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
        if let (Some(position), Some(joined), Err(error)) = (bot_position, &mut self.joined, &answer) {
            joined.bot_error = Some((position, error.to_string()));
            // The match is reported again, which restarts the bot.
            joined.version = 0;
        }
        self.outputs(request.and_then(|(id, _)| reply(id, answer)))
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
        let (state, position) = (&snapshot.state, *snapshot.state.game.position());
        let known = if joined.undos == snapshot.undos { joined.positions } else { 0 };
        joined.version = snapshot.version;
        joined.positions = state.game.positions().len();
        joined.undos = snapshot.undos;
        let is_stale = |started_in: &Position| *started_in != position || state.game.outcome().is_some();
        joined.bot_job.take_if(|(started_in, _)| is_stale(started_in));
        joined.bot_error.take_if(|(started_in, _)| is_stale(started_in));
        if state.is_deleted_by_all() {
            return Some(to_json(&Notification::Deleted(open.id.clone())));
        }

        let mut view = MatchView::new(&open.id, state, self.visitor.as_ref()?, self.store.guest_url.as_deref(), known);
        view.present = snapshot.present;
        view.bot_error = joined.bot_error.as_ref().map(|(_, error)| error.clone());
        if let Some(bot) = state.bot_to_move().filter(|_| joined.bot_job.is_none()) {
            let delay = if view.bot_error.is_some() { BOT_RETRY_DELAY } else { Duration::ZERO };
            let choose = self.chooser(bot, state.game.clone());
            let job = self.start_job(Box::new(|control| Ok(JobResult(Product::BotMove(choose(control)?)))), delay);
            self.joined.as_mut()?.bot_job = Some((position, job));
        }
        Some(to_json(&Notification::Match(Box::new(view))))
    }

    /// A guest's bot gets one core, so that guests cannot occupy the machine.
    fn chooser(&self, bot: Bot, game: Game) -> impl FnOnce(&Control) -> Result<Move> + use<> {
        let (random, threads) = (self.store.secure_random, (!self.client.is_owner()).then_some(NonZeroUsize::MIN));
        move |control| {
            Ok(bot.or_time(THINKING_TIME).reply_counting(&game, &Resources::new(random()?, threads), control).0)
        }
    }

    fn start_job(&mut self, work: Work, delay: Duration) -> JobHandle {
        self.last_job_id += 1;
        let control = Control::default();
        let handle = JobHandle { id: self.last_job_id, cancel: control.cancel_flag() };
        self.new_jobs.push(Job { id: handle.id, delay, control, work });
        handle
    }

    fn work_for(&self, request: Request) -> Result<Work> {
        fn answering(work: impl FnOnce(&Control) -> Result<Answer> + Send + 'static) -> Work {
            Box::new(|control| Ok(JobResult(Product::Answer(work(control)?))))
        }
        if self.request_jobs.len() >= MAX_REQUEST_JOBS {
            return Err("the server is still busy with your earlier requests".into());
        }
        match request {
            Request::List => {
                let (store, visitor) = (Arc::clone(&self.store), self.visitor()?.clone());
                return Ok(answering(move |_| list(&store, &visitor)));
            }
            Request::Attempt { puzzle, moves, cells } => {
                return Ok(answering(move |_| puzzles::attempt(puzzle, &moves, &cells)));
            }
            Request::Solution { puzzle, moves } => return Ok(answering(move |_| puzzles::solution(puzzle, &moves))),
            _ => {}
        }
        let state = self.open_match()?.snapshot().state;
        Ok(match request {
            Request::Hint => {
                state.check_turn(self.token()?)?;
                let choose = self.chooser(Bot::new(Level::Expert), state.game.clone());
                answering(|control| Ok(Answer::Hint(changes(&choose(control)?))))
            }
            Request::Coach { number, cells: Some(cells) } => {
                state.check_turn(self.token()?)?;
                let position = *state.game.position();
                if number != state.game.moves().len() {
                    return Err("the board has changed since that move was chosen".into());
                }
                answering(move |control| Ok(position.advice(&move_of(&position, &cells)?, control)?.into()))
            }
            Request::Coach { number, cells: None } => {
                if state.game.outcome().is_none() && !state.seats_of(self.token()?).contains(&true) {
                    return Err("during a game, only its players have the coach".into());
                }
                answering(move |control| Ok(state.game.advice(number.saturating_add(1), control)?.into()))
            }
            _ if state.game.outcome().is_none() => return Err("that has to wait until the game is over".into()),
            Request::Export(format) if format == "gif" => answering(move |control| {
                Download::new(|out| Ok(state.game.write_gif(out, control).map(|()| Vec::new())?)).map(Answer::Download)
            }),
            Request::Export(format) if format == "html" => answering(move |_| {
                Download::new(|out| Ok(state.game.to_page(&Default::default())?.write(out).map(|()| Vec::new())?))
                    .map(Answer::Download)
            }),
            Request::Export(_) => answering(move |_| Download::of_text(&state.game.record()).map(Answer::Download)),
            _ => answering(move |control| Ok(Answer::Review(GameReview::new(&state.game.review(control))))),
        })
    }

    fn visitor(&self) -> Result<&Visitor> {
        Ok(self.visitor.as_ref().ok_or("say hello first")?)
    }

    fn token(&self) -> Result<&str> {
        Ok(&self.visitor()?.token)
    }

    fn open_match(&self) -> Result<&OpenMatch> {
        Ok(&self.joined.as_ref().ok_or("join a match first")?.subscription.open)
    }

    fn update(&self, change: impl FnOnce(&mut Match) -> Result<()>) -> Result<Answer> {
        self.store.update(self.open_match()?, change).map(|()| Answer::Done)
    }

    fn apply(&mut self, request: Request) -> Result<Answer> {
        let create = |state: Match| self.create(&state);
        match request {
            Request::Hello { token, name } => {
                let token = Some(token).filter(|token| is_token(token)).ok_or("a token is 32 hexadecimal digits")?;
                let earlier = self.visitor.take().filter(|earlier| earlier.token == token);
                self.joined.take_if(|_| earlier.is_none());
                let invitation = earlier.and_then(|earlier| earlier.invitation);
                self.visitor = Some(Visitor { token, name, is_owner: self.client.is_owner(), invitation });
                Ok(Answer::Done)
            }
            Request::Leave => {
                self.joined = None;
                self.request_jobs.clear();
                Ok(Answer::Done)
            }
            Request::Create(proposal) if proposal.opponent == "link" && proposal.terms()?.mode() != Mode::Watch => {
                let setup = Setup::new(&proposal.terms()?, proposal.start, (self.store.secure_random)()? as u32);
                let (side, name) = (proposal.side.parse::<Side>()? as usize, shortened(&self.visitor()?.name));
                let by_link = GameByLink::invite(setup, side, &name, self.new_secret()?)?;
                create(Match::by_link(by_link, self.token()?)?).map(Answer::MatchId)
            }
            Request::OpenLink { text, accepts } => self.open_link(Link::parse(&text)?, accepts),
            Request::Create(proposal) => {
                let (seed, invitation) = ((self.store.secure_random)()?, self.store.new_invitation()?);
                create(Match::from_proposal(&proposal, self.visitor()?, seed, invitation)?).map(Answer::MatchId)
            }
            Request::Load(record) => create(Match::from_record(&record, self.token()?)?).map(Answer::MatchId),
            Request::Delete(id) => {
                self.store.update(&*self.store.find(&id)?, |state| state.delete_for(self.token()?))?;
                Ok(Answer::Done)
            }
            Request::Join(link) => self.join(&link),
            Request::Sit => self.update(|state| state.take_seat(self.visitor()?)),
            Request::FreeSeat => self.update(|state| state.free_seat(self.visitor()?, self.store.new_invitation()?)),
            Request::Code(link) => {
                let code = QrCode::with_error_correction_level(link, EcLevel::L)
                    .map_err(|_| "this link is too long for a QR code")?;
                let rows = code.render().quiet_zone(false).dark_color('#').light_color('.').build();
                Ok(Answer::QrCode(rows.lines().map(String::from).collect()))
            }
            Request::Preview(cells) => {
                let position = *self.open_match()?.snapshot().state.game.position();
                Ok(Answer::Preview(Preview::new(&position, &move_of(&position, &cells)?)))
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
            Request::Puzzles => Ok(puzzles::list()),
            // The others are a ping, and those that take long.
            _ => Ok(Answer::Done),
        }
    }

    fn create(&self, state: &Match) -> Result<String> {
        self.store.create(state, self.token()?, &*self.client)
    }

    /// A guest's secret would be kept by the server's owner, who may be the other player.
    fn new_secret(&self) -> Result<[u8; 32]> {
        if !self.client.is_owner() {
            return Err("a game by link needs your own lab, or the lab as a website".into());
        }
        self.store.new_secret()
    }

    fn open_link(&self, link: Link, accepts: bool) -> Result<Answer> {
        let (visitor, id) = (self.visitor()?, link.match_id(self.token()?)?);
        if self.store.has(&id) {
            let open = self.store.find(&id)?;
            let before = open.snapshot().state;
            self.store.update(&open, |state| state.receive(&visitor.token, link))?;
            let is_old = open.snapshot().state.by_link == before.by_link;
            return Ok(if is_old { Answer::OldLink { seen: id } } else { Answer::MatchId(id) });
        }
        let by_link = GameByLink::accept(link, &shortened(&visitor.name), self.new_secret()?)?;
        let state = Match::by_link(by_link, &visitor.token)?;
        if accepts {
            return self.create(&state).map(Answer::MatchId);
        }
        Ok(Answer::Invitation(MatchView::new(&id, &state, visitor, None, 0).into()))
    }

    fn join(&mut self, link: &str) -> Result<Answer> {
        let (id, invitation) = link.split_once('/').map_or((link, None), |(id, rest)| (id, Some(rest.to_owned())));
        let visitor = Visitor { invitation, ..self.visitor()?.clone() };
        let subscription = Subscription::new(self.store.find(id)?, Arc::clone(&self.client), &visitor.token);
        self.joined = Some(Joined { subscription, version: 0, positions: 0, undos: 0, bot_job: None, bot_error: None });
        self.visitor = Some(visitor);
        Ok(Answer::Done)
    }
}

fn list(store: &MatchStore, visitor: &Visitor) -> Result<Answer> {
    let listed = store.matches_of(&visitor.token)?.map(|(id, saved_at, state)| ListedMatch {
        view: MatchView::new(&id, &state, visitor, None, state.game.moves().len()),
        saved_at,
    });
    Ok(Answer::List(listed.collect()))
}
