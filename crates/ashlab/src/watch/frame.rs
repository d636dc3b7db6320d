//! One frame of the animation, as characters and colours.

use std::io;

use anstyle::RgbColor;
use anstyle_lossy::rgb_to_xterm;
use ashlab_core::{Raster, Sample, Viewport};
use crossterm::style::{Attribute, Color, Print, ResetColor, SetAttribute, SetBackgroundColor, SetForegroundColor};
use crossterm::terminal::{Clear, ClearType};
use crossterm::{cursor, queue};

const KEYS: &str = "q quit  space pause  n step  + - speed  arrows pan  [ ] zoom  f fit";

/// Lines below the picture.
pub(super) const STATUS_LINES: u16 = 2;

/// Builds a frame, sending colours only where they change.
pub(super) struct Frame {
    bytes: Vec<u8>,
    colours: [Option<[u8; 3]>; 2],
    true_colour: bool,
    width: usize,
}

impl Frame {
    pub(super) fn new(width: u16) -> Self {
        let true_colour = std::env::var("COLORTERM").is_ok_and(|depth| depth == "truecolor" || depth == "24bit");
        Self { bytes: Vec::new(), colours: [None; 2], true_colour, width: width.into() }
    }

    /// Draws a sample as two characters if `large`, and otherwise as half of one. Live cells are always drawn in the
    /// foreground, so the picture is legible without colour.
    pub(super) fn picture(&mut self, raster: &Raster, view: &Viewport, large: bool) -> io::Result<()> {
        let background = raster.background();
        for line in 0..if large { view.rows } else { view.rows / 2 } {
            queue!(self.bytes, cursor::MoveTo(0, line))?;
            for column in 0..view.columns {
                if large {
                    match raster.sample(column, line) {
                        cell if cell.state == 0 => self.put("  ", cell, cell)?,
                        cell => self.put(if cell.round { "◖◗" } else { "██" }, cell, background)?,
                    }
                    continue;
                }
                let [upper, lower] = [0, 1].map(|half| raster.sample(column, 2 * line + half));
                match (upper.state > 0, lower.state > 0) {
                    (false, false) if upper == lower => self.put(" ", upper, lower)?,
                    (true, true) => self.put(if upper == lower { "█" } else { "▀" }, upper, lower)?,
                    (false, true) => self.put("▄", lower, upper)?,
                    _ => self.put("▀", upper, lower)?,
                }
            }
            self.put("", background, background)?;
            if usize::from(view.columns) << u8::from(large) < self.width {
                queue!(self.bytes, Clear(ClearType::UntilNewLine))?;
            }
        }
        Ok(())
    }

    fn put(&mut self, text: &str, foreground: Sample, background: Sample) -> io::Result<()> {
        if !text.trim().is_empty() && self.colours[0].replace(foreground.colour) != Some(foreground.colour) {
            queue!(self.bytes, SetForegroundColor(colour(foreground.colour, self.true_colour)))?;
        }
        if self.colours[1].replace(background.colour) != Some(background.colour) {
            queue!(self.bytes, SetBackgroundColor(colour(background.colour, self.true_colour)))?;
        }
        self.bytes.extend_from_slice(text.as_bytes());
        Ok(())
    }

    /// Adds the status and the keys from line `top` on, and returns the whole frame.
    pub(super) fn finish(mut self, top: u16, status: &str) -> io::Result<Vec<u8>> {
        queue!(self.bytes, ResetColor)?;
        for (line, (text, style)) in (top..).zip([(status, Attribute::Bold), (KEYS, Attribute::Dim)]) {
            let text: String = text.chars().take(self.width).collect();
            queue!(self.bytes, cursor::MoveTo(0, line), Clear(ClearType::CurrentLine))?;
            queue!(self.bytes, SetAttribute(style), Print(text), SetAttribute(Attribute::Reset))?;
        }
        Ok(self.bytes)
    }
}

fn colour([r, g, b]: [u8; 3], true_colour: bool) -> Color {
    if true_colour { Color::Rgb { r, g, b } } else { Color::AnsiValue(rgb_to_xterm(RgbColor(r, g, b)).0) }
}
