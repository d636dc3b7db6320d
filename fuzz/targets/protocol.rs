#![no_main]

use ashlab_core::game::{Bot, BotClient, Level};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut seat = BotClient::new(Bot::new(Level::Easy), 1);
    for answer in text.lines().filter_map(|line| seat.receive(line).ok().flatten()) {
        assert!(!answer.is_empty() && !answer.contains('\n'));
    }
});
