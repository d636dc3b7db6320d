//! Rules whose cells are hexagons or triangles.

use serde_json::Value;

use crate::Folder;

type Cell = [i64; 2];

fn cells(folder: &Folder, options: &str) -> Vec<Cell> {
    folder.run(&format!("{options} -o out.cells"));
    let text = folder.read("out.cells");
    let position =
        text.split_once("Pos=").unwrap_or(("", "0,0 ")).1.split(' ').next().unwrap().split_once(',').unwrap();
    let [left, top] = [position.0, position.1].map(|along| along.parse::<i64>().unwrap());
    let rows = (top..).zip(text.lines().filter(|line| !line.starts_with('!')));
    rows.flat_map(|(y, row)| row.match_indices('O').map(move |(x, _)| [left + x as i64, y])).collect()
}

fn write(folder: &Folder, rule: &str, cells: &[Cell]) {
    let pairs: String = cells.iter().map(|[x, y]| format!("{x} {y}\n")).collect();
    folder.write("in.lif", format!("#Life 1.06\n#R {rule}\n{pairs}"));
}

fn turn_hexagon([x, y]: Cell) -> Cell {
    [x - y, x]
}

/// A sixth of a turn about a corner, computed on the triangle's centre with a side of 1.
fn turn_triangle([x, y]: Cell) -> Cell {
    let height = 3f64.sqrt() / 2.0;
    let (u, v) = ((x - 1) as f64 / 2.0, height * (y as f64 + if (x + y) % 2 == 0 { 1.0 / 3.0 } else { 2.0 / 3.0 }));
    let (u, v) = (u / 2.0 - v * height, u * height + v / 2.0);
    [(2.0 * u).round() as i64 + 1, (v / height).floor() as i64]
}

/// What `identify` says, which must be the same in all six directions.
fn identify_turned(rule: &str, mut cells: Vec<Cell>, turn: fn(Cell) -> Cell) -> Value {
    let (folder, mut first) = (Folder::new(), None::<Value>);
    for _ in 0..6 {
        write(&folder, rule, &cells);
        let found = folder.json("identify in.lif");
        let first = first.get_or_insert(found.clone());
        for key in ["kind", "speed", "period", "apgcode", "objects", "form", "symmetry", "mod", "lifespan"] {
            assert_eq!(found[key], first[key], "{key} of {cells:?} in {rule}");
        }
        cells = cells.into_iter().map(turn).collect();
    }
    first.unwrap()
}

#[test]
fn a_ship_has_one_direction_however_it_is_turned() {
    let folder = Folder::new();
    let ship = cells(&folder, "xq4_3oe --rule B2o/S2m34H -g 0");
    assert_eq!(identify_turned("B2o/S2m34H", ship, turn_hexagon)["speed"], "c/2 orthogonal");
}

#[test]
fn objects_are_the_same_however_they_are_turned() {
    let folder = Folder::new();
    let apart = identify_turned("B/S01H", vec![[0, 0], [1, -1]], turn_hexagon);
    assert_eq!((&apart["objects"]["xs1_1"], &apart["symmetry"]), (&2.into(), &"D4".into()));
    assert_eq!(identify_turned("R1,C2,S0,B,NL", vec![[0, 0]], turn_triangle)["symmetry"], "D6");
    let hexagonal = ["B2o/S2m34H", "R2,C2,S4-7,B6-7,NH"].map(|rule| (rule, turn_hexagon as fn(Cell) -> Cell));
    for (rule, turn) in hexagonal.into_iter().chain([("R1,C2,S3-5,B4,NL", turn_triangle as _)]) {
        for seed in 1..4 {
            identify_turned(rule, cells(&folder, &format!("--soup 10x10 --rule {rule} --seed {seed} -g 0")), turn);
        }
    }
}

#[test]
fn a_census_takes_only_the_symmetries_that_its_rule_has() {
    let folder = Folder::new();
    folder.write("Hex.table", "n_states:2\nneighborhood:hexagonal\nsymmetries:rotate6\n1,0,0,0,0,0,0,0\n");
    let hexagonal = "C1, C2_1, C2_2, C2_4, D2_x, D4_x1, D4_x4, D2_xo, C3_1, C6, D6_1, D6_1o, D12";
    for (rule, kept) in [
        ("B2o/S2m34H", hexagonal),
        ("B2/S34HHistory", hexagonal),
        ("R2,C2,S4-7,B6-7,NH", hexagonal),
        ("Hex.table", hexagonal),
        ("R2,C2,S2,B3,N3", "C1, D2_x, D2_xo, C3_1, D6_1o"),
        ("R1,C2,S3-5,B4,NL", "C1, C2_2, D2_+2, D4_+2"),
        ("W22", "C1"),
    ] {
        let message = folder.failure(&format!("census --rule {rule} --symmetry C4_1"));
        assert!(
            message.ends_with(&format!("--symmetry takes one of: {kept}, 8x32, 4x64, 2x128, 1x256\n")),
            "{message}"
        );
    }
    for (rule, symmetry, order) in [("B2o/S2m34H", "D4_x4", "D4"), ("R1,C2,S3-5,B4,NL", "D4_+2", "D4")] {
        let census = folder.json(&format!("census --rule {rule} --symmetry {symmetry} --soup 4x4 --soups 8 --seed 1"));
        folder.write("soup.rle", census["rarest"][0]["rle"].as_str().unwrap());
        folder.run("soup.rle -g 1000 -o ash.rle");
        assert_eq!(folder.json("identify ash.rle")["symmetry"], order, "{rule}");
    }
}

#[test]
fn the_top_left_triangle_of_any_grid_points_down() {
    let folder = Folder::new();
    let on_the_plane = {
        write(&folder, "R1,C2,S,B1,NL", &[[4, 4]]);
        cells(&folder, "in.lif -g 1")
    };
    assert!(on_the_plane.contains(&[2, 3]) && !on_the_plane.contains(&[2, 5]));
    for (width, height, engine) in [(12, 12, "dense"), (14, 12, "dense"), (13, 11, "general"), (14, 10, "general")] {
        let [left, top] = [-(width / 2), -(height / 2)];
        write(&folder, &format!("R1,C2,S,B1,NL:T{width},{height}"), &[[left + 4, top + 4]]);
        let found = cells(&folder, &format!("in.lif -g 1 --engine {engine}"));
        assert_eq!(found.iter().map(|[x, y]| [x - left, y - top]).collect::<Vec<_>>(), on_the_plane);
    }
}

#[test]
fn pictures_of_hexagons_and_triangles_read_back() {
    let folder = Folder::new();
    for rule in ["B2o/S2m34H", "B2/S34/C4H", "B456/S34L", "B456/S34L:P14,12", "B2/S34H:T13,9"] {
        for pixels in [1, 3, 4, 8, 21] {
            folder.run(&format!("--soup 9x7 --rule {rule} --seed 2 -g 1 -o a.rle -o a.png --cell-size {pixels}"));
            assert_eq!(folder.rle("a.png -g 0"), folder.rle("a.rle -g 0"), "{rule} {pixels}");
        }
    }
}

#[test]
fn cells_that_are_drawn_with_a_common_side_are_neighbours() {
    let folder = Folder::new();
    // In these rules a cell gives birth to those that share a side with it, so each then has a side in common.
    for (rule, sides) in [("B1/S0H", 6), ("B1/S0LE", 3)] {
        for start in ["o!", "bo!"] {
            folder.write("cell.rle", format!("#CXRLE Pos=0,0\nx = 2, y = 1, rule = {rule}\n{start}"));
            folder.run("cell.rle -g 1 -o a.svg");
            let svg = folder.read("a.svg");
            let live = svg.rsplit(" d=\"").next().unwrap().split('z').filter(|path| path.contains('M'));
            let numbers =
                |path: &str| path.trim()[1..].split(' ').map(|text| text.parse().unwrap()).collect::<Vec<f64>>();
            let cells: Vec<_> = live.map(numbers).collect();
            let shared = |a: &[f64], b: &[f64]| {
                a.chunks(2).filter(|p| b.chunks(2).any(|q| (p[0] - q[0]).hypot(p[1] - q[1]) < 0.03)).count()
            };
            assert!(cells.len() == sides + 1 && cells.iter().all(|cell| cell.len() == 2 * sides), "{rule}");
            assert!(
                cells.iter().any(|own| cells.iter().filter(|cell| shared(own, cell) == 2).count() == sides),
                "{rule}"
            );
        }
    }
}

#[test]
fn a_turned_pattern_of_hexagons_or_triangles_runs_as_it_did() {
    let folder = Folder::new();
    for (rule, seed) in [("B2o/S2m34H", 1), ("B456/S34L", 2), ("B456/S34L", 3)] {
        folder.run(&format!("--soup 7x6 --rule {rule} --seed {seed} -g 0 -o a.rle"));
        let cells = |place: &str| {
            folder.stdout(&format!("compose a.rle@{place} -o b.rle"));
            folder.read("b.rle").lines().filter(|line| !line.starts_with('#')).collect::<String>()
        };
        assert_eq!(cells("clockwise,clockwise,clockwise"), cells("half"), "{rule}");
        assert_eq!(cells("flip-x,flip-y"), cells("half"), "{rule}");
        assert_eq!(cells("clockwise,anticlockwise"), cells("none"), "{rule}");
        let later = |place: &str| (cells(&format!("{place},gen=9")), folder.run("b.rle -g 0")["population"].clone()).1;
        assert!(["clockwise", "flip-x", "flip-y"].iter().all(|turn| later(turn) == later("none")), "{rule}");
    }
}

#[test]
fn a_stored_picture_of_triangles_opens() {
    let folder = Folder::new();
    folder.write("old.png", include_bytes!("../fixtures/picture-v4.png"));
    folder.write("same.rle", "#CXRLE Pos=1,0\nx = 4, y = 2, rule = B456/S34L\n4o$obo!");
    assert_eq!(folder.rle("old.png -g 0"), folder.rle("same.rle -g 0"));
}
