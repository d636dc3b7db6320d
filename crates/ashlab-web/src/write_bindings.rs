//! Writes the JavaScript bindings of a compiled module: `write-bindings MODULE FOLDER`. Being in the workspace, it always
//! has the version of `wasm-bindgen` that the module has.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: write-bindings MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen
        .input_path(module)
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?)
}
