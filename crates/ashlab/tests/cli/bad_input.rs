//! Bad files and options give an error with its cause, and change no existing file.

use crate::{Folder, gzip};

#[test]
fn bad_files_are_rejected_with_line_and_cause() {
    let many_long_runs = format!("x = 1, y = 1\n{}!", "16000000o$".repeat(100));
    let cases = [
        ("x = 3, y = 3\nbo$2bo$\n3o?!", 3, "unexpected `?`"),
        ("#C\nx = 3, y = 1, rule = Frobnitz\n3o!", 2, "unknown rule `Frobnitz`"),
        ("x = 3, y = 1, rule = B39/S23\n3o!", 1, "9 is not a possible neighbour count"),
        ("x = 3, y = 1, rule = B3/S23:K5*,5*\n3o!", 1, "one twist"),
        ("x = 3, y = 1, rule = B3/S23:T9999999999,5\n3o!", 1, "too large"),
        ("x = 3, y = 1\n2000000000o!", 2, "run count too large"),
        ("x = 3, y = 1\no99999999999999999999999$o!", 2, "run count too large"),
        (&many_long_runs, 2, "run count too large"),
        ("x = 3, y = 1\n0o!", 2, "at least 1"),
        ("x = 99999999999999999999, y = 1\no!", 1, "too large"),
        ("x = -3, y = 1\no!", 1, "not a whole number"),
        ("x = 3, y = 1\nAAAAAAAABAAAAAAA!", 2, "state 2 is out of range"),
        ("x = 3, y = 1, rule = p2life\npA!", 2, "state 25 is out of range"),
        ("x = 3, y = 9\nbo$2bo$3o", 2, "cut short"),
        ("x = 3, y = 1\n3o2", 2, "cut short"),
        ("#CXRLE Pos=a,1\nx = 1, y = 1\no!", 1, "position"),
        ("#CXRLE Gen=-1\nx = 1, y = 1\no!", 1, "whole number"),
        ("x = 9, y = 1, rule = B3/S23:T8,8\n9o!", 1, "9 by 1 pattern does not fit"),
        ("#CXRLE Pos=3,0\nx = 2, y = 1, rule = B3/S23:P8,8\n2o!", 2, "does not fit"),
        ("!Name\n.O.\n.O-\n", 3, "unexpected `-`"),
        (".O\n  O\n", 2, "indented"),
        ("Dear Sam,\nno pattern today.", 1, "no pattern found"),
        ("x = 3, y = 3\nbo$!2bo$3o!", 2, "more cells follow"),
        ("x = 3, y = 3\n!Name: Glider\n.O\n..O\nOOO", 2, "more cells follow"),
        ("x = 3, y = 3, rule = B3/S23 1 2o$o!", 1, "unknown rule"),
        ("#r 23/36\nOOO", 1, "belong to Life 1.05"),
        (".O.\n..O\n###\n", 3, "unexpected `#`"),
        ("xs4_3", 1, "promises 4 cells"),
        ("xq4_15y", 1, "cut short"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", 1, "no picture"),
        ("0,1,0\n1,1\n", 2, "has 2 cells"),
        ("0,1,0\n\n1,1,0\n", 2, "is empty"),
        ("0,1,0\n1,,1\n", 2, "has an empty cell"),
        ("#DIV/0!,1,0\n1,1,0\n", 1, "not a cell state"),
        ("0,NaN,1\n", 1, "not a cell state"),
        ("0,1,2\n", 1, "out of range"),
        ("```\n3o!\n```\nor\n```\n2o$2o!\n```", 5, "second code block"),
        ("Title\n> x = 3, y = 1\n> 3o?!", 3, "unexpected `?`"),
        ("Solve this:\nx = 0, y = 0", 1, "no pattern found"),
        ("[M2]\n.*$\n4 1 0 0 3\n5 2 0 0 0", 3, "node 2 refers to node 3, which is not defined before it"),
        ("[M2]\n.*$\n4 1 0 0 2", 3, "not defined before it"),
        ("[M2]\n#C\n.*$\n4 1 0 0 1\n5 2 0 0 1", 5, "node 3 has a child of the wrong level"),
        ("[M2]\n.*$\n4 1 0 0 1\n*$\n", 4, "cut short"),
        ("[M2] (ashlab 0.1.0, root level 5)\n.*$\n4 1 0 0 1\n", 3, "cut short"),
        ("[M2]\n.*$\n#R B36/S23", 3, "before the first node"),
        ("[M2]\n.*$\n4 1 0 0", 3, "five whole numbers"),
        ("[M2]\n........*$", 2, "8 by 8"),
        ("[M2]\n99999 0 0 0 0", 2, "level"),
        ("[M2]\n1 0 2 0 0", 2, "state 2 is out of range"),
        ("[M2]\n#R B3/S23:T4,4\n*.....*$", 2, "does not fit"),
        ("<html>\n</html>", 1, "HTML"),
        ("#Life 1.06\n0 0\n1", 3, "two whole numbers"),
        ("#MCell 4.20\n#GAME Cyclic CA\n#RULE R3/T10/C2/NN\n#L A", 2, "family `Cyclic CA`"),
        ("#MCell 4.20\n#GAME Vote for Life\n#RULE 4x\n#L A", 3, "not a count"),
        ("#MCell 4.20\n#GAME Weighted Life\n#RULE NW1,QQ2\n#L A", 3, "no meaning"),
        ("#MCell 4.20\n#GAME Generations\n#RULE /2/3\n#L AB$\n#L C", 5, "state 3 is out of range"),
        ("#MCell 4.20\n#BOARD 2x2\n#L 3A", 2, "does not fit"),
        ("#MCell 4.20\n#L A$2", 2, "cut short"),
        ("#MCell 4.20\n#L Ao", 2, "unexpected `o`"),
        ("x = 1, y = 1, rule = LifeInvestigator\nA!", 1, "Investigator"),
        ("@RULE Wires\n@TABLE", 1, "--rule takes such a file"),
    ];
    let folder = Folder::new();
    for (text, line, cause) in cases {
        folder.write("bad.rle", text);
        let message = folder.error("bad.rle");
        assert!(message.contains(&format!("bad.rle, line {line}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn files_that_hold_no_text_are_rejected() {
    let packed = gzip(b"x = 3, y = 3\nbo$2bo$3o!");
    let cases: [(&[u8], &str); 4] =
        [(b"", "empty"), (b"#C only", "only comments"), (b"\x01\0\0\x02", "binary"), (&packed[..20], "ends early")];
    let folder = Folder::new();
    for (bytes, cause) in cases {
        folder.write("bad.rle", bytes);
        assert!(folder.error("bad.rle").contains(cause), "{cause}");
    }
}

#[test]
fn bad_options_are_rejected_with_their_cause() {
    let cases = [
        ("glidr", "did you mean glider"),
        ("missing.rle", "cannot read missing.rle"),
        (".", "cannot read ."),
        ("glider --rule Bosco --grid klein:20x20", "range is over 1"),
        ("glider --rule Bosco --grid torus:9x20", "at least 10"),
        ("glider --rule Bosco --engine hashlife", "range is over 1"),
        ("glider --rule missing.rule", "cannot read missing.rule"),
        ("glider --grid torus:0x5", "at least 1"),
        ("glider --grid torus:2x2", "does not fit"),
        ("glider --grid torus:2000000000x2000000000", "too large"),
        ("glider -g -1", "whole number"),
        ("glider -g 1e9999", "too large"),
        ("glider --engine dense", "unbounded"),
        ("glider --engine tiles --grid box:9x9", "bounded"),
        ("glider --engine hashlife --grid box:9x9", "bounded"),
        ("glider --engine hashlife --rule p2life", "random numbers"),
        ("glider --checkpoint ./a.rle -o a.rle", "both an output and the checkpoint"),
        ("glider --memory lots", "amount of memory"),
        ("glider --threads 0", "1 or more"),
        ("glider --rules nowhere", "not a folder"),
        ("gosper-gun -g 1e12 -o a.rle", "write it as .mc"),
        ("glider --until settled --rule Life:T0,9", "bounded both ways"),
        ("glider --watch", "needs a terminal"),
        ("glider --every 0 -o a.csv", "at least 1"),
        ("glider -o a.bmp", "format"),
        ("glider -o a.png --image-size 99999x9", "pixels"),
        ("glider -g 1e18 --grid torus:9x9 -o nowhere/a.rle", "cannot write nowhere/a.rle"),
        ("glider --rule p2life -o a.cells", "one live state"),
        ("--soup", "needs a size"),
        ("--soup 9x9 --grid box:8x9", "does not fit"),
        ("--soup 9x9 --density 1.5", "between 0 and 1"),
        ("--soup 9x9 --density NaN", "between 0 and 1"),
        ("--soup 100000000x100000000", "too large"),
    ];
    let folder = Folder::new();
    for (options, cause) in cases {
        let message = folder.error(options);
        assert!(message.contains(cause), "{options}: {message}");
    }
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn wrong_usage_has_its_own_status() {
    for line in ["", "run", "run glider --soup 9x9", "run glider --frobnicate", "run glider --json -o -"] {
        assert_eq!(Folder::new().ashlab(line, b"").status.code(), Some(2), "{line}");
    }
}

#[test]
fn existing_files_survive_a_failed_run() {
    let folder = Folder::new();
    folder.write("far.rle", "x = 1, y = 1\n2o$2o100000$100000b2o$100000b2o!");
    for name in ["a.rle", "a.csv", "a.cells"] {
        folder.write(name, "precious");
    }
    let names = ["a.cells", "a.csv", "a.rle", "far.rle"];
    folder.error("far.rle --rule nonsense -o a.rle -o a.csv -o a.cells");
    assert_eq!(folder.names(), names);

    // This run fails only at its third file, so what it computed is kept under other names.
    let message = folder.error("far.rle -o a.rle -o a.csv -o a.cells -o new.mc");
    assert!(message.contains("generation 100 was written to a.partial.rle, a.partial.csv, new.mc"), "{message}");
    assert_eq!(["a.rle", "a.csv", "a.cells"].map(|name| folder.read(name)), ["precious"; 3]);
    assert_eq!(folder.run("a.partial.rle -g 0")["generation"], 100);
    assert_eq!(folder.names().len(), names.len() + 3);
}

#[test]
fn small_files_that_would_fill_the_memory_are_rejected() {
    let folder = Folder::new();
    let column = "o$".repeat(2_000_000);
    let cases = [
        (format!("x = 1, y = 1\n{column}!"), "memory budget"),
        (format!("x = 1, y = 1, rule = B3/S23:T8,8\n{column}!"), "does not fit its grid"),
        (format!("{}3o!", "#\n".repeat(1_100_000)), "lines of comment"),
    ];
    for (text, cause) in cases {
        folder.write("big.rle", gzip(text.as_bytes()));
        assert!(folder.error("big.rle --memory 8M").contains(cause), "{cause}");
    }
}
