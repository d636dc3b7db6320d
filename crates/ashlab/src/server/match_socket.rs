//! The WebSocket of Play. It limits what each address may use, and runs a session's jobs on the blocking threads.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ashlab_lab::BoxError;
use ashlab_lab::matches::{Client, Job, JobResult, MatchStore, Session};
use ashlab_lab::protocol::Output;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use tokio::sync::{Notify, Semaphore, mpsc};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::listener::{Peer, REQUEST_TIMEOUT};
use super::origin_check::Access;
use super::rate_limit::RateLimit;

/// Enough for the record of the longest game.
const MAX_MESSAGE_BYTES: usize = 128 << 10;
const MAX_MESSAGES_A_SECOND: u32 = 40;
const MAX_GUEST_ADDRESSES: usize = 256;

/// For the owner, and for each address of a guest: the sockets that may be open, and the new matches in an hour.
const OWNER_LIMITS: (usize, u32) = (1000, 2000);
const GUEST_LIMITS: (usize, u32) = (16, 60);

/// A page pings more often than this, even from a hidden tab.
const IDLE_TIMEOUT: Duration = Duration::from_secs(150);

struct Server {
    store: Arc<MatchStore>,
    /// The owner has no address.
    quotas: Mutex<HashMap<Option<IpAddr>, Arc<Quota>>>,
    cores: Semaphore,
}

/// All sockets from one address share one, so its reference count is the number of them.
struct Quota {
    new_matches: Mutex<RateLimit>,
    /// One address's jobs wait for each other, so that they cannot starve another's.
    jobs: Semaphore,
}

struct Connection {
    quota: Arc<Quota>,
    is_owner: bool,
    match_changed: Notify,
}

impl Client for Connection {
    fn wake(&self) {
        self.match_changed.notify_one();
    }

    fn is_owner(&self) -> bool {
        self.is_owner
    }

    fn count_new_match(&self) -> Result<(), BoxError> {
        let allowed = self.quota.new_matches.lock().unwrap_or_else(PoisonError::into_inner).take();
        allowed.map_err(|wait| format!("that is too many new matches, so wait {} seconds", wait.as_secs() + 1).into())
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(super) fn routes(store: MatchStore) -> Router {
    let server = Server { store: Arc::new(store), quotas: Mutex::default(), cores: Semaphore::new(cores()) };
    Router::new().route("/play/socket", get(upgrade)).with_state(Arc::new(server))
}

async fn upgrade(
    State(server): State<Arc<Server>>,
    Extension(access): Extension<Access>,
    Extension(peer): Extension<Peer>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let is_owner = access == Access::Owner;
    let Some(quota) = server.quota_for_new_socket((!is_owner).then_some(*peer.0)) else {
        return (StatusCode::TOO_MANY_REQUESTS, "There are too many connections.\n").into_response();
    };
    upgrade.read_buffer_size(4 << 10).max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(
        async move |socket| {
            let _ = server.serve(Connection { quota, is_owner, match_changed: Notify::new() }, socket).await;
            drop(peer);
        },
    )
}

impl Server {
    fn quota_for_new_socket(&self, guest: Option<IpAddr>) -> Option<Arc<Quota>> {
        let (max_sockets, max_matches) = if guest.is_some() { GUEST_LIMITS } else { OWNER_LIMITS };
        let mut quotas = self.quotas.lock().unwrap_or_else(PoisonError::into_inner);
        quotas.retain(|_, quota| {
            Arc::strong_count(quota) > 1 || quota.new_matches.lock().is_ok_and(|limit| !limit.is_full())
        });
        if quotas.len() > MAX_GUEST_ADDRESSES && guest.is_some() && !quotas.contains_key(&guest) {
            return None;
        }
        let quota = quotas.entry(guest).or_insert_with(|| {
            let new_matches = Mutex::new(RateLimit::new(max_matches, Duration::from_secs(3600)));
            Arc::new(Quota { new_matches, jobs: Semaphore::new(if guest.is_some() { 1 } else { cores() }) })
        });
        (Arc::strong_count(quota) <= max_sockets).then(|| Arc::clone(quota))
    }

    async fn serve(self: Arc<Self>, connection: Connection, mut socket: WebSocket) -> Result<(), BoxError> {
        let connection = Arc::new(connection);
        let mut session = Session::new(Arc::clone(&self.store), connection.clone());
        let mut rate_limit = RateLimit::new(MAX_MESSAGES_A_SECOND, Duration::from_secs(1));
        let (results, mut finished) = mpsc::unbounded_channel();
        let (opened_at, mut heard_at) = (Instant::now(), Instant::now());
        loop {
            let outputs;
            let deadline = if session.has_visitor() { heard_at + IDLE_TIMEOUT } else { opened_at + REQUEST_TIMEOUT };
            // A session may wait for the disk, so it is moved to a blocking thread and back.
            (outputs, session) = tokio::select! {
                received = timeout_at(deadline, socket.recv()) => {
                    heard_at = Instant::now();
                    rate_limit.wait().await;
                    let Message::Text(text) = received?.ok_or("the socket is closed")?? else { continue };
                    spawn_blocking(move || (session.handle(&text), session)).await?
                }
                () = connection.match_changed.notified() => (session.poll(), session),
                Some((id, result)) = finished.recv() => {
                    spawn_blocking(move || (session.finish(id, result), session)).await?
                }
            };
            for output in outputs {
                match output {
                    Output::Text(text) => timeout(IDLE_TIMEOUT, socket.send(Message::text(text))).await??,
                    Output::Binary(bytes) => timeout(IDLE_TIMEOUT, socket.send(Message::binary(bytes))).await??,
                    Output::Job(job) => {
                        let (server, quota, results) = (self.clone(), connection.quota.clone(), results.clone());
                        tokio::spawn(async move { results.send((job.id, server.run(job, &quota).await)).is_ok() });
                    }
                }
            }
        }
    }

    /// It runs in a task of its own, so a page that stops reading holds no core. The permits are held until the work
    /// has ended, even if it is cancelled.
    async fn run(&self, job: Job, quota: &Quota) -> Result<JobResult, BoxError> {
        if !job.delay.is_zero() {
            sleep(job.delay).await;
        }
        let _permits = (quota.jobs.acquire().await?, self.cores.acquire().await?);
        if job.is_cancelled() {
            return Err("the job was cancelled".into());
        }
        spawn_blocking(|| job.run()).await?
    }
}
