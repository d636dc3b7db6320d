//! The library's imports point the way that `docs/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

const ARCHITECTURE: &str = include_str!("../../../../docs/architecture.md");

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_import_points_upward() {
    let table = ARCHITECTURE.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let first_cells = table.lines().filter(|row| row.starts_with("| `")).filter_map(|row| row.split('|').nth(1));
    let layers: Vec<_> = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ashlab-core/src");
    for file in sources(&root) {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "conformance"].contains(&top) {
            continue;
        }
        let own = layers.iter().position(|layer| *layer == top).unwrap_or_else(|| panic!("{top} is not in the table"));
        let text = fs::read_to_string(&file).unwrap();
        let code =
            text.split("#[cfg(test)]\nmod").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
        for used in code.flat_map(|line| line.split("crate::").skip(1)) {
            let name = used.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
            // A name that the crate's root exports would hide its layer.
            let is_below = layers[..=own].contains(&name) || name.starts_with("Big") || own + 1 == layers.len();
            assert!(is_below, "{} uses crate::{used}", file.display());
        }
    }
}

#[test]
fn readers_open_their_files_under_the_guard() {
    let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../ashlab-core/src/format"));
    for file in files.into_iter().filter(|file| !file.ends_with("write.rs")) {
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod").next().unwrap();
        for call in ["File::open(", "fs::read(", "fs::read_to_string(", "from_path(", "open_workbook("] {
            assert!(!code.contains(call), "{} has {call}...), where `file::open` guards the file", file.display());
        }
    }
}
