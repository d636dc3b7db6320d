//! A game as an animation.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Control, Files, Result};
use ashlab_format::render::{Medium, PictureOptions, write_gif};

use crate::history::Game;
use crate::terms::Mode;

const CELL_PIXELS: u32 = 20;

/// Hundredths of a second for each frame.
const FRAME_DELAY: u16 = 30;
const WATCHING_FRAME_DELAY: u16 = 10;

/// The frames for which the end is shown.
const LAST_LOOK: usize = 8;

/// A longer game has only one frame in several.
const MAX_FRAMES: usize = 2000;

impl Game {
    /// Writes a GIF with a frame for each move and each generation. If `control` is cancelled, nothing is written.
    pub fn save_gif(&self, path: impl AsRef<Path>, control: &Control) -> Result<()> {
        let (terms, mut boards) = (self.positions[0].terms, vec![self.positions[0]]);
        for (position, played) in self.positions.iter().zip(&self.moves) {
            let mut board = position.changed(&played.unwrap_or_default());
            boards.extend((board != *position).then_some(board));
            for generation in (position.generation()..).take(if position.is_placing() { 0 } else { terms.generations })
            {
                board.evolve(&terms.game_boards(), generation, self.coin());
                boards.push(board);
            }
        }
        // Every mode is drawn as p2life is, in white and black.
        let mut picture = PictureOptions::default();
        picture.cell_size = Some(CELL_PIXELS);
        let framing = picture.framing(picture.region(&boards[0].pattern()?.cell_picture()).as_ref(), Medium::ANIMATION);
        let shown = boards.iter().step_by(boards.len().div_ceil(MAX_FRAMES)).chain([self.position(); LAST_LOOK]);
        let frames = shown
            .take_while(|_| !control.is_cancelled())
            .map(|board| Ok(board.pattern_in("p2life")?.cell_picture().draw(&framing.view)))
            .collect::<Result<Vec<_>>>()?;
        let delay = if terms.mode == Mode::Watch { WATCHING_FRAME_DELAY } else { FRAME_DELAY };
        Files::default().write(path.as_ref(), |out| {
            let out = &mut Interruptible(out, control);
            out.flush().and_then(|()| write_gif(&frames.iter().collect::<Vec<_>>(), &framing, delay, out))
        })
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
