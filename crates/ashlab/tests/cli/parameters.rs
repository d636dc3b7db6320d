//! A parameter that is set has an effect, or is refused.

use crate::Folder;

#[test]
fn a_parameter_of_a_part_that_is_replaced_is_refused_with_that_part() {
    let folder = Folder::new();
    folder.write("one.rle", "x = 1, y = 1\nA!");
    folder.write("map.csv", "1,0.5\n0.5,1\n");
    folder.write("news.csv", "news\n1\n2\n");
    folder.write("cases.csv", "generation,infected\n0,1\n1,2\n2,3\n3,5\n4,8\n5,13\n");
    let own_start = "only the model's own start uses it";
    for (line, cause) in [
        ("run one.rle --rule sir --set first_cases=2", own_start),
        ("run --soup --rule sir --set first_cases=2", own_start),
        ("run one.rle --rule sir --set first_cases=2 --runs 2", own_start),
        ("sweep one.rle --rule sir --vary first_cases=12,2", own_start),
        ("sweep --rule sir --vary density=0.1,0.2 --set first_cases=2", own_start),
        ("fit one.rle --rule sir --vary first_cases=1:3:1 --observed infected=cases.csv", own_start),
        ("serve one.rle --rule sir --set first_cases=2 --no-open --port 0 --matches .", own_start),
        ("run one.rle --rule invasion --set landing_x=0.5", own_start),
        // It shapes a field that only the start reads.
        ("run one.rle --rule forest-fire --set density=0.5", own_start),
        ("run --rule forest-fire --field fuel=map.csv --set density=0.5", "only the start of the field `fuel`"),
        ("run --rule market --input news=news.csv --set noise=1", "only the model's own input `news`"),
    ] {
        assert!(folder.failure(line).contains(cause), "{line}");
    }
}

#[test]
fn a_parameter_that_anything_else_uses_takes_effect() {
    let folder = Folder::new();
    folder.write("one.rle", "x = 1, y = 1\nA!");
    assert_eq!(folder.run("--rule sir --set first_cases=2 -g 0")["population"], 2);
    // The rules use `full` through a term, and an output may use any parameter.
    let thinned = folder.run("one.rle --rule sir --grid box:9x9 --set full=1e9 -g 1");
    assert_eq!(thinned["states"]["uninhabited"], 80);
    assert_eq!(folder.run("one.rle --rule sir --set first_cases=2 --track n=first_cases -g 0")["outputs"]["n"], 2);
    assert_eq!(folder.run("one.rle --rule colony --grid box:9x9 --set richness=2 -g 0")["fields"]["food"], 162.0);
}
