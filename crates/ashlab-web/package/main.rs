//! Turns the compiled modules into the files that the program embeds: `package-modules COMPILED LAB VIEWER`, which are
//! folders. Being in the workspace, it always has the version of `wasm-bindgen` that the modules have.

mod split;

use std::fs;
use std::path::{Path, PathBuf};

use wasm_bindgen_cli_support::Bindgen;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let [compiled, lab, viewer] = &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        return Err("usage: package-modules COMPILED LAB VIEWER".into());
    };
    package_lab(compiled, lab)?;
    package_viewer(compiled, viewer)
}

fn package_lab(compiled: &Path, folder: &Path) -> Result<()> {
    let mut output = Bindgen::new().input_path(compiled.join("ashlab_web.wasm")).web(true)?.generate_output()?;
    let parts = split::split(&output.wasm_mut().emit_wasm())?;
    fs::write(folder.join("ashlab_web.js"), format!("// @ts-nocheck\n{}", output.js()))?;
    fs::write(folder.join("ashlab_web_bg.wasm"), parts.first)?;
    fs::write(folder.join("deferred.wasm"), parts.deferred)?;
    fs::write(compiled.join("first-functions.txt"), parts.kept.join("\n"))?;
    Ok(fs::write(compiled.join("deferred-functions.txt"), parts.entry_points.join("\n"))?)
}

/// Writes a script that defines `wasm_bindgen` and `ENGINE_BYTES`, for a page to hold.
fn package_viewer(compiled: &Path, folder: &Path) -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(compiled.join("ashlab_viewer.wasm")).no_modules(true)?;
    let mut output = bindgen.remove_name_section(true).remove_producers_section(true).generate_output()?;
    let mut gzipped = Vec::new();
    let options = zopfli::Options { iteration_count: 3.try_into()?, ..Default::default() };
    zopfli::compress(options, zopfli::Format::Gzip, &output.wasm_mut().emit_wasm()[..], &mut gzipped)?;
    let lines = output.js().lines().map(str::trim).filter(|line| !line.starts_with("/*") && !line.starts_with('*'));
    let bindings = lines.collect::<Vec<_>>().join("\n");
    // With a `document`, the bindings would look for their own address, and in a notebook's frame they have none.
    let bindings = format!("const wasm_bindgen = ((document) => {{\n{bindings}\nreturn wasm_bindgen;\n}})();");
    let bytes = format!("const ENGINE_BYTES = {{ length: {}, base85: \"{}\" }};", gzipped.len(), base85(&gzipped));
    Ok(fs::write(folder.join("viewer-engine.js"), format!("{bindings}\n{bytes}"))?)
}

/// Five digits for four bytes, which is 6% less than base 64. The digits are the characters from `(` on, but `}` and `~`
/// stand for `<` and `\`, which are not safe in a script.
fn base85(bytes: &[u8]) -> String {
    let digits = bytes.chunks(4).flat_map(|chunk| {
        let word = chunk.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        (0..5).map(move |place| char::from(b'(' + (word / 85u32.pow(place) % 85) as u8))
    });
    digits.collect::<String>().replace('<', "}").replace('\\', "~")
}
