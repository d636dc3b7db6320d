//! Images as patterns.

use png::{BitDepth, ColorType};

use crate::Folder;

/// A 3×3 image of a glider.
fn glider(colour: ColorType, depth: BitDepth, dead: &[u8], alive: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 3);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[0, 0, 0, 255, 255, 255][..]);
    }
    let pixels: Vec<u8> =
        b".o...oooo".iter().flat_map(|&cell| if cell == b'o' { alive } else { dead }).copied().collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

#[test]
fn dark_or_coloured_pixels_are_alive() {
    let folder = Folder::new();
    for (image, options) in [
        (glider(ColorType::Grayscale, BitDepth::Eight, &[240], &[20]), ""),
        (glider(ColorType::Grayscale, BitDepth::Sixteen, &[255, 0], &[0, 255]), ""),
        (glider(ColorType::Rgb, BitDepth::Eight, &[255; 3], &[255, 255, 0]), ""),
        (glider(ColorType::Rgba, BitDepth::Eight, &[0; 4], &[0, 0, 0, 255]), ""),
        (glider(ColorType::Indexed, BitDepth::Eight, &[1], &[0]), ""),
        (glider(ColorType::Indexed, BitDepth::Eight, &[0], &[1]), "--invert"),
    ] {
        folder.write("in.dat", image);
        assert_eq!(folder.rle(&format!("in.dat -g 0 {options}")), folder.rle("glider -g 0"));
    }
}

#[test]
fn saved_pictures_read_back_as_the_same_pattern() {
    let folder = Folder::new();
    for start in [
        "acorn -g 99",
        "--soup --grid klein:40x30 --rule p2life -g 3 --cell-size 4",
        "--soup 30x30 --rule 2/23/256 -g 300 --cell-size 1",
        "--soup 20x20 --rule B026/S1 -g 5",
    ] {
        folder.run(&format!("{start} --seed 1 -o out.png -o out.rle"));
        assert_eq!(folder.rle("out.png -g 0"), folder.rle("out.rle -g 0"), "{start}");
    }
    folder.run("gosper-gun -g 1e6 -o far.png");
    assert!(folder.error("far.png").contains("several cells in a pixel"));
}

#[test]
fn a_picture_of_version_1_still_reads() {
    let folder = Folder::new();
    folder.write("old.png", include_bytes!("../fixtures/picture-v1.png"));
    assert_eq!(folder.rle("old.png -g 0"), folder.rle("r-pentomino --rule LifeHistory:T20,16 -g 9"));
}

#[test]
fn ambiguous_and_damaged_images_are_rejected() {
    let (folder, black) = (Folder::new(), glider(ColorType::Grayscale, BitDepth::Eight, &[0], &[0]));
    assert!(String::from_utf8(folder.ashlab("run -", &black).stderr).unwrap().contains("--invert"));
    folder.write("cut.png", &black[..black.len() - 20]);
    assert!(folder.error("cut.png").contains("cut short"));
}
