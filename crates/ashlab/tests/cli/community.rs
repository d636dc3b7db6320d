//! Catagolue's soups and codes, ranges of rules, infoboxes, and patterns that only HashLife can identify.

use serde_json::json;

use crate::Folder;

#[test]
fn a_root_gives_the_soups_of_apgsearch() {
    let folder = Folder::new();
    let census = folder.json("census --catagolue k_ashlabSample01 --soups 120");
    // The first soups in which apgsearch 5.2 finds these.
    for (code, first) in
        [("xp2_7e", 8), ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 12), ("xs14_69bqic", 77), ("xq4_6frc", 107)]
    {
        assert_eq!(census["samples"][code][0], first);
        assert!(folder.json(&format!("identify k_ashlabSample01{first}"))["objects"][code].is_u64());
    }
    let longest = &census["longest"][0];
    assert_eq!(folder.json(&format!("identify {}", longest["id"].as_str().unwrap()))["lifespan"], longest["lifespan"]);
    assert!(folder.failure("census --catagolue k_a --density 0.3").contains("own size and density"));
    assert!(folder.failure("census --catagolue k/a").contains("letters, digits"));
}

#[test]
fn each_symmetry_of_a_soup_is_its_own() {
    let folder = Folder::new();
    let squares = [
        "C2_1", "C2_2", "C2_4", "C4_1", "C4_4", "D2_+1", "D2_+2", "D2_x", "D4_+1", "D4_+2", "D4_+4", "D4_x1", "D4_x4",
        "D8_1", "D8_4",
    ];
    let hexagons = [("C3_1", "C3"), ("C6", "C6"), ("D6_1", "D6"), ("D6_1o", "D6"), ("D12", "D12"), ("D2_xo", "D2")];
    let cases = squares
        .map(|name| (name, name, "B/S012345678"))
        .into_iter()
        .chain(hexagons.map(|(name, group)| (name, group, "B6/S0123456H")));
    for (name, group, rule) in cases {
        // In these rules a soup is still after a generation.
        folder.stdout(&format!("run {name}/seed1_7 --rule {rule} -g 1 -o soup.rle"));
        assert_eq!(folder.json("identify soup.rle")["symmetry"], group, "{name}");
    }
    assert!(folder.failure("census --symmetry C6").contains("does not have the symmetry"));
    assert_eq!(folder.json("census --symmetry C6 --rule B2o/S2m34H --soups 40 --seed 1")["soups"], 40);
}

#[test]
fn growing_soups_have_catagolues_whole_codes() {
    let folder = Folder::new();
    let objects = folder.json("census --catagolue k_ashlabSample013685 --soups 6")["objects"].clone();
    assert_eq!(objects["yl144_1_16_afb5f3db909e60548f086e22ee3353ac"], 1);
}

#[test]
fn colours_can_be_merged_or_required() {
    let folder = Folder::new();
    let census = |options: &str| folder.json(&format!("census --rule p2life --soups 600 --seed 1 {options}"));
    let [plain, merged, mixed] = ["", "--merge-colours", "--mixed"].map(census);
    let count = |census: &serde_json::Value, code: &str| census["objects"][code].as_u64().unwrap_or(0);
    assert_eq!(count(&merged, "xs4_33"), count(&plain, "xs4_33") + count(&plain, "xs4_0_33"));
    assert_eq!((&merged["total"], count(&merged, "xs4_0_33")), (&plain["total"], 0));
    let codes = mixed["objects"].as_object().unwrap().keys();
    assert!(codes.len() > 0 && codes.clone().all(|code| code.split('_').count() == 3 && !code.contains("_0_")));
    assert!(folder.failure("census --mixed").contains("two colours"));
}

#[test]
fn rules_are_ranked_by_their_ships() {
    let folder = Folder::new();
    let ranking = folder.json("census --rule B3/S2..B38/S23 --rule B2/S --soups 100 --seed 1 -o rules.csv");
    let rules = ranking["rules"].as_array().unwrap();
    assert_eq!(rules.len(), 5);
    assert!(
        rules[..2]
            .iter()
            .all(|rule| rule["rule"].as_str().unwrap().ends_with("S23") && rule["speeds"][0] == "c/4 diagonal")
    );
    assert_eq!((&rules[4]["rule"], &rules[4]["explosive"]), (&json!("B2/S"), &json!(true)));
    assert_eq!(folder.read("rules.csv").lines().count(), 6);
    assert_eq!(folder.json("census --rule B3a/S2..B3/S2 --sample 3 --soups 1")["rules"].as_array().unwrap().len(), 3);
    assert!(folder.failure("census --rule B36/S23..B3/S23").contains("lacks a birth"));
}

#[test]
fn a_pattern_behaves_the_same_throughout_its_range_of_rules() {
    let folder = Folder::new();
    let glider = folder.json("identify glider");
    assert_eq!(
        (&glider["min_rule"], &glider["max_rule"]),
        (&json!("B3aijn/S2ae3jnr"), &json!("B2ikn34-r5-n678/S0234-k5678"))
    );
    for name in ["pulsar", "diehard", "gosper-gun", "brians-brain-ship", "glider --rule AntiLife"] {
        let (range, name) = (folder.json(&format!("identify {name}")), name.split(' ').next().unwrap());
        let after = |rule: &str| {
            folder.run(&format!("{name} -g 100 --rule {} -o after.rle", range[rule].as_str().unwrap()));
            folder.read("after.rle").lines().filter(|line| !line.starts_with(['#', 'x'])).collect::<String>()
        };
        assert!(after("min_rule") == after("rule") && after("max_rule") == after("rule"), "{name}");
    }
    assert!(folder.json("identify bosco")["min_rule"].is_null());
}

#[test]
fn an_infobox_has_the_wikis_fields() {
    let text = Folder::new().stdout("identify lwss --infobox");
    let fields: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<String>()).collect();
    for field in [
        "{{Spaceship",
        "|c=9",
        "|dir=Orthogonal",
        "|p=4",
        "|s=c/2",
        "|z=2c/4",
        "|rulemin=B3/S23",
        "|apgcode=xq4_6frc",
        "}}",
    ] {
        assert!(fields.iter().any(|line| line == field), "{field} is not in {text}");
    }
}

#[test]
fn a_sawtooth_and_a_breeder_are_recognised() {
    let folder = Folder::new();
    let [sawtooth, breeder, filler] =
        ["sawtooth-260", "switch-engine-breeder", "max"].map(|name| folder.json(&format!("identify {name}")));
    assert_eq!((&sawtooth["kind"], &sawtooth["growth"]), (&json!("growing"), &json!("sawtooth")));
    assert_eq!(
        (&breeder["growth"], &breeder["order"], &filler["growth"]),
        (&json!("breeder"), &json!(2), &json!("spacefiller"))
    );
}

#[test]
fn a_giant_gets_its_period_from_hashlife() {
    let folder = Folder::new();
    // 4^12 copies of a square with a glider, or with a blinker.
    let copies = |first: usize, level: usize| {
        (0..12).map(|more| format!("{0} {1} {1} {1} {1}\n", level + more + 1, first + more)).collect::<String>()
    };
    folder.write("gliders.mc", format!("[M2]\n.*$..*$***$\n4 1 0 0 0\n{}", copies(2, 4)));
    folder.write("blinkers.mc", format!("[M2]\n$$$..***$\n{}", copies(1, 3)));
    let [gliders, blinkers] = ["gliders.mc", "blinkers.mc"].map(|file| folder.json(&format!("identify {file}")));
    assert_eq!(
        (&gliders["kind"], &gliders["period"], &gliders["speed"]),
        (&json!("spaceship"), &json!(4), &json!("c/4 diagonal"))
    );
    assert_eq!(
        (&blinkers["kind"], &blinkers["period"], &blinkers["population"]),
        (&json!("oscillator"), &json!(2), &json!(3 << 24))
    );
}
