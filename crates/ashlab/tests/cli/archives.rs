//! Zip files, and Golly's older rule files, which often come in them.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{Folder, gzip};

/// In both rules a lone cell gets a neighbour: on all four sides, or below it.
const TABLE: &str = "# Spreads\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n";
const TREE: &str =
    "num_states=2\nnum_neighbors=4\nnum_nodes=9\n1 0 1\n1 1 1\n2 0 0\n2 1 1\n3 2 2\n3 3 3\n4 4 4\n4 5 5\n5 6 7\n";

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_pattern_and_its_rule_are_read_from_a_zip_file() {
    let folder = Folder::new();
    folder.write("in.zip", include_bytes!("../fixtures/pattern-and-rule.zip"));
    assert_eq!(folder.run("in.zip -g 1")["states"]["state 2"], 3);
    folder.stdout("convert in.zip out.rle");
    assert_eq!(folder.run("out.rle -g 1")["states"]["state 2"], 3);
}

#[test]
fn the_pattern_is_found_among_other_files() {
    let folder = Folder::new();
    let others: [(&str, &[u8]); 10] = [
        ("README", b"x = 1, y = 1\no!"),
        ("LICENSE.txt", b"Free"),
        ("AUTHORS", b"Someone"),
        ("notes.txt", b"It blinks."),
        ("set/", b""),
        ("set/look.png", include_bytes!("../fixtures/picture-v1.png")),
        ("set/make.py", b"x = 3"),
        ("set/counts.csv", b"0,1\n1,1"),
        ("__MACOSX/set/row.rle", b"\0\x05"),
        ("set/.DS_Store", b"\0"),
    ];
    for pattern in [("set/row.RLE", &b"3o!"[..]), ("row.txt", b"###"), ("row", b"OOO"), ("row.rle.gz", &gzip(b"3o!"))] {
        folder.write("in.zip", zipped(&[&others[..], &[pattern]].concat()));
        assert_eq!(folder.run("in.zip")["population"], 3, "{}", pattern.0);
    }
    folder.write("in.zip", zipped(&others[..2]));
    assert!(folder.error("in.zip").contains("holds no pattern"));
}

#[test]
fn one_of_several_patterns_must_be_picked() {
    let folder = Folder::new();
    let inner = zipped(&[("row.rle", b"3o!")]);
    let files: [(&str, &[u8]); 6] = [
        ("a/row.rle", b"3o!"),
        ("b/row.rle", b"4o!"),
        ("pair.cells", b"OO"),
        ("pair.lua", b""),
        ("broken.rle", b"x = 1, y = 1\n?"),
        ("inner.zip", &inner),
    ];
    folder.write("in.zip", zipped(&files));
    for (pick, population) in [("a/row.rle", 3), ("B/Row.rle", 4), ("pair.cells", 2), ("pair", 2)] {
        assert_eq!(folder.run(&format!("in.zip --pick {pick} -g 0"))["population"], population);
    }
    for (options, cause) in [
        ("in.zip", "4 patterns\nhelp: --pick takes one of: a/row.rle, b/row.rle, broken.rle, pair.cells\n"),
        ("in.zip --pick row", "one of: a/row.rle, b/row.rle\n"),
        ("in.zip --pick gun", "no pattern `gun`"),
        ("in.zip --pick broken", "that is broken.rle"),
        ("in.zip --pick inner.zip", "unpacked first"),
        ("glider --pick row", "leave out --pick"),
    ] {
        assert!(folder.error(options).contains(cause), "{}", folder.error(options));
    }
}

#[test]
fn table_and_tree_files_work_wherever_rule_files_do() {
    for (file, text, population) in [("Spread.table", TABLE, 5), ("Spread.tree", TREE, 2)] {
        let (folder, elsewhere, pattern) = (Folder::new(), Folder::new(), "x = 1, y = 1, rule = Spread\no!");
        folder.write(file, text);
        folder.write("dot.rle", pattern);
        elsewhere
            .write("in.zip", zipped(&[("dot.rle", pattern.as_bytes()), (&format!("Rules/{file}"), text.as_bytes())]));
        elsewhere.write("saved.rle", folder.stdout("convert dot.rle -"));
        for options in ["dot.rle", &format!("dot.rle --rule {file}:T9,9"), "dot.rle --rule spread"] {
            assert_eq!(folder.run(&format!("{options} -g 1"))["population"], population, "{options}");
        }
        for source in ["in.zip", "saved.rle"] {
            assert_eq!(elsewhere.run(&format!("{source} -g 1"))["population"], population, "{source}");
        }
        assert!(folder.error(file).contains("a rule file, not a pattern"));
    }
    let folder = Folder::new();
    folder.write("Bad.table", format!("{TABLE}0,1,0,0,0,7"));
    assert!(folder.error("glider --rule Bad.table").contains("Bad.table, line 6: state 7"));
}
