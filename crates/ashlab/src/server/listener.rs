//! Accepts connections and speaks HTTP on them. Silent ones are closed, and those of guests are counted, so that guests
//! cannot use up the file descriptors that the owner needs.

use std::net::IpAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;
use tokio::time::timeout;

const MAX_FROM_ONE_GUEST: usize = 32;
const MAX_FROM_ALL_GUESTS: usize = 160;

/// The time in which a connection must send its first or next request.
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// Ends a guest's connection that takes no answers. It does not apply to a WebSocket.
const GUEST_LIFETIME: Duration = Duration::from_secs(120);

/// The address that a request came from. A connection is counted for as long as this is held.
#[derive(Clone)]
pub(super) struct Peer(pub(super) Arc<IpAddr>);

struct Counted {
    peer: Weak<IpAddr>,
    address: IpAddr,
    /// It has finished if the connection has become a WebSocket.
    http_task: AbortHandle,
}

pub(super) async fn serve(mut listener: TcpListener, routes: Router, is_for_guests: bool) {
    let mut counted = Vec::new();
    loop {
        let (stream, from) = Listener::accept(&mut listener).await;
        let address = from.ip();
        if !make_room(&mut counted, address) {
            continue;
        }
        let peer = Arc::new(address);
        let answers = answer(stream, routes.clone(), Peer(Arc::clone(&peer)));
        if is_for_guests {
            let http_task = tokio::spawn(timeout(GUEST_LIFETIME, answers)).abort_handle();
            counted.push(Counted { peer: Arc::downgrade(&peer), address, http_task });
        } else {
            tokio::spawn(answers);
        }
    }
}

/// At a limit, closes the oldest connection that is not a WebSocket. Returns whether there is room for another.
fn make_room(counted: &mut Vec<Counted>, address: IpAddr) -> bool {
    counted.retain(|other| other.peer.strong_count() > 0);
    let is_at_own_limit = counted.iter().filter(|other| other.address == address).count() >= MAX_FROM_ONE_GUEST;
    if !is_at_own_limit && counted.len() < MAX_FROM_ALL_GUESTS {
        return true;
    }
    let may_close = |other: &Counted| !other.http_task.is_finished() && (other.address == address || !is_at_own_limit);
    let Some(oldest) = counted.iter().position(may_close) else { return false };
    counted.remove(oldest).http_task.abort();
    true
}

async fn answer(stream: TcpStream, routes: Router, peer: Peer) {
    // Without this, a small message may be held back for 40 ms by Nagle's algorithm.
    let _ = stream.set_nodelay(true);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIMEOUT);
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        routes.call(request)
    });
    let _ = http.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
}
