#![no_main]

use ashlab_core::{Control, Grid, Rule, Settings, Size, Soup, Universe};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(rule) = Rule::from_model("input", text) else { return };
    let (grid, settings) = (Grid::torus(Size::new(9, 7).unwrap()), Settings::default());
    let mut universe = Universe::new(Soup::default().pattern(rule, grid, &settings).unwrap(), &settings).unwrap();
    universe.advance(2u8, &Control::default()).unwrap();
    assert_eq!(universe.population(), universe.pattern().population());
});
