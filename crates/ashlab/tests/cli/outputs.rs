//! The pictures, animations and tables that `run` writes.

use std::fs::File;
use std::io::BufReader;

use crate::Folder;

/// The rows of a PNG, as palette indices. Index 0 is the background.
fn png_rows(folder: &Folder, name: &str) -> Vec<Vec<u8>> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(folder.path(name)).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().line_size;
    pixels.chunks(width).map(Vec::from).collect()
}

/// The number of pixels in each frame that are not background.
fn gif_populations(folder: &Folder, name: &str) -> Vec<usize> {
    let frames = gif::Decoder::new(File::open(folder.path(name)).unwrap()).unwrap().into_iter();
    frames.map(|frame| frame.unwrap().buffer.iter().filter(|&&ink| ink != 0).count()).collect()
}

fn csv_column(folder: &Folder, name: &str, column: usize) -> Vec<usize> {
    folder.read(name).lines().skip(1).map(|row| row.split(',').nth(column).unwrap().parse().unwrap()).collect()
}

#[test]
fn a_png_shows_each_cell_in_its_place() {
    let folder = Folder::new();
    folder.run("glider -g 0 --view -1,0,4,3 --cell-size 1 -o a.png");
    let drawn = |row: &Vec<u8>| row.iter().map(|&ink| if ink == 0 { '.' } else { 'O' }).collect::<String>();
    assert_eq!(png_rows(&folder, "a.png").iter().map(drawn).collect::<Vec<_>>(), ["..O.", "...O", ".OOO"]);
}

#[test]
fn distant_cells_still_show_in_a_picture_of_bounded_size() {
    let folder = Folder::new();
    folder.write("far.rle", "x = 1, y = 1\no1000000000000$1000000000000bo!");
    for view in ["", "--view -1e40,-1e40,2e40,2e40"] {
        folder.run(&format!("far.rle -g 0 --image-size 100x100 {view} -o a.png"));
        let rows = png_rows(&folder, "a.png");
        assert!(rows.len() <= 100 && rows[0].len() <= 100);
        assert_eq!(rows.concat().iter().filter(|&&ink| ink != 0).count(), if view.is_empty() { 2 } else { 1 });
    }
}

#[test]
fn the_two_species_differ_in_shape() {
    let folder = Folder::new();
    folder.write("two.rle", "#N <b>&\"\nx = 2, y = 1, rule = p2life\nAB!");
    folder.run("two.rle -g 0 --view 0,0,2,1 --cell-size 20 -o a.png -o a.svg");
    let rows = png_rows(&folder, "a.png");
    let (disc, square) = ([rows[0][0], rows[10][10]], [rows[0][20], rows[10][30]]);
    assert!(disc[0] == 0 && disc[1] != 0 && square[0] == square[1] && square[1] != disc[1]);

    let text = folder.read("a.svg");
    let svg = roxmltree::Document::parse(&text).unwrap();
    let first = |name: &str| svg.descendants().find(|node| node.has_tag_name(name)).unwrap();
    assert_eq!(first("title").text(), Some("<b>&\", p2life, generation 0"));
    assert_eq!(first("circle").attribute("cx"), Some("0.5"));
    assert!(first("path").attribute("d").unwrap().starts_with("M1 0h1v1"));
}

#[test]
fn gif_frames_and_csv_rows_follow_the_run() {
    let folder = Folder::new();
    folder.run("r-pentomino -g 60 --cell-size 1 -o a.gif -o a.csv");
    assert!(folder.read("a.csv").starts_with("generation,population\n0,5\n1,6\n2,7\n3,9\n"));
    assert_eq!(gif_populations(&folder, "a.gif"), csv_column(&folder, "a.csv", 1));

    folder.run("r-pentomino -g 25 --every 10 --cell-size 1 -o a.gif -o a.csv");
    assert_eq!(csv_column(&folder, "a.csv", 0), [0, 10, 20, 25]);
    assert_eq!(gif_populations(&folder, "a.gif"), csv_column(&folder, "a.csv", 1));

    folder.run("glider -g 4000 --image-size 50 -o a.gif");
    assert_eq!(gif_populations(&folder, "a.gif").len(), 1 + 4000 / 32);
}

#[test]
fn csv_has_a_column_for_each_species() {
    let folder = Folder::new();
    let last = folder.run("--soup 30x30 --rule p2life -g 5 -o a.csv");
    let rows = folder.read("a.csv");
    assert!(rows.starts_with("generation,population,white,black\n"));
    assert!(
        rows.ends_with(&format!("5,{},{},{}\n", last["population"], last["states"]["white"], last["states"]["black"]))
    );
}

#[test]
fn a_settled_run_ends_its_csv_at_the_reported_generation_and_its_gif_after_one_cycle() {
    let folder = Folder::new();
    for every in [1, 2, 7] {
        let options = format!("--soup --grid torus:20x20 --seed {every} --until settled --every {every}");
        let found = folder.run(&format!("{options} --cell-size 1 -o a.csv -o a.gif"));
        let last = found["generation"].as_u64().unwrap() as usize;
        assert_eq!(csv_column(&folder, "a.csv", 0), (0..last).step_by(every).chain([last]).collect::<Vec<_>>());
        let period = found["period"].as_u64().unwrap() as usize;
        assert_eq!(gif_populations(&folder, "a.gif").len(), (last + period).div_ceil(every));
    }
}

#[test]
fn a_view_of_a_pattern_10_to_the_12_cells_wide() {
    let folder = Folder::new();
    folder.run("gosper-gun -g 4e12 --image-size 256x256 -o all.png -o far.mc");
    let rows = png_rows(&folder, "all.png");
    // The stream of gliders is the diagonal.
    for (y, row) in rows.iter().enumerate().take(rows.len() - 6).skip(6) {
        let lit: Vec<_> = (0..row.len()).filter(|&x| row[x] != 0).collect();
        assert!(!lit.is_empty() && lit.iter().all(|x| x.abs_diff(y) <= 1), "{y}: {lit:?}");
    }
    // The stream repeats every 15 cells, and 4e12 is 10 more than a multiple of 30.
    folder.run("far.mc -g 0 --view 600000000105,600000000090,60,60 -o far.png");
    folder.run("gosper-gun -g 1000 --view 105,90,60,60 -o near.png");
    assert_eq!(png_rows(&folder, "far.png"), png_rows(&folder, "near.png"));
    assert!(png_rows(&folder, "far.png").concat().iter().any(|&ink| ink > 1));
}

#[test]
fn an_empty_pattern_is_written_in_every_format() {
    let folder = Folder::new();
    folder.run("diehard -g 200 -o a.rle -o a.cells -o a.png -o a.svg -o a.gif");
    assert_eq!([&folder.run("a.rle")["population"], &folder.run("a.cells")["population"]], [0, 0]);
    assert!(png_rows(&folder, "a.png").concat().iter().all(|&ink| ink <= 1));
}

#[test]
fn plaintext_warns_that_golly_reads_no_rule_from_it() {
    let output = Folder::new().ashlab("run glider --rule HighLife -o a.cells", b"");
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("warning: a.cells: plaintext has its rule"));
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    folder.write("real.rle", "old");
    std::fs::set_permissions(folder.path("real.rle"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.rle", folder.path("link.rle")).unwrap();
    folder.run("block -o link.rle");
    assert!(folder.read("real.rle").ends_with("2o$2o!\n") && folder.path("link.rle").is_symlink());
    assert_eq!(folder.path("real.rle").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
