//! The secret that tells the owner from the other accounts on the machine, which can all reach loopback.
//!
//! The page keeps it in `localStorage` and adds it to its requests. A cookie would be sent to every port of the
//! machine, and so to other accounts' servers.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::Arc;

use ashlab_lab::matches::{is_same_token, is_token};
use axum::Router;
use axum::extract::{Query, Request, State};
use axum::http::{StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::{Failure, console};

const FILE_NAME: &str = "access-token";

/// Answers `true` or `false`, since a page cannot see why a WebSocket was refused.
pub(super) const CHECK_PATH: &str = "/access";

#[derive(Clone)]
pub(super) struct AccessToken(Arc<str>);

impl AccessToken {
    /// It is kept in a file, so that open tabs and saved links work after a restart.
    pub(super) fn load_or_create(folder: &Path) -> Result<Self, Failure> {
        let path = folder.join(FILE_NAME);
        match load_or_create(folder, &path) {
            Ok(token) => Ok(Self(token.into())),
            Err(error) => Err(format!(
                "cannot keep the access token in {}: {error}\nhelp: --matches names another folder",
                path.display()
            )
            .into()),
        }
    }

    pub(super) fn added_to(&self, url: &str) -> String {
        format!("{url}?token={}", self.0)
    }

    fn is_in(&self, uri: &Uri) -> bool {
        #[derive(Deserialize)]
        struct Given {
            token: String,
        }
        Query::<Given>::try_from_uri(uri).is_ok_and(|given| is_same_token(&self.0, &given.token))
    }

    /// Makes all of `routes` need the token.
    pub(super) fn protect(self, routes: Router) -> Router {
        let protected = routes.route_layer(middleware::from_fn_with_state(self.clone(), require));
        protected.route(CHECK_PATH, get(async move |uri: Uri| self.is_in(&uri).to_string()))
    }
}

async fn require(State(token): State<AccessToken>, request: Request, next: Next) -> Response {
    if token.is_in(request.uri()) {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, "This needs the token in the address that `ashlab serve` printed.\n").into_response()
}

fn load_or_create(folder: &Path, path: &Path) -> io::Result<String> {
    let mut token = [0; 16];
    getrandom::fill(&mut token)?;
    let token = format!("{:032x}", u128::from_le_bytes(token));
    // Only the user can read a temporary file.
    let mut new = NamedTempFile::new_in(folder)?;
    writeln!(new, "{token}")?;
    new.as_file().sync_data()?;
    let new = match new.persist_noclobber(path) {
        Ok(_) => return Ok(token),
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => failure.file,
        Err(failure) => return Err(failure.error),
    };
    if let Some(stored) = read_if_private(path, &new.as_file().metadata()?) {
        return Ok(stored);
    }
    new.persist(path)?;
    console::tell(&format!("warning: {} was damaged or not private, so it has a new token", path.display()));
    Ok(token)
}

/// `own` describes a file that the user has just made.
fn read_if_private(path: &Path, own: &fs::Metadata) -> Option<String> {
    let metadata = fs::symlink_metadata(path).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if metadata.uid() != own.uid() || metadata.mode() & 0o077 != 0 {
            return None;
        }
    }
    if metadata.file_type() != own.file_type() {
        return None;
    }
    let mut text = String::new();
    File::open(path).ok()?.take(64).read_to_string(&mut text).ok()?;
    Some(text.trim().to_owned()).filter(|token| is_token(token))
}
