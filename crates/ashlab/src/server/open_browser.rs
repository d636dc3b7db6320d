//! Opens the lab in a browser. Every account can see a command's arguments, so the browser is given a private file that
//! redirects to the address with the token.

use std::io::{self, Write};
use std::time::Duration;

/// Time enough for a browser to start.
const FILE_LIFETIME: Duration = Duration::from_secs(30);

pub(super) fn open(url: &str) -> io::Result<()> {
    // A browser that is installed as a snap can read neither the temporary folder nor hidden ones.
    let home_with_snaps = dirs::home_dir().filter(|home| home.join("snap").is_dir());
    let folder = home_with_snaps.unwrap_or_else(std::env::temp_dir);
    let mut file = tempfile::Builder::new().prefix("open-ashlab-").suffix(".html").tempfile_in(folder)?;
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
