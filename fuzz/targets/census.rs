#![no_main]

use ashlab_core::{Census, Control, Inquiry, Rule};
use xxhash_rust::xxh3::xxh3_64;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sealed = format!("{text}end {:016x}\n", xxh3_64(text.as_bytes()));
    let (mut census, mut inquiry) = (Census::default(), Inquiry::default());
    (census.soups, census.checkpoint) = (2, Some(ashlab_fuzz::file("census", sealed.as_bytes())));
    inquiry.settings = ashlab_fuzz::settings();
    if let Ok(report) = inquiry.census(&census, &Rule::default(), &Control::default()) {
        assert!(ashlab_core::json::CensusJson::new(&report, &census, 0.0).is_ok());
    }
});
