#![no_main]

use xxhash_rust::xxh3::xxh3_64;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for line in [b"ashlab pattern 1\n", b"ashlab pattern 2\n"] {
        let sealed = [line, data, &xxh3_64(data).to_le_bytes()].concat();
        ashlab_fuzz::run(ashlab_core::Pattern::from_bytes(&sealed));
    }
});
