//! What is the same for every tab: the library, the models, the names of rules, and the lessons.

use std::sync::LazyLock;

use ashlab_core::{LibraryEntry, Pattern, Rule, library, models};
use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::json;

use super::frame::thumbnail;
use crate::commands::patterns;
use crate::guide::{self, Course};

const THUMBNAIL_SIDE: u16 = 96;

type Content = LazyLock<Result<Vec<u8>, String>>;

static CATALOGUE: Content = LazyLock::new(|| {
    let pattern = |entry: &LibraryEntry| {
        let mut object = patterns::object(entry);
        object["picture"] = json!(Pattern::parse(entry.rle()).ok().map(|pattern| thumbnail(&pattern, THUMBNAIL_SIDE)));
        object
    };
    let model = |rule: &Rule| json!({ "name": rule.to_string(), "about": rule.about(), "colours": rule.look().colours.as_slice() });
    let catalogue = json!({
        "patterns": library().iter().map(pattern).collect::<Vec<_>>(),
        "models": models().iter().map(model).collect::<Vec<_>>(),
        "rules": Rule::known_names(),
    });
    Ok(catalogue.to_string().into())
});

static COURSE: LazyLock<Result<Course, String>> = LazyLock::new(|| Course::load().map_err(|fault| fault.to_string()));
static LESSONS: Content = LazyLock::new(|| serde_json::to_vec(COURSE.as_ref()?).map_err(|error| error.to_string()));
static GUIDE: Content = LazyLock::new(|| guide::book(COURSE.as_ref()?).map_err(|fault| fault.to_string()));

pub(super) fn routes() -> Router {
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
