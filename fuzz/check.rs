//! What every fuzz target checks: input is refused with a message, or gives a pattern that survives a round trip and runs.

use ashlab_core::{BigUint, Control, Pattern, ReadOptions, Settings, Universe};

const MEMORY: u64 = 4 << 20;

/// Reads `data` between `head` and `tail`, which steer it to one parser.
pub fn check(head: &str, data: &[u8], tail: &str) {
    let mut options = ReadOptions::default();
    options.memory = Some(MEMORY);
    let pattern = match Pattern::read(&[head.as_bytes(), data, tail.as_bytes()].concat()[..], "input", &options) {
        Ok(pattern) => pattern,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    // Large patterns, long ranges and many phases would only slow the search.
    let rule = pattern.rule().to_string();
    let is_long = rule.starts_with('R') && rule.find(',') > Some(2);
    if pattern.population() > BigUint::from(10_000u32) || is_long || pattern.rule().background(&9u8.into()) > 3 {
        return;
    }
    if let Ok(rle) = pattern.to_rle() {
        let again = Pattern::parse(&rle).unwrap_or_else(|error| panic!("{error}\n{rle}"));
        assert_eq!((again.rule().to_string(), again.grid()), (rule, pattern.grid()));
        assert_eq!((again.population(), again.bounds()), (pattern.population(), pattern.bounds()));
    }
    let mut settings = Settings::default();
    (settings.memory, settings.threads) = (Some(MEMORY), Some(std::num::NonZeroUsize::MIN));
    if let Ok(mut universe) = Universe::new(pattern, &settings)
        && universe.advance(2u8, &Control::default()).is_ok()
    {
        assert_eq!(universe.population(), universe.pattern().population());
    }
}
