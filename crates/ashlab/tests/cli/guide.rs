//! `ashlab guide`.

use std::fs;

use crate::Folder;

fn pages(folder: &Folder, name: &str) -> usize {
    let pdf = fs::read(folder.path(name)).unwrap();
    assert!(pdf.starts_with(b"%PDF-"));
    String::from_utf8_lossy(&pdf).matches("/MediaBox").count()
}

#[test]
fn the_guide_has_a_page_for_each_lesson_and_the_same_bytes_each_time() {
    let folder = Folder::new();
    folder.stdout("guide");
    // A file that has a pattern's name must not get into the lessons.
    folder.write("glider", "3o!");
    folder.stdout("guide -o rules.pdf");
    assert!(pages(&folder, "rules.pdf") > 14);
    assert!(fs::read(folder.path("guide.pdf")).unwrap() == fs::read(folder.path("rules.pdf")).unwrap());
    assert_eq!(folder.names(), ["glider", "guide.pdf", "rules.pdf"]);
}

#[test]
fn a_sheet_is_one_page_for_a_rule_of_each_family() {
    let folder = Folder::new();
    fs::create_dir(folder.path("mine")).unwrap();
    folder.write(
        "mine/Spread.rule",
        "@RULE Spread\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n",
    );
    let lines = "\"a -> b if count(b) == 2\",".repeat(300);
    folder.write(
        "long.toml",
        format!("version = 1\nabout = \"生命 🙂\"\nstates = [\"a\", \"b\"]\ngrid = \"box:9x40\"\nrules = [{lines}]"),
    );
    let notations = "Life B2n3/S23-q 345/2/4 0/2/256 R5,C0,M1,S34..58,B34..45,NM \
        B026/S1 B2/S34H LifeHistory p2life 4555 B3/S23:T20,0";
    for rule in notations.split(' ').chain(["Spread --rules mine", "long.toml", "resources", "sis", "city"]) {
        folder.stdout(&format!("guide --rule {rule} -o sheet.pdf"));
        assert_eq!(pages(&folder, "sheet.pdf"), 1, "{rule}");
    }
}

#[test]
fn a_wrong_name_or_rule_is_refused_and_nothing_is_written() {
    let folder = Folder::new();
    assert!(folder.failure("guide -o rules.png").contains(".pdf"));
    assert!(folder.failure("guide --rule Life -o nowhere/sheet.pdf").contains("cannot write nowhere/sheet.pdf"));
    assert!(folder.failure("guide --rule NoSuchRule").contains("NoSuchRule"));
    assert!(folder.names().is_empty());
}
