#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ashlab_fuzz::check("3D version=1 ", data, ""));
