#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ashlab_fuzz::check(
    "x = 3, y = 3, rule = R:T8,8\nbo$2bo$3o!\n@RULE R\n",
    data,
    ""
));
