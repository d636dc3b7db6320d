#![no_main]

use ashlab_core::Pattern;
use ashlab_fuzz::{file, options, run};

// The same bytes are tried as a graph in any format, as positions, and as a table of nodes.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut options, path) = (options("sir"), file("graph", data));
    for grid in [format!("graph:{}", path.display()), format!("graph:positions:{},2", path.display())] {
        if options.set_grid(&grid).is_ok() {
            run(options.own_start());
        }
    }
    for format in ["matrix", "adjacency", "sif"] {
        if options.set_graph("input", &format!("format={format}"), data).is_ok() {
            run(options.own_start());
        }
    }
    options.set_graph("edges", "", b"a b\nb c\n").unwrap();
    run(Pattern::read(data, "nodes", &options));
});
