use serde_json::json;

use crate::Folder;

#[test]
fn far_generations_are_exact_in_json() {
    let folder = Folder::new();
    assert_eq!(folder.run("gosper-gun -g 1e18")["population"], 166_666_666_666_666_713u64);
    let far = folder.run("glider -g 2^100");
    assert_eq!(far["generation"].to_string(), (1u128 << 100).to_string());
    assert_eq!(far["bounds"]["x"].to_string(), (1u128 << 98).to_string());
    assert_eq!(far["engine"], "hashlife");
    assert_eq!(
        folder.rle("glider --grid torus:100x100 -g 1e30").replace(&"0".repeat(30), ""),
        folder.rle("glider --grid torus:100x100 -g 0").replace("Gen=0", "Gen=1")
    );
}

#[test]
fn a_run_resumes_from_a_file_at_any_scale() {
    let folder = Folder::new();
    for (pattern, file) in [("gosper-gun", "far.mc.gz"), ("acorn", "far.mc"), ("glider", "far.rle")] {
        folder.run(&format!("{pattern} -g 1e30 -o {file}"));
        assert_eq!(folder.run(&format!("{file} -g 2e30 --seed 1")), folder.run(&format!("{pattern} -g 3e30 --seed 1")));
    }
    assert!(folder.error("far.rle --engine tiles").contains("only HashLife"));
}

#[test]
fn macrocell_keeps_species_grid_and_notes() {
    let folder = Folder::new();
    folder.run("--soup 50x30 --rule p2life --grid box:61x40 -g 3 -o a.mc -o a.rle");
    assert_eq!(folder.stdout("run a.mc -g 9 --seed 2 -o -"), folder.stdout("run a.rle -g 9 --seed 2 -o -"));
    folder.write("small.mc", "[M2]\n#R p2life\n1 1 0 2 2\n");
    let small = folder.run("small.mc -g 0");
    assert_eq!(small["states"], json!({"white": 1, "black": 2}));
    assert_eq!(small["bounds"], json!({"x": -1, "y": 0, "width": 2, "height": 2}));
}

#[test]
fn verbose_gives_the_reason_for_each_engine() {
    let output = Folder::new().ashlab("run gosper-gun -g 1e12 --verbose", b"");
    let notes = String::from_utf8_lossy(&output.stderr);
    assert!(notes.starts_with("engine: tiles") && notes.contains("engine: hashlife from generation"), "{notes}");
}

#[test]
fn running_out_of_memory_keeps_the_last_whole_generation() {
    let folder = Folder::new();
    let start = "--soup 20x20 --rule B2/S --seed 1";
    let message = folder.error(&format!("{start} -g 1e9 --memory 1M -o last.rle --checkpoint saved"));
    let reached = folder.run("last.rle -g 0")["generation"].as_u64().unwrap();
    assert!(message.contains("memory budget of 1 MiB") && message.contains("was written to last.rle"), "{message}");
    assert_eq!(folder.rle("last.rle -g 0"), folder.rle(&format!("{start} -g {reached}")));
    let further = format!("{start} -g {}", reached + 10);
    assert_eq!(folder.rle(&format!("{further} --checkpoint saved")), folder.rle(&further));
}

#[test]
fn a_budget_that_holds_hashlife_back_is_reported() {
    let output = Folder::new().ashlab("run gosper-gun -g 1e7 --engine hashlife --threads 1 --memory 100K", b"");
    assert!(output.status.success() && output.stderr.starts_with(b"warning: the memory budget"));
}
