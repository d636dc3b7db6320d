//! Opens the lab in a browser. Every account can see a command's arguments, so the browser is given a private file that
//! redirects to the address with the token.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

/// Time enough for a browser to start.
const FILE_LIFETIME: Duration = Duration::from_secs(30);

const PREFIX: &str = "open-ashlab-";

pub(super) fn open(url: &str) -> io::Result<()> {
    // A browser that is installed as a snap can read neither the temporary folder nor hidden ones.
    let home_with_snaps = dirs::home_dir().filter(|home| home.join("snap").is_dir());
    let folder = home_with_snaps.unwrap_or_else(std::env::temp_dir);
    remove_leftovers(&folder);
    let mut file = tempfile::Builder::new().prefix(PREFIX).suffix(".html").tempfile_in(folder)?;
    writeln!(file, r#"<!doctype html><title>ashlab</title><meta http-equiv="refresh" content="0;url={url}">"#)?;
    writeln!(file, r#"<a href="{url}">Open ashlab</a>"#)?;
    let path = file.into_temp_path();
    open::that_detached(&path)?;
    tokio::spawn(async move {
        tokio::time::sleep(FILE_LIFETIME).await;
        drop(path);
    });
    Ok(())
}

/// A server that is stopped at once leaves its file behind.
fn remove_leftovers(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_ours =
            entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(".html"));
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_ours && age().is_some_and(|age| age > FILE_LIFETIME) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}
