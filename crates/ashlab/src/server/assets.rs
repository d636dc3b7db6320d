//! Static content: the embedded pages, and the catalogue, lessons and guide, which are built on first use.
//! No request reads the disk.

use std::sync::LazyLock;

use ashlab_lab::catalogue::Catalogue;
use ashlab_lab::lessons::Course;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use include_dir::{Dir, include_dir};

use super::origin_check::Access;

static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

const TYPES: [(&str, &str); 4] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".css", "text/css; charset=utf-8"),
    (".svg", "image/svg+xml"),
];

pub(super) async fn file(Extension(access): Extension<Access>, uri: Uri) -> Response {
    let path = match uri.path().trim_start_matches('/') {
        "" if access == Access::Owner => "index.html",
        "" => "guest.html",
        path => path,
    };
    let is_for_guests = path == "guest.html" || ["common/", "play/"].iter().any(|folder| path.starts_with(folder));
    let kind = TYPES.iter().find(|(extension, _)| path.ends_with(extension));
    match WEB.get_file(path).zip(kind).filter(|_| access == Access::Owner || is_for_guests) {
        Some((file, (_, kind))) => ([(header::CONTENT_TYPE, *kind)], file.contents()).into_response(),
        None => (StatusCode::NOT_FOUND, "There is no such page.\n").into_response(),
    }
}

type Content = LazyLock<Result<Vec<u8>, String>>;

static CATALOGUE: Content = LazyLock::new(|| serde_json::to_vec(&Catalogue::load()).map_err(|error| error.to_string()));
static LESSONS: Content = LazyLock::new(|| serde_json::to_vec(Course::shared()?).map_err(|error| error.to_string()));
static GUIDE: Content = LazyLock::new(|| crate::guide::book(Course::shared()?).map_err(|error| error.to_string()));

pub(super) fn owner_routes() -> Router {
    Router::new()
        .route("/lab/catalogue.json", get(|| respond(&CATALOGUE, "application/json")))
        .route("/lab/lessons.json", get(|| respond(&LESSONS, "application/json")))
        .route("/lab/guide.pdf", get(|| respond(&GUIDE, "application/pdf")))
}

async fn respond(content: &'static Content, kind: &'static str) -> Response {
    match tokio::task::spawn_blocking(move || content.as_deref()).await {
        Ok(Ok(bytes)) => ([(header::CONTENT_TYPE, kind)], bytes).into_response(),
        Ok(Err(cause)) => (StatusCode::INTERNAL_SERVER_ERROR, cause.clone()).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
