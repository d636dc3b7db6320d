#![no_main]

use ashlab_fuzz::{file, options, run};

// The first line, if it is short, is also tried as the choices for the rest.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let end = data.iter().take(60).position(|&byte| byte == b'\n').unwrap_or(0);
    for (choices, content) in [(&[][..], data), data.split_at(end)] {
        let place = format!("{}:{}", file("map", content).display(), String::from_utf8_lossy(choices));
        for (rule, field) in [("resources", "food"), ("city", "urban")] {
            let mut options = options(rule);
            if options.set_field(field, &place).is_ok() {
                run(options.own_start());
            }
        }
        run(ashlab_core::Pattern::load(&place, &options("p2life")));
    }
});
