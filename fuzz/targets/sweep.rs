#![no_main]

use ashlab_core::{Control, Sweep};
use ashlab_fuzz::{file, settings};

// What comes before `job` is the file of settings, and the rest is the rows.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let ((terms, rows), mut sweep) = (text.split_at(text.find("job").unwrap_or(0)), Sweep::default());
    file("rows.csv.sweep", terms.as_bytes());
    (sweep.runs, sweep.setup.generations, sweep.output) = (3, 4, Some(file("rows.csv", rows.as_bytes())));
    sweep.setup.options.set_grid("box:8x8").unwrap();
    if let Ok(summary) = sweep.saved_seed().and_then(|_| sweep.run(&settings(), &Control::default())) {
        assert_eq!(summary.runs, 3);
    }
});
