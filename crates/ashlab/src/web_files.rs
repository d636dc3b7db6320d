//! The lab's pages, which are embedded in the program, and the files that are computed for them.

use std::borrow::Cow;
use std::sync::LazyLock;

use ashlab_core::NO_WEB_ASSEMBLY_HELP;
use ashlab_lab::catalogue::Catalogue;
use ashlab_lab::lessons::Course;
use include_dir::{Dir, File, include_dir};
use itertools::Itertools;

static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

/// What a page may load. WebAssembly and workers are for a lab that runs in the browser.
pub(crate) const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' data: blob:; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'";

/// They are sent as one file, in this order, since each request delays the first picture.
const STYLES: [&str; 7] = [
    "common/base.css",
    "lab/board-view.css",
    "explore/explore.css",
    "explore/panels.css",
    "explore/compact.css",
    "play/play.css",
    "learn/learn.css",
];

/// Each is built on first use.
pub(crate) type Computed = LazyLock<Result<Vec<u8>, String>>;

pub(crate) static COMPUTED: [(&str, Computed); 5] = [
    ("lab/styles.css", LazyLock::new(|| Ok(STYLES.map(|path| embedded(path).unwrap_or_default()).concat()))),
    ("ashlab-viewer.js", LazyLock::new(|| Ok(ashlab_core::viewer_script().ok_or(NO_WEB_ASSEMBLY_HELP)?.into_bytes()))),
    ("lab/catalogue.json", LazyLock::new(|| serde_json::to_vec(&Catalogue::load()).map_err(|error| error.to_string()))),
    ("lab/lessons.json", LazyLock::new(|| serde_json::to_vec(Course::shared()?).map_err(|error| error.to_string()))),
    ("lab/guide.pdf", LazyLock::new(|| crate::guide::book(Course::shared()?).map_err(|error| error.to_string()))),
];

pub(crate) fn embedded(path: &str) -> Option<&'static [u8]> {
    WEB.get_file(path).map(File::contents)
}

/// The path and content of each embedded file.
pub(crate) fn all_embedded() -> Vec<(String, &'static [u8])> {
    let (mut files, mut folders) = (Vec::new(), vec![&WEB]);
    while let Some(folder) = folders.pop() {
        files.extend(folder.files().map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents())));
        folders.extend(folder.dirs());
    }
    files
}

/// Whether the program has the lab as WebAssembly, built for the same messages as its pages use.
pub(crate) fn has_web_assembly() -> bool {
    embedded("wasm/protocol.d.ts").is_some_and(|built_for| Some(built_for) == embedded("protocol.d.ts"))
}

/// The lab's page, with these sections (`explore`, `play`) running in the browser instead of a server.
pub(crate) fn page(in_browser: &[&str]) -> String {
    let page = embedded("index.html").map_or(Cow::Borrowed(""), String::from_utf8_lossy);
    // Otherwise the browser would find the first section's modules one level of imports at a time.
    let is_first = |path: &String| {
        path.ends_with(".js")
            && path.rsplit_once('/').is_some_and(|(folder, _)| ["common", "explore", "lab"].contains(&folder))
    };
    let modules = all_embedded().into_iter().map(|(path, _)| path).filter(is_first).sorted();
    let preloads: String =
        modules.map(|path| format!("  <link rel=\"modulepreload\" href=\"{path}\" />\n  ")).collect();
    let page = page.replace("</head>", &format!("{preloads}</head>"));
    in_browser
        .iter()
        .fold(page, |page, kind| page.replace(&format!("data-{kind}=\"server\""), &format!("data-{kind}=\"browser\"")))
}
