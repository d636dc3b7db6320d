//! Each option in the library's table reaches every front end.

use std::path::Path;

use ashlab_core::{OptionKind, StartSpec};

use crate::Folder;

#[test]
fn every_command_that_takes_a_start_has_every_option() {
    let folder = Folder::new();
    for command in ["run", "sweep", "fit", "identify", "convert", "serve"] {
        let help = folder.stdout(&format!("{command} --help"));
        for option in StartSpec::OPTIONS {
            assert!(help.contains(&format!("--{}", option.name.replace('_', "-"))), "{command} {}", option.name);
        }
    }
}

#[test]
fn a_spec_gives_the_same_start_after_a_trip_through_json() {
    let json = serde_json::json!({
        "rule": "mine.toml", "grid": "torus:8x8", "soup": { "size": "4x4", "density": 0.1 + 0.2 },
        "track": ["n=total(alive)"],
        "attachments": [{ "name": "mine.toml", "content": "dmVyc2lvbj0xCnN0YXRlcz1bImRlYWQiLCJhbGl2ZSJdCnJ1bGVzPVtd" }],
    });
    let settings = ashlab_core::Settings::default();
    let resolved = |spec: StartSpec| {
        let copy: StartSpec = serde_json::from_str(&serde_json::to_string(&spec).unwrap()).unwrap();
        copy.resolve(&settings.read_options(), ashlab_core::NoStart::Error).unwrap()
    };
    let start = resolved(serde_json::from_value(json).unwrap());
    let (first, second) = (start.pattern(&settings).unwrap(), resolved(start.to_spec()).pattern(&settings).unwrap());
    assert!(first == second && first.population() > 0u8.into() && second.rule().output_names() == ["n"]);
}

#[test]
fn a_setup_applies_each_option_once() {
    let mut spec = StartSpec::default();
    for (name, value) in [("rule", "sir"), ("grid", "torus:8x8"), ("track", "n=total(infected)"), ("rules", ".")] {
        spec.set_option(name, value).unwrap();
    }
    let single = spec.resolve(&Default::default(), ashlab_core::NoStart::Error).unwrap();
    let shared = ashlab_core::Setup::new(spec, &Default::default(), None, 0).unwrap().resolve(0).unwrap();
    assert_eq!(shared.options.outputs, single.options.outputs);
    assert_eq!(shared.options.rule_folders, single.options.rule_folders);
}

/// Python takes the table at run time. This file is for type checkers, and `scripts/generate-types` rewrites it.
#[test]
fn generated_python_types_are_current() {
    // `_options.py` has these, since they take Python's own objects.
    let own = ["rule", "grid", "set", "field", "input", "track", "rules"];
    let mut text = "\"\"\"Generated from the library's table of start options by `scripts/generate-types`.\"\"\"\n\n\
        from typing import TypedDict\n\n\nclass StartOptions(TypedDict, total=False):\n"
        .to_owned();
    for option in StartSpec::OPTIONS.iter().filter(|option| !own.contains(&option.name)) {
        let annotation = match option.kind {
            OptionKind::Switch => "bool",
            OptionKind::Value => "str | None",
            OptionKind::List => "str | list[str] | None",
        };
        text += &format!("    {}: {annotation}\n", option.name);
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../python/ashlab/_start_options.py");
    if std::env::var_os("ASHLAB_GENERATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), text, "run scripts/generate-types");
}
