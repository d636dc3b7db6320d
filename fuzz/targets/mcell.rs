#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ashlab_fuzz::check("#MCell 4.20\n", data, ""));
