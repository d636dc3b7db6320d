//! The lab. Each tab has a bench with a thread of its own, which outlives the tab's socket, so a reload finds all as it
//! was. Frames are paced by the page's acknowledgements, and every queue is bounded.

mod bench;
mod camera;
mod catalogue;
mod frame;
mod plot;
mod requests;
mod scene;
mod tasks;
mod track;
mod worker;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::get;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::sync::{mpsc, oneshot};

use self::requests::Request;
use self::worker::{Input, Worker};
use super::allowance::Allowance;
use super::{Config, wire};

const MAX_BENCHES: usize = 16;
const MAX_MESSAGES_A_SECOND: u32 = 1000;
const QUEUED: usize = 4;

/// A file in base 64, and some words about it.
const MAX_MESSAGE_BYTES: usize = wire::MAX_FILE_BYTES / 3 * 4 + (1 << 16);

/// Why a socket is closed.
const TAKEN: (u16, &str) = (4001, "Another tab has this bench.");
const FULL: (u16, &str) = (4002, "Too many tabs have the lab open. Close one.");

struct Lab {
    config: Arc<Config>,
    benches: Mutex<HashMap<String, Handle>>,
}

struct Handle {
    inputs: mpsc::Sender<Input>,
    /// Setting this makes the worker look at its inputs.
    interrupt: Arc<AtomicBool>,
    /// Dropping this closes the socket that has the bench.
    tenant: oneshot::Sender<()>,
    used_at: Instant,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }
}

#[derive(Deserialize)]
struct Wish {
    bench: String,
    /// Whether to take the bench even from a socket that seems to be open.
    own: bool,
}

pub(super) fn routes(config: Config) -> Router {
    Router::new()
        .route("/lab/socket", get(upgrade))
        .with_state(Arc::new(Lab { config: Arc::new(config), benches: Mutex::default() }))
        .merge(catalogue::routes())
}

async fn upgrade(State(lab): State<Arc<Lab>>, Query(wish): Query<Wish>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(async move |mut socket| {
        if let Err((code, reason)) = lab.attend(&wish, &mut socket).await {
            let farewell = socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() })));
            let _ = tokio::time::timeout(Duration::from_secs(1), farewell).await;
        }
    })
}

type Refusal = (u16, &'static str);

impl Lab {
    fn lend(
        &self,
        wish: &Wish,
        tenant: oneshot::Sender<()>,
    ) -> Result<(mpsc::Sender<Input>, Arc<AtomicBool>), Refusal> {
        let mut benches = self.benches.lock().unwrap_or_else(PoisonError::into_inner);
        benches.retain(|_, handle| !handle.inputs.is_closed());
        if let Some(handle) = benches.get_mut(&wish.bench) {
            if !wish.own && !handle.tenant.is_closed() {
                return Err(TAKEN);
            }
            (handle.tenant, handle.used_at) = (tenant, Instant::now());
            return Ok((handle.inputs.clone(), Arc::clone(&handle.interrupt)));
        }
        if benches.len() >= MAX_BENCHES {
            let idle = benches.iter().filter(|(_, handle)| handle.tenant.is_closed());
            let oldest = idle.min_by_key(|(_, handle)| handle.used_at).ok_or(FULL)?.0.clone();
            benches.remove(&oldest);
        }
        let (inputs, queue) = mpsc::channel(QUEUED);
        let interrupt = Worker::start(Arc::clone(&self.config), queue).map_err(|_| FULL)?;
        let handle =
            Handle { inputs: inputs.clone(), interrupt: Arc::clone(&interrupt), tenant, used_at: Instant::now() };
        benches.insert(wish.bench.clone(), handle);
        Ok((inputs, interrupt))
    }

    async fn attend(&self, wish: &Wish, socket: &mut WebSocket) -> Result<(), Refusal> {
        let ((tenant, evicted), (outbox, mut outgoing)) = (oneshot::channel(), mpsc::channel(QUEUED));
        let (inputs, interrupt) = self.lend(wish, tenant)?;
        let (mut sink, mut stream) = socket.split();
        let pass_on = async |input: Input| {
            let can_wait = matches!(input, Input::Request(_, Ok(Request::Seen | Request::View(_))));
            // Before, in case the queue is full; and after, in case the worker has just looked.
            interrupt.fetch_or(!can_wait, Ordering::Relaxed);
            let is_sent = inputs.send(input).await.is_ok();
            interrupt.fetch_or(!can_wait, Ordering::Relaxed);
            is_sent
        };
        let read = async {
            let mut allowance = Allowance::new(MAX_MESSAGES_A_SECOND, Duration::from_secs(1));
            let mut is_heard = pass_on(Input::Attach(outbox)).await;
            while is_heard && let Some(Ok(message)) = stream.next().await {
                allowance.wait().await;
                if let Message::Text(text) = message {
                    let (id, request) = wire::request(&text);
                    is_heard = pass_on(Input::Request(id, request)).await;
                }
            }
        };
        let write = async {
            while let Some(message) = outgoing.recv().await
                && sink.send(message).await.is_ok()
            {}
        };
        tokio::select! {
            biased;
            _ = evicted => Err(TAKEN),
            () = read => Ok(()),
            () = write => Ok(()),
        }
    }
}
