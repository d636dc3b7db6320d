#![no_main]

use std::io::Read;

use ashlab_core::{Checkpoint, Control, Pattern, Plan, Run};
use ashlab_fuzz::{file, options, settings};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut sealed = b"ashlab checkpoint 2\n".to_vec();
    flate2::read::GzEncoder::new(data, flate2::Compression::none()).read_to_end(&mut sealed).unwrap();
    let (mut plan, control) = (Plan::default(), Control::default());
    (plan.generations, plan.checkpoint) = (Some(6u8.into()), Some(Checkpoint::new(file("checkpoint", &sealed))));
    for grid in ["plane", "torus:8x8"] {
        let mut options = options("life");
        options.set_grid(grid).unwrap();
        plan.until_settled = grid != "plane";
        if let Ok(mut run) = Run::new(Pattern::load("glider", &options).unwrap(), &settings(), &plan) {
            let _ = run.advance(None, &control);
        }
    }
});
