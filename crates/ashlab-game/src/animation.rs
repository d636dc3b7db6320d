//! Writes a game as an animated GIF.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Control, Error, Files, Result};
use ashlab_format::render::{PictureOptions, SizeLimits, write_gif};

use crate::{Game, Mode, Position};

const CELL_PIXELS: u32 = 20;

/// Hundredths of a second for each frame.
const FRAME_DELAY: u16 = 30;
const WATCHING_FRAME_DELAY: u16 = 10;

const FINAL_FRAMES: usize = 8;

/// A longer game is sampled at regular intervals.
const MAX_FRAMES: usize = 2000;

impl Game {
    /// Writes a GIF with a frame for each move and each generation. If `control` is cancelled, nothing is written.
    pub fn save_gif(&self, path: impl AsRef<Path>, control: &Control) -> Result<()> {
        Files::default().write(path.as_ref(), |out| self.encode_gif(out, control))
    }

    /// Like [`save_gif`](Self::save_gif), but writes to a stream. It fails if `control` is cancelled.
    #[doc(hidden)]
    pub fn write_gif(&self, out: &mut dyn Write, control: &Control) -> Result<()> {
        self.encode_gif(out, control).map_err(|error| Error::io("write", Path::new("the animation"), &error))
    }

    fn encode_gif(&self, out: &mut dyn Write, control: &Control) -> io::Result<()> {
        // Every mode is drawn as p2life is, in white and black.
        let pattern = |board: &Position| board.pattern_in("p2life").map_err(io::Error::other);
        let mut options = PictureOptions::default();
        options.cell_size = Some(CELL_PIXELS);
        let region = options.region(&pattern(&self.positions[0])?.cell_picture());
        let framing = options.framing(region.as_ref(), SizeLimits::ANIMATION);
        let boards = self.boards();
        let shown = boards.iter().step_by(boards.len().div_ceil(MAX_FRAMES)).chain([self.position(); FINAL_FRAMES]);
        let frames = shown
            .take_while(|_| !control.is_cancelled())
            .map(|board| Ok(pattern(board)?.cell_picture().draw(&framing.view)))
            .collect::<io::Result<Vec<_>>>()?;
        let delay = if self.position().terms.mode == Mode::Watch { WATCHING_FRAME_DELAY } else { FRAME_DELAY };
        let out = &mut Interruptible(out, control);
        out.check()?;
        write_gif(&frames.iter().collect::<Vec<_>>(), &framing, delay, out)
    }

    /// The start, and the board after each move and each generation.
    fn boards(&self) -> Vec<Position> {
        let terms = self.positions[0].terms;
        let mut boards = vec![self.positions[0]];
        for (position, played) in self.positions.iter().zip(&self.moves) {
            let mut board = position.changed(&played.unwrap_or_default());
            boards.extend((board != *position).then_some(board));
            let generations = if position.is_placing() { 0 } else { terms.generations };
            for generation in (position.generation()..).take(generations) {
                board.evolve(&terms.game_boards(), generation, self.coin());
                boards.push(board);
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
