//! The games' socket. The server holds each match and checks each move; a page only shows what it is told.

mod bout;
mod hall;
mod table;
mod thought;
mod visit;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};

pub(super) use self::hall::Hall;
use super::guard::Door;

/// Room for the record of the longest game.
const MAX_MESSAGE_BYTES: usize = 128 << 10;

pub(super) fn routes(hall: Arc<Hall>) -> Router {
    Router::new().route("/play/socket", get(upgrade)).with_state(hall)
}

async fn upgrade(
    State(hall): State<Arc<Hall>>,
    Extension(door): Extension<Door>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let Some(ticket) = hall.admit((door != Door::Owner).then(|| peer.ip())) else {
        return (StatusCode::TOO_MANY_REQUESTS, "There are too many connections.\n").into_response();
    };
    upgrade
        .read_buffer_size(4 << 10)
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .on_upgrade(move |socket| visit::attend(hall, ticket, socket))
}
