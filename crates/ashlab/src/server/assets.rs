//! Static content: the embedded pages, and the catalogue, lessons and guide. No request reads the disk.

use axum::Extension;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use super::origin_check::Access;
use crate::web_files::{self, COMPUTED};

const TYPES: [(&str, &str); 7] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".css", "text/css; charset=utf-8"),
    (".svg", "image/svg+xml"),
    (".wasm", "application/wasm"),
    (".json", "application/json"),
    (".pdf", "application/pdf"),
];

/// If the program has the lab as WebAssembly, guests get all of it, with Explore and Learn in their own browsers.
pub(super) async fn file(Extension(access): Extension<Access>, uri: Uri) -> Response {
    let (is_owner, may_load_lab) = (access == Access::Owner, access == Access::Owner || web_files::has_web_assembly());
    let path = match uri.path().trim_start_matches('/') {
        "" if may_load_lab => "index.html",
        "" => "guest.html",
        path => path,
    };
    let is_for_games = path == "guest.html" || ["common/", "play/"].iter().any(|folder| path.starts_with(folder));
    let kind = TYPES.iter().find(|(extension, _)| path.ends_with(extension)).filter(|_| may_load_lab || is_for_games);
    let not_found = || (StatusCode::NOT_FOUND, "There is no such page.\n").into_response();
    let Some(kind) = kind.map(|(_, kind)| [(header::CONTENT_TYPE, *kind)]) else { return not_found() };
    if path == "index.html" {
        return (kind, web_files::page(if is_owner { &[] } else { &["explore"] })).into_response();
    }
    let Some((_, content)) = COMPUTED.iter().find(|(name, _)| *name == path) else {
        return web_files::embedded(path).map_or_else(not_found, |content| (kind, content).into_response());
    };
    match tokio::task::spawn_blocking(move || content.as_deref()).await {
        Ok(Ok(bytes)) => (kind, bytes).into_response(),
        Ok(Err(cause)) => (StatusCode::INTERNAL_SERVER_ERROR, cause.clone()).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
