//! Static content: the embedded pages, and the catalogue, lessons and guide. No request reads the disk.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Mutex, PoisonError};

use axum::Extension;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, Uri, header};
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
pub(super) async fn file(Extension(access): Extension<Access>, uri: Uri, headers: HeaderMap) -> Response {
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
    // Compression would only slow the owner down, whose page is on the same machine.
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|list| list.to_str().ok()).unwrap_or_default();
    let (path, is_gzipped) = (path.to_owned(), !is_owner && accepted.split(',').any(|name| name.trim() == "gzip"));
    let content = move || {
        let computed = COMPUTED.iter().find(|(name, _)| *name == path).map(|(_, content)| content.as_deref());
        let content = computed.or(web_files::embedded(&path).map(Ok))?;
        Some(content.map(|content| if is_gzipped { gzipped(path, content) } else { content.into() }))
    };
    match tokio::task::spawn_blocking(content).await {
        Ok(Some(Ok(bytes))) => {
            (kind, is_gzipped.then_some([(header::CONTENT_ENCODING, "gzip")]), bytes).into_response()
        }
        Ok(Some(Err(cause))) => (StatusCode::INTERNAL_SERVER_ERROR, cause.clone()).into_response(),
        Ok(None) => not_found(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// Each file is compressed once, however many of a class ask for it together.
fn gzipped(path: String, content: &[u8]) -> Bytes {
    static CACHE: Mutex<BTreeMap<String, Bytes>> = Mutex::new(BTreeMap::new());
    let compress = || {
        let mut bytes = Vec::new();
        flate2::read::GzEncoder::new(content, Default::default()).read_to_end(&mut bytes).expect("memory is readable");
        bytes.into()
    };
    CACHE.lock().unwrap_or_else(PoisonError::into_inner).entry(path).or_insert_with(compress).clone()
}
