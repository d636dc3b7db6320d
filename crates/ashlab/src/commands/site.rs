//! `ashlab site`: writes the lab as a static site, which runs in the browser with no server.

use std::path::{Path, PathBuf};

use ashlab_core::{Content, Control, Files, Output, Pattern, PictureOptions, Region};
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

const NO_WEB_ASSEMBLY: &str = "this program was built without the lab's WebAssembly, or with an outdated one\n\
    help: in ashlab's source folder, run scripts/build-web, and then build the program again";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ashlab site -o lab     # then put that folder on any web host")]
pub(crate) struct Args {
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub(crate) fn main(Args { output }: &Args) -> Result<()> {
    if !web_files::has_web_assembly() {
        return Err(NO_WEB_ASSEMBLY.into());
    }
    let mut files = site_files()?;
    // It is last, so that browsers see a new version only when all of it is there.
    files.push((SERVICE_WORKER.into(), service_worker(&files).into_bytes()));
    check_folder(output, &files)?;
    for (name, content) in &files {
        let path = output.join(name);
        let folder = path.parent().unwrap_or(output);
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
        Files::default().write(&path, |out| out.write_all(content))?;
    }
    console::print(&format!("wrote {} files in {}\n", files.len(), output.display()))
}

fn site_files() -> Result<Vec<(String, Vec<u8>)>> {
    let is_wanted =
        |name: &str| !name.ends_with(".d.ts") && !name.ends_with(".html") && !name.ends_with(SERVICE_WORKER);
    let embedded = web_files::all_embedded().into_iter().filter(|(name, _)| is_wanted(name));
    let mut files: Vec<_> = embedded.map(|(name, content)| (name, content.to_vec())).collect();
    for (name, content) in &COMPUTED {
        files.push((name.to_string(), content.as_ref().map_err(String::as_str)?.clone()));
    }
    let icon_name = |side| format!("site/icon-{side}.png");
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
    let head = [
        format!(r#"<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}" />"#),
        r#"<link rel="manifest" href="manifest.json" />"#.into(),
        format!(r#"<link rel="apple-touch-icon" href="{}" />"#, icon_name(ICON_SIDES[0])),
        r#"<script type="module" src="site/offline.js"></script>"#.into(),
        "<title>".into(),
    ];
    let page = web_files::page(&["explore", "play"]).replace("<title>", &head.join("\n    "));
    files.push(("index.html".into(), page.into_bytes()));
    Ok(files)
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

fn service_worker(files: &[(String, Vec<u8>)]) -> String {
    let hash = |content: &[u8]| BASE64_STANDARD.encode(Sha256::digest(content));
    let hashes: Vec<_> = files.iter().map(|(_, content)| hash(content)).collect();
    // Some hosts add to a page, so its hash is not checked. Many redirect its name to the folder's.
    let entry = |((name, _), hash): (&(String, _), &String)| match &**name {
        "index.html" => ("./".into(), String::new()),
        _ => (name.clone(), format!("sha256-{hash}")),
    };
    let list = json!({ "version": hash(hashes.concat().as_bytes()), "files": Vec::from_iter(files.iter().zip(&hashes).map(entry)) });
    let source = web_files::embedded(&format!("site/{SERVICE_WORKER}")).unwrap_or_default();
    String::from_utf8_lossy(source).replace(EMPTY_LIST, &list.to_string())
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
