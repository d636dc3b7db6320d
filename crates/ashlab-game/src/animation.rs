//! Writes a game as an animated GIF, or as a page that plays it.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Control, Error, Files, Result};
use ashlab_format::render::{Page, PictureOptions, Recording, SizeLimits, write_gif};

use crate::{Game, Mode, Position, Side};

const CELL_PIXELS: u32 = 20;

/// Hundredths of a second for each frame.
const FRAME_DELAY: u16 = 30;
const WATCHING_FRAME_DELAY: u16 = 10;

/// Every mode is drawn in white and black.
const RULE_OF_PICTURES: &str = "p2life";

const FINAL_FRAMES: usize = 8;

/// A longer game is sampled at regular intervals.
const MAX_FRAMES: usize = 2000;
const MAX_PAGE_FRAMES: usize = 20_000;

impl Game {
    /// Writes a GIF with a frame for each move and each generation. If `control` is cancelled, nothing is written.
    pub fn save_gif(&self, path: impl AsRef<Path>, control: &Control) -> Result<()> {
        self.save_animation(path.as_ref(), &PictureOptions::default(), control)
    }

    /// Writes a page if the name ends in `.html`, and otherwise a GIF. Only the theme and the frame rate apply.
    #[doc(hidden)]
    pub fn save_animation(&self, path: &Path, options: &PictureOptions, control: &Control) -> Result<()> {
        options.check()?;
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
            return self.to_page(options)?.save(path);
        }
        Files::default().write(path, |out| self.encode_gif(options, out, control))
    }

    /// Like [`save_gif`](Self::save_gif), but writes to a stream. It fails if `control` is cancelled.
    #[doc(hidden)]
    pub fn write_gif(&self, out: &mut dyn Write, control: &Control) -> Result<()> {
        let written = self.encode_gif(&PictureOptions::default(), out, control);
        written.map_err(|error| Error::io("write", Path::new("the animation"), &error))
    }

    #[doc(hidden)]
    pub fn to_page(&self, options: &PictureOptions) -> Result<Page> {
        let (boards, [white, black]) = (self.boards(), &self.names);
        let mut frames = Vec::new();
        for (board, caption) in boards.iter().step_by(boards.len().div_ceil(MAX_PAGE_FRAMES)).chain(boards.last()) {
            frames.push((board.pattern_in(RULE_OF_PICTURES)?, caption.clone()));
        }
        let forfeit = self.forfeit().map_or(String::new(), |why| format!(", as {why}"));
        let outcome = self.outcome().map_or("unfinished".into(), |outcome| format!("{outcome}{forfeit}"));
        frames.last_mut().into_iter().for_each(|(_, caption)| *caption = format!("The end: {outcome}"));
        let mut picture = options.clone();
        picture.frame_rate = options.frame_rate.or(Some((100 / self.default_delay()).into()));
        let names = Side::BOTH.map(|side| format!("{side} ({})", self.names[side as usize])).into();
        let title = format!("A game of {} between {white} and {black}", self.position().terms.mode);
        Ok(Recording { frames, names, picture }.page(&title))
    }

    fn default_delay(&self) -> u16 {
        if self.position().terms.mode == Mode::Watch { WATCHING_FRAME_DELAY } else { FRAME_DELAY }
    }

    fn encode_gif(&self, options: &PictureOptions, out: &mut dyn Write, control: &Control) -> io::Result<()> {
        let pattern = |board: &Position| board.pattern_in(RULE_OF_PICTURES).map_err(io::Error::other);
        let mut options = options.clone();
        options.cell_size = Some(CELL_PIXELS);
        let region = options.region(&pattern(&self.positions[0])?.cell_picture());
        let framing = options.framing(region.as_ref(), None, SizeLimits::ANIMATION);
        let boards = self.boards();
        let shown = boards.iter().map(|(board, _)| board).step_by(boards.len().div_ceil(MAX_FRAMES));
        let frames = shown
            .chain([self.position(); FINAL_FRAMES])
            .take_while(|_| !control.is_cancelled())
            .map(|board| Ok(options.themed(pattern(board)?.cell_picture()).draw(&framing.view)))
            .collect::<io::Result<Vec<_>>>()?;
        let delay = options.frame_delay(self.default_delay());
        let out = &mut Interruptible(out, control);
        out.check()?;
        write_gif(&frames.iter().collect::<Vec<_>>(), &framing, delay, out)
    }

    /// The start, and the board after each move and each generation, with a caption.
    fn boards(&self) -> Vec<(Position, String)> {
        let terms = self.positions[0].terms;
        let mut boards = vec![(self.positions[0], "The start".into())];
        for (number, (position, played)) in (1..).zip(self.positions.iter().zip(&self.moves)) {
            let played = played.unwrap_or_default();
            let (mut board, mover) = (position.changed(&played), position.mover());
            boards.extend(
                (board != *position).then(|| (board, format!("Move {number}, {mover}: {}", played.text(terms.mode)))),
            );
            let generations = if position.is_placing() { 0 } else { terms.generations };
            for generation in (position.generation()..).take(generations) {
                board.evolve(&terms.game_boards(), generation, self.coin(number));
                boards.push((board, format!("Generation {}", generation + 1)));
            }
        }
        boards
    }
}

struct Interruptible<'a>(&'a mut dyn Write, &'a Control);

impl Interruptible<'_> {
    fn check(&self) -> io::Result<()> {
        if self.1.is_cancelled() { Err(io::Error::other("it was cancelled")) } else { Ok(()) }
    }
}

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check().and_then(|()| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.check().and_then(|()| self.0.flush())
    }
}
