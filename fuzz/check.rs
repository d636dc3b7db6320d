//! What every fuzz target checks: input is rejected with a message, or gives a pattern that survives a round trip and
//! runs.

use std::path::PathBuf;

use ashlab_core::{BigUint, Control, Pattern, ReadOptions, Result, Settings, Universe};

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
    run(Ok(pattern));
}

/// Runs a pattern for a moment, unless it was refused.
pub fn run(pattern: Result<Pattern>) {
    match pattern.and_then(|pattern| Universe::new(pattern, &settings())) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(mut universe) => {
            if universe.advance(2u8, &Control::default()).is_ok() {
                assert_eq!(universe.population(), universe.pattern().population());
            }
        }
    }
}

pub fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.seed, settings.memory, settings.threads) = (1, Some(MEMORY), Some(std::num::NonZeroUsize::MIN));
    settings
}

pub fn options(rule: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.memory = Some(MEMORY);
    options.set_rule(rule).unwrap();
    options
}

/// For the readers that take only a path.
pub fn file(name: &str, content: &[u8]) -> PathBuf {
    let path = std::env::temp_dir().join(format!("ashlab-fuzz-{}-{name}", std::process::id()));
    std::fs::write(&path, content).unwrap();
    path
}
