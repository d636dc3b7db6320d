//! Embeds the viewer's engine, if `scripts/build-web` has built it.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=wasm");
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(folder.join("viewer-engine.js"), std::fs::read("wasm/viewer-engine.js").unwrap_or_default())
}
