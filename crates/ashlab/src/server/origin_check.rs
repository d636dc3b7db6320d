//! Checks the Host and Origin of every request, and adds security headers, so that no other site can use the server
//! through its owner's browser.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::web_files::CONTENT_POLICY;

const HEADERS: [(HeaderName, &str); 6] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-cache"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

/// The listener that a request came through.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Owner,
    Guests(IpAddr),
}

impl Access {
    /// A name that someone else controls could be pointed at this machine, so only addresses count. Any port does,
    /// since a tunnel may change it.
    fn accepts_host(self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
        match self {
            _ if host.contains('@') => false,
            Self::Owner => authority.host() == "localhost" || address.is_ok_and(|address| address.is_loopback()),
            Self::Guests(own) => address == Ok(own),
        }
    }

    fn error(self, headers: &HeaderMap) -> Option<&'static str> {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        if !self.accepts_host(host) {
            return Some("This server answers only to the address that it printed.\n");
        }
        let is_foreign = headers.get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}"));
        is_foreign.then_some("This server answers only to its own pages.\n")
    }
}

pub(super) async fn check(State(access): State<Access>, request: Request, next: Next) -> Response {
    let mut response = match access.error(request.headers()) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
