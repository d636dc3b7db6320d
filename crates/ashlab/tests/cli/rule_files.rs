use crate::Folder;

/// Each cell takes the state of the one to its left, so every pattern moves right.
fn drift(name: &str) -> String {
    format!(
        "@RULE {name}\nWords.\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\nvar a={{0,1,2}}\nvar b={{a}}\nvar c={{a}}\na,b,c,b # note\n"
    )
}

fn pattern(rule: &str) -> String {
    format!("x = 2, y = 1, rule = {rule}\nAB!\n")
}

#[test]
fn rule_files_are_found_wherever_golly_keeps_them() {
    let folder = Folder::new();
    for name in ["rules", "own", "golly/Rules", "golly/Patterns/deep"] {
        std::fs::create_dir_all(folder.path(name)).unwrap();
    }
    for (file, name) in [("own", "Beside"), ("rules", "Listed"), ("golly/Rules", "Supplied"), ("own", "Seeds")] {
        folder.write(&format!("{file}/{name}.rule"), drift(name));
    }
    for (file, text, options) in [
        ("own/a.rle", pattern("Beside"), ""),
        ("own/a.rle", pattern("beside:T9,9"), "--center"),
        ("own/a.rle", pattern("Seeds"), ""),
        ("own/a.rle", pattern("Life"), "--rule Beside"),
        ("a.rle", pattern("Listed"), "--rules own --rules rules"),
        ("a.rle", pattern("Life"), "--rule rules/Listed.rule"),
        ("a.rle", pattern("Life"), "--rule rules/Listed.rule:P20,20"),
        ("a.rle", pattern("Inside") + &drift("Other").replace("a,b,c,b", "") + &drift("Inside"), ""),
        ("golly/Patterns/deep/a.rle", pattern("Supplied"), ""),
    ] {
        folder.write(file, &text);
        let [before, after] = [0, 3].map(|generations| folder.run(&format!("{file} {options} -g {generations}")));
        assert_eq!(after["bounds"]["x"], before["bounds"]["x"].as_i64().unwrap() + 3, "{text} {options}");
        assert_eq!(after["states"], before["states"]);
    }
    folder.write("a.rle", pattern("../rules/Listed"));
    assert!(folder.error("a.rle --rules own").contains("unknown rule"));
    folder.write("a.rle", pattern("Lsited"));
    assert!(folder.error("a.rle --rules rules").contains("did you mean Listed"));
}

#[test]
fn an_embedded_rule_is_saved_with_the_pattern() {
    let folder = Folder::new();
    folder.write("in.rle", (pattern("Inside") + &drift("Inside")).replace('\n', "\r\n"));
    folder.run("in.rle -g 2 -o out.rle");
    assert_eq!(folder.run("out.rle -g 3")["bounds"]["x"], 5);
    folder.stdout("convert in.rle out.mc");
    assert_eq!(folder.run("out.mc -g 5")["bounds"]["x"], 5);
}

#[test]
fn names_and_colours_come_from_the_file_or_its_shared_one() {
    let folder = Folder::new();
    folder.write("Ant-1.rule", drift("Ant-1") + "@NAMES\n0 void\n1 =a, \"b\"\n2 population\n");
    folder.write("Ant-shared.rule", "@RULE Ant-shared\n@COLORS\n0 0 0 9 9 9\n0 1 2 3 ground\n2 250 0 16\n");
    folder.write("in.rle", pattern("Ant-1"));
    folder.run("in.rle -g 0 -o out.csv -o out.svg");
    assert_eq!(folder.read("out.csv"), "generation,population,\"'=a, \"\"b\"\"\",population (2)\n0,2,1,1\n");
    assert!(["#010203", "#000000", "#fa0010"].iter().all(|colour| folder.read("out.svg").contains(colour)));
}

#[test]
fn errors_in_a_rule_file_show_their_line() {
    let table = |rest: &str| format!("@RULE Bad\n@TABLE\nn_states:200\nneighborhood:Moore\nsymmetries:permute\n{rest}");
    let tree = |rest: &str| format!("@RULE Bad\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=2\n{rest}");
    let all = (0..200).map(|state| state.to_string()).collect::<Vec<_>>().join(",");
    let folder = Folder::new();
    folder.write("in.rle", pattern("Bad"));
    for (text, line, cause) in [
        ("@RULE Bad\n@COLORS".into(), 1, "no @TABLE or @TREE"),
        (table("").replace("200", "257"), 3, "2 to 256 states"),
        (table("").replace("Moore", "Moor"), 4, "did you mean Moore"),
        (table("").replace("permute", "rotate6"), 5, "not a symmetry"),
        (table("").replace("symmetries:permute", "0,1"), 5, "starts with n_states"),
        (table("0,1,2,3,4,5"), 6, "10 states or variables"),
        (table("0,0,0,0,0,0,0,0,0,200"), 6, "state 200 is out of range"),
        (table("0,0,0,0,0,0,0,0,q,1"), 6, "`q` is not a state or a variable"),
        (table("var a={1,2}\n0,0,0,0,0,0,0,0,1,a"), 7, "not among the inputs"),
        (table(&format!("var a={{{all}}}\nvar b={{a}}\nvar c={{a}}\n1,a,a,b,b,c,c,1,2,3")), 9, "table is too large"),
        (tree("1 0 1\n2 0 1"), 7, "node 1 is not an earlier node"),
        (tree("1 0 2"), 6, "state 2 is out of range"),
        (tree("1 0 1"), 2, "promises 2 nodes, and has 1"),
        (tree("1 0 1\n2 0 0"), 2, "must have depth 5"),
    ] {
        folder.write("Bad.rule", &text);
        let message = folder.error("in.rle");
        assert!(message.contains(&format!("Bad.rule, line {line}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_table_that_fills_empty_space_needs_a_bounded_grid() {
    let folder = Folder::new();
    folder.write("Fill.rule", drift("Fill").replace("a,b,c,b", "0,0,0,2"));
    assert!(folder.error("glider --rule Fill").contains("bounded grid"));
    assert_eq!(folder.run("--soup --density 0 --grid box:9x9 --rule Fill -g 1")["states"]["state 2"], 81);
}

#[test]
fn a_checkpoint_notices_that_its_rule_file_has_changed() {
    let folder = Folder::new();
    folder.write("Own.rule", drift("Own"));
    folder.run("glider --rule Own -g 5 --checkpoint saved");
    assert_eq!(folder.run("glider --rule Own -g 9 --checkpoint saved")["bounds"]["x"], 9);
    folder.write("Own.rule", drift("Own").replace("a,b,c,b", "a,b,c,c"));
    assert!(folder.error("glider --rule Own -g 20 --checkpoint saved").contains("different rule"));
}

#[test]
fn a_rule_from_a_path_is_saved_with_the_pattern_even_if_its_name_has_spaces() {
    let folder = Folder::new();
    folder.write(
        "Seeds.rule",
        b"@RULE Other\n@TABLE \xe9one\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0\x0c2\n",
    );
    let saved = folder.stdout("convert glider - --rule Seeds.rule");
    let elsewhere = Folder::new();
    elsewhere.write("saved.rle", saved);
    assert_eq!(elsewhere.run("saved.rle -g 1")["states"]["state 2"], 2);
}
