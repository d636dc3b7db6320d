//! Pictures to publish: GIFs that loop, themes, and the default view of a methuselah.

use std::fs;

use crate::Folder;

struct Gif {
    size: [usize; 2],
    palette: Vec<u8>,
    delay: u16,
    frames: Vec<Vec<u8>>,
}

fn gif(folder: &Folder, line: &str) -> Gif {
    folder.stdout(&format!("{line} -o out.gif"));
    let mut decoder = gif::Decoder::new(fs::File::open(folder.path("out.gif")).unwrap()).unwrap();
    let (size, palette) =
        ([decoder.width(), decoder.height()].map(usize::from), decoder.global_palette().unwrap().to_vec());
    let (mut frames, mut delay) = (Vec::new(), 0);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        delay = frame.delay;
        frames.push(frame.buffer.to_vec());
    }
    Gif { size, palette, delay, frames }
}

/// Whether `after` is the next generation of `before` in Life, away from the edges and seen from `shift` further on.
fn follows(size: [usize; 2], before: &[u8], after: &[u8], shift: [isize; 2]) -> bool {
    let is_live = |frame: &[u8], x: isize, y: isize| frame[y as usize * size[0] + x as usize] > 1;
    (2..size[1] as isize - 2).flat_map(|y| (2..size[0] as isize - 2).map(move |x| (x, y))).all(|(x, y)| {
        let (from_x, from_y) = (x + shift[0], y + shift[1]);
        let block = (0..9).filter(|cell| is_live(before, from_x + cell % 3 - 1, from_y + cell / 3 - 1)).count();
        is_live(after, x, y) == (block == 3 || (block == 4 && is_live(before, from_x, from_y)))
    })
}

#[test]
fn the_first_frame_of_a_loop_is_the_generation_after_its_last() {
    let folder = Folder::new();
    for (name, period) in [("pulsar", 3), ("glider", 4), ("copperhead", 10), ("gosper-gun", 30)] {
        let Gif { size, frames, .. } = gif(&folder, &format!("run {name} --cell-size 1"));
        assert_eq!(frames.len(), period, "{name}");
        // The view of a ship moves by at most a cell in a frame.
        let shifts =
            (0..9).map(|index| [index % 3 - 1, index / 3 - 1]).filter(|&shift| period % 3 != 0 || shift == [0, 0]);
        for (before, after) in frames.iter().zip(frames.iter().cycle().skip(1)) {
            assert!(before.iter().any(|&index| index > 1), "{name}");
            assert!(shifts.clone().any(|shift| follows(size, before, after, shift)), "{name}");
        }
        let looped = gif(&folder, &format!("identify {name}")).frames;
        assert!(looped.len() == period && looped == gif(&folder, &format!("convert {name}")).frames, "{name}");
    }
    assert_eq!(gif(&folder, "run glider -g 8").frames.len(), 9);
    assert_eq!(gif(&folder, "run glider --view 10,10,20,20").frames.len(), 101);
    assert!(folder.failure("convert acorn acorn.gif").contains("would record a run"));
}

#[test]
fn a_gif_takes_a_frame_rate_and_a_theme() {
    let folder = Folder::new();
    for command in ["run glider", "run acorn -g 5", "identify glider", "convert glider"] {
        let Gif { palette, delay, frames, .. } = gif(&folder, &format!("{command} --fps 25 --theme fff,#000080"));
        let live = usize::from(*frames[0].iter().max().unwrap());
        assert_eq!(
            (delay, &palette[..3], &palette[3 * live..][..3]),
            (4, &[255; 3][..], &[0, 0, 128][..]),
            "{command}"
        );
    }
    assert_eq!(
        gif(&folder, "run --rule sir -g 2 --theme light").palette.len(),
        gif(&folder, "run --rule sir -g 2").palette.len()
    );
    assert!(folder.error("glider -o a.gif --fps 51").contains("0.1 to 50"));
    assert!(folder.error("glider -o a.gif --theme pink").contains("dark, light"));
    assert!(folder.error("glider -o a.png --fps 5").contains("needs an output"));
}

#[test]
fn a_methuselahs_picture_shows_its_ash_and_still_holds_its_gliders() {
    let folder = Folder::new();
    let cells_across = |options: &str| {
        folder.run(&format!("{options} --cell-size 1 -o out.png"));
        png::Decoder::new(std::io::Cursor::new(fs::read(folder.path("out.png")).unwrap()))
            .read_info()
            .unwrap()
            .info()
            .width
    };
    // The R-pentomino's ash is 109 cells wide, and there is a margin of 2.
    for generations in ["1103", "1e12"] {
        assert_eq!(cells_across(&format!("r-pentomino -g {generations}")), 113);
        let cells = |options: &str| folder.rle(options);
        assert_eq!(cells("out.png -g 0"), cells(&format!("r-pentomino -g {generations}")));
    }
    assert!(cells_across("r-pentomino -g 1103 --view all") > 500);
    assert!((240..400).step_by(7).all(|generations| cells_across(&format!("gosper-gun -g {generations}")) > 70));
    assert!(cells_across("acorn -g 5206") < 300);
    assert!(gif(&folder, "run r-pentomino -g 1103 --cell-size 1").size[0] < 130);
}

#[test]
fn a_converted_picture_warns_by_the_view_that_it_has() {
    let folder = Folder::new();
    folder.stdout("run r-pentomino -g 1e6 -o far.rle");
    let warns = |options: &str| {
        let printed = folder.ashlab(&format!("convert far.rle far.png {options}"), b"").stderr;
        String::from_utf8_lossy(&printed).contains("cannot be read back")
    };
    assert!(warns("--view all") && !warns("--view 0,0,50,50"));
}
