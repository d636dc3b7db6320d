//! Reading patterns in every format, including pasted and ambiguous ones.

use crate::{Folder, gzip};

const GLIDER: &str = "#CXRLE Pos=0,0 Gen=0\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn a_glider_reads_the_same_in_every_format() {
    let texts = [
        "x = 3, y = 3\nbo$2bo$3o!",
        "X=3,Y=3,RULE=b3s23\r\nbob$bbo$ooo!\r\n",
        "#N Glider\rx = 3, y = 3, rule = 23/3\rbo$2bo$3o!",
        "\u{feff}\n\n   #C note\n   x = 3, y = 3, rule = Life\n   bo$2\n   bo$3o!",
        "x = 3, y = 3, rule = B3 / S23 bo$2bo$3o! found by 3o$o",
        "#r 23/3\n#R -1 -1\nx = 1, y = 1\n.A$2.A$\n#C halfway\n3x!",
        "x = 3, y = 3\nbo$2bo$3o",
        "bo$2bo$3o!",
        "#CXRLE Pos=0,0 Zoom=3\n#R and/or a remark\nbo$2bo$3o\n!",
        "[M2] (golly)\r\n#R 23/3\r\n$$$$$$$.*$\r\n..*$***$\r\n4 0 1 0 2\r\n",
        "Glider\nx = 3, y = 3\nbo$2bo$3o!",
        "Try this:\n```rle\nx = 3, y = 3\nbo$2bo$3o!\n```\nIt glides!",
        "[CODE]x = 3, y = 3\nbo$2bo$3o![/CODE]",
        "You wrote:\n> > #N Glider\n> > x = 3, y = 3\n> > bo$2bo$3o!\nThanks",
        "> ```\n> .O\n> ..O\n> OOO\n> ```",
        "#Life 1.05\n#D two blocks\n#N\n#P 0 2\n***\n#P 1 0\n*\n.*",
        "#Life 1.05\n#R 23/3\n#P\n.*\n..*\n***",
        "#Life 1.06\n2\t2\n0 2\n1 0\n2 1\n1 2\n1 2",
        "#MCell 4.20\r\n#GAME Life\r\n#RULE 23\r\n#RULE /3\r\n#CCOLORS 9\r\n#L .A$2\r\n#L .C$AaAA\r\n",
        "#mcell 2.0\n#game weighted life\n#rule NW1,NN1,NE1,WW1,EE1,SW1,SS1,SE1,RS2,RS3,RB3\n#l .A$..A$3A",
        "xq4_456",
        "0,1,0\r\n0,0,1\r\n1,1,1\r\n,,\r\n",
        "sep=;\n0,0;1,0;0,0\n\"0\";\"0\";\"1\"\n1;1;1;",
        "0.0e+00 1.0e+00 0.0e+00\n0 0  1\n1 1 1",
        "!Name: Glider\n.O\n..O\nOOO",
        ".O.\r\r\n..O\r\r\nOOO\r\r\n\x1a",
        "\u{feff}\u{feff}x\u{a0}=\u{a0}3, y = 3\u{2028}bo$2\u{200b}bo$3o!\u{a0}",
        "X = 3, Y = 3, RULE: B3/S23\nBO$2BO$3O!",
        "XQ4_456",
        "x =3D 3, y =3D 3\nbo$2b=\no$3o!",
        "x = 3, y = 3, rule =\nB3/S23\nbo$2bo$3o!",
        "Look: [code]x = 3, y = 3\nbo$2bo$3o![/code]",
        "Code: Select allx = 3, y = 3\nbo$2bo$3o!",
        "`bo$2bo$3o!`",
        "<someone@example.org> wrote:\n> x = 3, y = 3\n> bo$2bo$3o!",
        "Glider\n#Life 1.05\n.*\n..*\n***",
        "  .*.\n  ..*\n  ***\n!trailing note\n",
        ".#.\n..#\n###",
        "#####\n# A glider\n#\n#####\n.#.\n..#\n###\n",
        "####\n#...\n.O\n..O\nOOO",
        "```\n. # .\n. . #\n# # #\n```",
        "!Name: Glider\n.\tO\n.\t.\tO\nO\tO\tO",
        ".  *  .\n.  .  *\n*  *  *",
        "!Rule 110 can be built of these. It also works in B36/S23.\n.O\n..O\nOOO",
        "x = 3, y = 3, h = -4, v = -3, rule = B3/S23\nbo$2bo$3o!",
        "x=3,y=3,rule=23/3,pos=1,2,color=red bo$2bo$3o!",
        "x = 3, y = 3, skip = 10, fps = 60\nbo$2bo$3o!",
        "#C PASTE it. [[ ZOOM 4 COLOR PASTE Red XOFFSET 5\n#C \"then PASTE it\" ]] RANDOMIZE\nbo$2bo$3o!",
    ];
    let packed = [gzip(GLIDER.as_bytes()), gzip(&utf16(&format!("\u{feff}{GLIDER}"), u16::to_le_bytes))];
    let encoded = [utf16(&format!("\u{feff}{GLIDER}"), u16::to_be_bytes), b"#O Ren\xe9\nbo$2bo$\xa03o!".to_vec()];
    let folder = Folder::new();
    for bytes in texts.map(Vec::from).into_iter().chain(packed).chain(encoded) {
        folder.write("glider.txt", &bytes);
        assert_eq!(folder.rle("glider.txt -g 0"), GLIDER, "{}", String::from_utf8_lossy(&bytes));
        assert!(folder.ashlab("run - -g 0 -o -", &bytes).stdout.ends_with(b"bo$2bo$3o!\n"));
    }
}

#[test]
fn names_and_comments_are_carried_between_formats() {
    let folder = Folder::new();
    folder.write("in.rle", b"#N Gl\xe9der\n#O Someone\n#C A note\nx = 3, y = 3\nbo$2bo$3o!\nAfterword");
    folder.run("in.rle -g 0 -o out.cells");
    assert_eq!(folder.read("out.cells"), "!Name: Gléder\n!Author: Someone\n!A note\n!Afterword\n.O.\n..O\nOOO\n");
    assert!(folder.stdout("run out.cells -g 0 -o -").contains("#N Gléder\n#O Someone\n#C A note\n#C Afterword\n"));
}

#[test]
fn options_override_the_file() {
    let folder = Folder::new();
    folder.write("in.rle", "x = 3, y = 3, rule = Frobnitz:T9,8\nbo$2bo$3o!");
    for (options, grid) in [("B36/S23", "torus:9x8"), ("B36/S23:P7", "box:7x7"), ("B36/S23:P7 --grid plane", "plane")] {
        let found = folder.run(&format!("in.rle --rule {options}"));
        assert_eq!([&found["rule"], &found["grid"]], ["B36/S23", grid]);
    }
}

#[test]
fn a_file_hides_the_built_in_pattern_of_its_name() {
    let folder = Folder::new();
    folder.write("glider", "3o!");
    assert_eq!(folder.run("glider")["population"], 3);
}

#[test]
fn patterns_are_placed_on_bounded_grids() {
    let cases = [
        ("x = 3, y = 3\nbo$2bo$3o!", "", "Pos=-1,-1"),
        ("x = 99, y = 3\nbo$2bo$3o!", "", "Pos=-5,-5"),
        ("x = 1, y = 1\n10o!", "", "Pos=-5,0"),
        ("#CXRLE Pos=2,-5\nx = 3, y = 3\nbo$2bo$3o!", "", "Pos=2,-5"),
        ("#CXRLE Pos=200,0\nx = 3, y = 3\nbo$2bo$3o!", "--center", "Pos=-1,-1"),
    ];
    let folder = Folder::new();
    for (text, options, position) in cases {
        folder.write("in.rle", text);
        assert!(folder.rle(&format!("in.rle -g 0 --grid box:10x10 {options}")).contains(position), "{text}");
    }
}

#[test]
fn apgcodes_are_sources() {
    let folder = Folder::new();
    assert_eq!(folder.rle("xs4_33 -g 0"), folder.rle("block -g 0"));
    assert_eq!(
        folder.rle("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401 -g 1 --center").lines().nth(1),
        Some("x = 13, y = 13, rule = B3/S23")
    );
    assert!(folder.rle("xp2_1w1x1y01yz1zz1 -g 0").ends_with("o2bo3bo4bo39bo10$o!"));
}

#[test]
fn convert_keeps_the_notes_the_rule_and_the_position() {
    let folder = Folder::new();
    let rle = "#CXRLE Pos=-7,3 Gen=9\n#N Name\n#O Author\n#C Note\nx = 3, y = 1, rule = B36/S23:T30,20\n3o!\n";
    folder.write("in.rle", rle);
    assert_eq!(folder.ashlab("convert in.rle out.mc.gz", b"").stderr, b"");
    assert_eq!(folder.stdout("convert out.mc.gz -"), rle);
    folder.stdout("convert in.rle out.cells");
    assert_eq!(folder.stdout("convert out.cells -"), rle);
    assert_eq!(folder.ashlab("convert in.rle out.csv", b"").status.code(), Some(1));
    folder.write("old.lif", "#Life 1.05\n#R 23/36\n#P -1 -4\n***");
    assert_eq!(folder.stdout("convert old.lif -"), "#CXRLE Pos=-1,-4 Gen=0\nx = 3, y = 1, rule = B36/S23\n3o!\n");
}

#[test]
fn mcell_files_are_centred_on_their_board() {
    let folder = Folder::new();
    for (header, expected) in [
        (
            "#GAME Generations\n#RULE 345/2/30\n#BOARD 8x7\n#WRAP 1",
            "Pos=-1,0 Gen=0\nx = 3, y = 2, rule = 345/2/30:T8,7\nAB$2.pA!",
        ),
        (
            "#GAME Vote for Life\n#RULE 46789\n#BOARD 9x8\n#WRAP 0",
            "Pos=-1,-1 Gen=0\nx = 3, y = 2, rule = B4678/S35678:P9,8\n2o$2bo!",
        ),
        ("#GAME Rules table\n#GOLLY LifeSuper\n#RULE 1,0,0", "Pos=0,0 Gen=0\nx = 3, y = 2, rule = LifeSuper\nAB$2.pA!"),
        // MCell stores live cells even where the background is alive, and we store the dead ones.
        (
            "#GAME Life\n#RULE 34678/0123478\n#BOARD 5x2\n#WRAP 1",
            "Pos=-2,-1 Gen=0\nx = 5, y = 2, rule = B0123478/S34678:T5,2\no2b2o$3obo!",
        ),
    ] {
        folder.write("in.mcl", format!("#MCell 4.20\n{header}\n#L AB$..a\n#L A\n"));
        assert_eq!(folder.rle("in.mcl -g 0"), format!("#CXRLE {expected}"));
    }
}

#[test]
fn a_live_background_is_reported() {
    let folder = Folder::new();
    assert_eq!(
        [0, 1].map(|generations| folder.run(&format!("glider --rule B0/S -g {generations}"))["background"].clone()),
        [0, 1]
    );
    assert!(folder.stdout("run glider --rule AntiLife").contains("background  alive, so the dead cells are"));
    assert!(folder.run("glider").get("background").is_none());
}

#[test]
fn prose_is_not_read_as_cells() {
    let folder = Folder::new();
    for (text, cause) in [
        ("Let\nx = 3, y = 4\nso you stop!", "run into words"),
        ("x = 3, y = 3\nbo$2bo$3o\n\nsorry", "run into words"),
        ("x = 3, y = 3, rule = LifeHistory\n.A$2.A$3A\n\nBob", "run into words"),
        ("Dear all,\n> xoxo\nAnn", "no pattern found"),
        ("5$", "no pattern found"),
        ("boo!", "no pattern found"),
        ("#####\n# Hello\n#####", "only comments"),
        ("# A block\n##\n##", "row of cells or part of the comment"),
        ("O O\nO O", "whether the spaces are dead cells"),
        (". O .\nO   O", "the same space"),
        ("#.#\nO.O", "all O, or all #"),
        ("HTTP/1.1 200 OK\n\n<html><pre>\nx = 3, y = 1\n3o!\n</pre>", "HTML"),
        ("> .O.\n> ..O\nOOO", "indented differently"),
        ("\t1\t1\t1\n1\t1\t1\t", "empty cell"),
        ("#MCell\n#GAME Life\n#L 3A\n#MCell\n#GAME Life\n#L 3A", "second #GAME"),
        ("#MCell\n#GAME Generatons\n#L 3A", "did you mean Generations"),
    ] {
        folder.write("in.txt", text);
        assert!(folder.error("in.txt").contains(cause), "{text}");
    }
}

#[test]
fn ambiguous_files_load_with_a_warning() {
    for (text, warning) in [
        ("x = 36, y = 2\n36o$2o", "without `!`"),
        ("x = 3, y = 30\nbo$2bo$3o!", "says 3 by 30 cells, and the data reach 3 by 3"),
        ("x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!", "another pattern"),
    ] {
        let output = Folder::new().ashlab("convert - -", text.as_bytes());
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(warning), "{text}");
    }
}

#[test]
fn rows_that_start_with_a_hash_are_cells() {
    let folder = Folder::new();
    for (text, cells) in [
        ("##..#.\n##.##.\n......", "2o2bo$2ob2o!"),
        ("##\n##\n", "2o$2o!"),
        ("#\n#\n#", "o$o$o!"),
        ("# A glider\n###\n#..\n.#.", "3o$o$bo!"),
        ("# A block\n\n##\n##", "2o$2o!"),
        ("!A comment\n# # #\n# . .", "3o$o!"),
    ] {
        folder.write("in.txt", text);
        assert_eq!(folder.rle("in.txt -g 0").lines().last(), Some(cells), "{text}");
    }
}

#[test]
fn a_comment_gives_the_rule_of_a_file_that_has_no_other() {
    let folder = Folder::new();
    for text in [
        "!Name: Row\n!Rule: B36/S23\nOOO",
        "! rule = 23/36\nOOO",
        "!RULE: HighLife (B36/S23).\nOOO",
        "!Rulestring: Nathan's (b36s23)\nOOO",
        "#Rule B36/S23\n.##",
        "!B36/S23\nOOO",
        "#C Rule: HighLife\nx = 3, y = 1\n3o!",
        "#C Rule: Seeds\nx = 3, y = 1, h = 1, rule = B36/S23, v = 2\n3o!",
        "#Life 1.06\n#D Rule: B36/S23\n0 0",
    ] {
        folder.write("in.txt", text);
        assert_eq!(folder.run("in.txt")["rule"], "B36/S23", "{text}");
        assert_eq!(folder.run("in.txt --rule Life")["rule"], "B3/S23", "{text}");
        folder.stdout("convert in.txt out.cells --rule Life");
        assert_eq!(folder.run("out.cells")["rule"], "B3/S23", "{text}");
    }
}

#[test]
fn an_ambiguous_file_is_rejected_with_the_option_that_resolves_it() {
    let folder = Folder::new();
    let history = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    for (text, cause, option) in [
        ("!A replicator in B36/S23.\nOOO", "mentions the rule B36/S23", "--rule Life"),
        ("!Rule: Frobnitz\nOOO", "unknown rule", "--rule Life"),
        ("#C [[ PASTE 2o$2o! 9 9 ]]\n3o!", "line 1: a LifeViewer script adds", "--ignore-script"),
        ("3o!\n[[ ZOOM 2\nPASTET EVERY 8 paste o! ]]", "line 3: a LifeViewer script adds", "--ignore-script"),
        ("![[ RANDOMIZE ]]\nOOO", "random", "--ignore-script"),
        ("#C [[ \"Hello\" KILLGLIDERS ]]\n3o!", "gliders", "--ignore-script"),
        ("#C [[ XOFFSET 3 ]]\nx = 3, y = 1, rule = Life:P9\n3o!", "moves the cells", "--ignore-script"),
        ("#MCell\n#DIV #SYSTEM,act=1\n#L 3A", "diversities", "--ignore-script"),
        ("#MCell\n#RULE 1/03\n#BOARD 9x9\n#WRAP 0\n#L 3A", "beyond its board", "--grid torus:9x9"),
        (&format!("#MCell\n#GAME Rules table\n#RULE {history},0,4\n#L 3A"), "adds states", "--rule LifeHistory"),
    ] {
        folder.write("in.txt", text);
        let message = folder.error("in.txt");
        assert!(message.contains(cause) && message.contains(option.split(' ').next().unwrap()), "{message}");
        folder.stdout(&format!("convert in.txt out.rle {option}"));
        assert_eq!(folder.run("out.rle -g 0")["population"], 3, "{text}");
    }
}

#[test]
fn catagolue_codes_for_generations_count_down() {
    let folder = Folder::new();
    assert_eq!(folder.rle("xq1_003_33_03 --rule 345/2/4 -g 0").lines().last(), Some("CBA$CBA!"));
    assert_eq!(folder.rle("xq1_303_33 --rule 345/2/4 -g 0").lines().last(), Some("CBA$CBA!"));
}

#[test]
fn centring_keeps_the_orientation_of_triangles() {
    let folder = Folder::new();
    for header in ["3, y = 1, rule = R1,C2,S1-2,B2,NL", "5, y = 1, rule = R1,C2,S1-2,B2,NL:T14,12"] {
        folder.write("in.rle", format!("x = {header}\n3o!"));
        let cells = |options: &str| folder.rle(&format!("in.rle -g 1 {options}")).lines().last().map(String::from);
        assert_eq!(cells("--center"), cells(""));
    }
}

#[test]
fn a_negative_weight_in_the_centre_does_not_wrap_around() {
    let folder = Folder::new();
    let rule = "R2,C2,S29-100,B,NW0000000000000000000000e4ff640000000000000000000000";
    folder.write("in.rle", format!("x = 2, y = 1, rule = {rule}\n2o!"));
    assert_eq!(folder.run("in.rle -g 1")["population"], 0);
}

#[test]
fn long_rows_are_rejected_before_they_fill_a_tree() {
    let folder = Folder::new();
    folder.write("in.rle", "4000000o$".repeat(16) + "!");
    assert!(folder.error("in.rle --engine hashlife --memory 20M").contains("memory budget"));
}
