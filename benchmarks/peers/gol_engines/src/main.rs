//! Runs an engine of gol_engines and prints the final population. Its own command line lacks the SIMD engine, and
//! sizes hash tables in whole gibibytes, which makes short runs slow.
//!
//! Usage: gol-engines-driver ENGINE FILE GENERATIONS

use std::error::Error;

use gol_engines::{
    GoLEngine, HashLifeEngineSmall, HashLifeEngineSync, Pattern, SIMDEngine, StreamLifeEngineSync, Topology,
};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, engine, file, generations] = &arguments[..] else { return Err("expected ENGINE FILE GENERATIONS".into()) };
    let (mut engine, topology): (Box<dyn GoLEngine>, _) = match engine.split_once(':') {
        None if engine == "simd" => (Box::new(SIMDEngine::new(4096)), Topology::Torus),
        None if engine == "hashlife-small" => (Box::new(HashLifeEngineSmall::new(4096)), Topology::Unbounded),
        Some(("hashlife", mebibytes)) => (Box::new(HashLifeEngineSync::new(mebibytes.parse()?)), Topology::Unbounded),
        Some(("streamlife", mebibytes)) => {
            (Box::new(StreamLifeEngineSync::new(mebibytes.parse()?)), Topology::Unbounded)
        }
        _ => return Err("the engines are simd, hashlife-small, hashlife:MEBIBYTES and streamlife:MEBIBYTES".into()),
    };
    let generations: u64 = generations.parse()?;
    engine.load_pattern(&Pattern::from_file(file)?, topology)?;
    for power in (0..u64::BITS).filter(|power| generations >> power & 1 == 1) {
        engine.update(power)?;
    }
    println!("{}", engine.current_state().population());
    std::process::exit(0)
}
