//! A pattern that is saved, or put into another rule, still runs correctly.

use crate::Folder;

const HEATED: &str = "version = 1\nstates = ['cold', 'hot']\ngrid = 'torus:12x10'\n\
    rules = ['cold -> hot if heat > level', 'hot -> cold if chance(0.3)']\n\
    [parameters]\nlevel = 0.5\n[fields]\nheat = 'random()'";

/// Saves a run halfway, and opens it in a folder with no other file.
fn check_resumed(folder: &Folder, start: &str, extensions: &[&str]) {
    let whole = folder.rle(&format!("{start} --seed 3 -g 9"));
    for name in extensions.iter().map(|extension| format!("half.{extension}")) {
        let elsewhere = Folder::new();
        folder.run(&format!("{start} --seed 3 -g 4 -o {name}"));
        elsewhere.write(&name, std::fs::read(folder.path(&name)).unwrap());
        elsewhere.run(&format!("{name} --seed 3 -g 2 -o later.rle"));
        assert_eq!(elsewhere.rle("later.rle --seed 3 -g 3"), whole, "{start} in {name}");
        assert!(elsewhere.read("later.rle").matches("Run with").count() <= 1);
    }
}

#[test]
fn every_format_keeps_the_update_order() {
    for order in ["alpha:0.5", "random", "poisson", "sweep", "checkerboard", "blocks:3"] {
        let start = format!("--soup --rule B36/S23 --grid torus:15x12 --update {order}");
        check_resumed(&Folder::new(), &start, &["rle", "mc.gz", "cells", "png"]);
    }
    check_resumed(&Folder::new(), "--soup --rule 4555 --grid torus:6x6x6 --update sweep", &["rle"]);
}

#[test]
fn options_override_saved_settings() {
    let folder = Folder::new();
    folder.run("glider --grid box:9x9 --update sweep -g 0 -o swept.rle");
    assert_eq!(folder.rle("swept.rle --update sync -g 4"), folder.rle("glider --grid box:9x9 -g 4"));
    folder.write("heated.toml", HEATED);
    folder.run("--rule heated.toml --set level=0.9 -g 1 -o half.rle");
    for (options, kept) in [("--rule heated.toml", "level=0.9"), ("--set level=0.2", "level=0.2")] {
        let saved = folder.stdout(&format!("convert half.rle - {options}"));
        assert!(saved.contains(&format!("#C Run with --rule heated --set {kept}.\n")), "{saved}");
    }
    assert!(!folder.stdout("convert half.rle - --rule Life").contains("Run with"));
}

#[test]
fn a_model_keeps_its_text_its_parameters_and_its_fields() {
    let folder = Folder::new();
    // A model of this name is built in too.
    folder.write("sir.toml", HEATED);
    check_resumed(&folder, "--rule sir.toml --set level=0.8", &["rle", "mc", "cells"]);
    check_resumed(&Folder::new(), "--rule resources --grid torus:20x20", &["rle", "mc"]);
    folder.write("wide.toml", "version = 1\nstates = ['a', 'b']\nradius = 5\nrules = ['a -> b if chance(0.1)']");
    check_resumed(&folder, "--soup --rule wide.toml --grid torus:8x8", &["rle"]);

    folder.write("damaged.rle", folder.read("half.rle").replacen("data-1 e", "data-1 f", 1));
    assert!(folder.error("damaged.rle").contains("are damaged"));
}

#[test]
fn a_model_keeps_its_inputs_and_its_variables() {
    let folder = Folder::new();
    let model = "version = 1\nstates = ['dry', 'wet']\ngrid = 'box:12x4'\n\
        rules = ['sum = sum + rain', 'dry -> wet if x + 6 < sum']\n[inputs]\nrain = 0\n[variables]\nsum = 0";
    folder.write("rising.toml", model);
    folder.write("rain.csv", format!("rain\n{}", "1\n".repeat(9)));
    check_resumed(&folder, "--soup --density 0 --rule rising.toml --input rain=rain.csv", &["rle"]);
}

#[test]
fn a_rule_file_is_embedded_whatever_its_name() {
    for name in ["Life", "WireWorld"] {
        let folder = Folder::new();
        let table = "n_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n";
        folder.write(&format!("{name}.table"), table);
        check_resumed(&folder, &format!("glider --rule {name}.table"), &["rle", "mc", "cells"]);
    }
}

#[test]
fn stored_files_with_options_and_data_still_read() {
    let folder = Folder::new();
    folder.write("heated.toml", HEATED);
    folder.write("old.rle", include_bytes!("../fixtures/data-v1.rle"));
    let whole = folder.rle("--rule heated.toml --set level=0.8 --seed 3 -g 9");
    assert_eq!(folder.rle("old.rle --seed 3 -g 5"), whole);
    folder.write("old.png", include_bytes!("../fixtures/picture-v2.png"));
    assert_eq!(folder.rle("old.png -g 2"), folder.rle("glider --grid box:9x9 --update sweep -g 2"));
}

#[test]
fn a_checkpoint_names_larger_than_life_as_it_was_given() {
    let folder = Folder::new();
    let run = "glider --rule R2,C0,M1,S0..5,B3..4,NM -g 6";
    folder.write("old.checkpoint", include_bytes!("../fixtures/larger-v1.checkpoint"));
    assert_eq!(folder.rle(&format!("{run} --checkpoint old.checkpoint")), folder.rle(run));
}

#[test]
fn converting_from_history_or_super_keeps_only_live_cells() {
    let folder = Folder::new();
    for (marked, plain) in [("LifeHistory", "Life"), ("LifeSuper", "Life"), ("B36/S23History", "345/2/4")] {
        folder.run(&format!("glider --rule {marked} -g 200 -o in.rle -o in.mc -o in.png"));
        folder.run("glider -g 200 -o plain.rle");
        let expected = folder.rle(&format!("plain.rle --rule {plain} -g 0"));
        for source in ["in.rle", "in.mc", "in.png"] {
            assert_eq!(folder.rle(&format!("{source} --rule {plain} -g 0")), expected, "{source} in {marked}");
        }
    }
    folder.write("in.rle", "x = 10, y = 1, rule = LifeSuper\nABCDEFGHIJ!");
    for (rule, cells) in [("Life", "obobobobo!"), ("LifeHistory", "ABCDEFA.A!"), ("HighLifeSuper", "ABCDEFGHIJ!")] {
        assert_eq!(folder.stdout(&format!("convert in.rle - --rule {rule}")).lines().last(), Some(cells));
    }
}
