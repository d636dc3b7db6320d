//! `ashlab site`: writes the lab as a static site, which runs in the browser with no server.

use std::path::{Path, PathBuf};

use ashlab_core::{Content, Control, Files, NO_WEB_ASSEMBLY_HELP, Output, Pattern, PictureOptions, Region};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::web_files::{self, COMPUTED, CONTENT_POLICY};
use crate::{Result, console};

const SERVICE_WORKER: &str = "service-worker.js";

/// What the service worker's source has in place of the list of files.
const EMPTY_LIST: &str = r#"{ version: "", files: [] }"#;

/// Pixels along the side of each icon. A glider with its margin is 8 cells wide.
const ICON_SIDES: [u32; 2] = [192, 512];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ashlab site -o lab     # then put that folder on any web host")]
pub(crate) struct Args {
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub(crate) fn main(Args { output }: &Args) -> Result<()> {
    if !web_files::has_web_assembly() {
        return Err(format!("this ashlab was built without the lab's WebAssembly\nhelp: {NO_WEB_ASSEMBLY_HELP}").into());
    }
    let mut files = site_files()?;
    let hashes =
        Vec::from_iter(files.iter().map(|(name, content)| (name.clone(), format!("sha256-{}", hash(content)))));
    let version = hash(json!([hashes, page("")]).to_string().as_bytes());
    let source = String::from_utf8_lossy(web_files::embedded(&format!("site/{SERVICE_WORKER}")).unwrap_or_default());
    let service_worker = source.replace(EMPTY_LIST, &json!({ "version": version, "files": hashes }).to_string());
    // These are last, so that browsers see a new version only when all of it is there.
    files.extend([("index.html".into(), page(&version).into()), (SERVICE_WORKER.into(), service_worker.into())]);
    check_folder(output, &files)?;
    for (name, content) in &files {
        let path = output.join(name);
        let folder = path.parent().unwrap_or(output);
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
        Files::default().write(&path, |out| out.write_all(content))?;
    }
    console::print(&format!("wrote {} files in {}\n", files.len(), output.display()))
}

/// All but the page and the service worker.
fn site_files() -> Result<Vec<(String, Vec<u8>)>> {
    let is_wanted = |name: &str| ![".d.ts", ".html", ".css", SERVICE_WORKER].iter().any(|end| name.ends_with(end));
    let embedded = web_files::all_embedded().into_iter().filter(|(name, _)| is_wanted(name));
    let mut files: Vec<_> = embedded.map(|(name, content)| (name, content.to_vec())).collect();
    for (name, content) in &COMPUTED {
        files.push((name.to_string(), content.as_ref().map_err(String::as_str)?.clone()));
    }
    for side in ICON_SIDES {
        files.push((icon_name(side), icon(side)?));
    }
    let icons = ICON_SIDES
        .map(|side| json!({ "src": icon_name(side), "sizes": format!("{side}x{side}"), "type": "image/png" }));
    let manifest = json!({
        "name": "ashlab", "description": "Conway's Game of Life and its variations", "start_url": "./",
        "display": "standalone", "background_color": "#0b0f16", "theme_color": "#141a25", "icons": icons,
    });
    files.push(("manifest.json".into(), manifest.to_string().into_bytes()));
    Ok(files)
}

/// `version` lets the service worker tell this page from that of another version.
fn page(version: &str) -> String {
    let head = [
        format!(r#"<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}" />"#),
        format!(r#"<meta name="version" content="{version}" />"#),
        r#"<link rel="manifest" href="manifest.json" />"#.into(),
        format!(r#"<link rel="apple-touch-icon" href="{}" />"#, icon_name(ICON_SIDES[0])),
        r#"<script type="module" src="site/offline.js"></script>"#.into(),
        "<title>".into(),
    ];
    web_files::page(&["explore", "play"]).replace("<title>", &head.join("\n    "))
}

fn icon_name(side: u32) -> String {
    format!("site/icon-{side}.png")
}

fn icon(side: u32) -> Result<Vec<u8>> {
    let mut picture = PictureOptions::default();
    picture.view = Some(Region { x: (-1).into(), y: (-1).into(), width: 8u8.into(), height: 8u8.into() });
    picture.cell_size = Some(side / 8);
    let last = &Pattern::parse("x = 6, y = 6\n2b2o$2b2o$4b2o$4b2o$6o$6o!")?;
    let control = &Control::default();
    let mut content = Content { last, recordings: &mut (), picture: &picture, budget: Default::default(), control };
    let mut bytes = Vec::new();
    Output::new(Path::new("icon.png"))?.write(&mut content, &mut bytes)?;
    Ok(bytes)
}

fn hash(content: &[u8]) -> String {
    BASE64_STANDARD.encode(Sha256::digest(content))
}

/// Files are replaced only in a folder that already holds the site.
fn check_folder(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<()> {
    let is_ours = folder.join("wasm/ashlab_web_bg.wasm").is_file();
    match files.iter().map(|(name, _)| folder.join(name)).find(|path| !is_ours && path.exists()) {
        Some(path) => Err(format!(
            "{} is not from `ashlab site`\nhelp: name a new folder, which may be inside that one",
            path.display()
        )
        .into()),
        None => Ok(()),
    }
}
