//! The lab's pages, which are embedded in the program, and the files that are computed for them.

use std::borrow::Cow;
use std::sync::LazyLock;

use ashlab_lab::catalogue::Catalogue;
use ashlab_lab::lessons::Course;
use include_dir::{Dir, File, include_dir};

static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

/// What a page may load. WebAssembly and workers are for a lab that runs in the browser.
pub(crate) const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' data: blob:; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'";

/// Each is built on first use.
pub(crate) type Computed = LazyLock<Result<Vec<u8>, String>>;

pub(crate) static COMPUTED: [(&str, Computed); 3] = [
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
    let page = embedded("index.html").map_or(Cow::Borrowed(""), String::from_utf8_lossy).into_owned();
    in_browser
        .iter()
        .fold(page, |page, kind| page.replace(&format!("data-{kind}=\"server\""), &format!("data-{kind}=\"browser\"")))
}
