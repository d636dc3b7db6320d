//! Other colours for a picture than its rule's own.

use std::str::FromStr;
use std::sync::Arc;

use ashlab_base::{Error, Result, quoted};
use ashlab_rule::{Colour, Look};

use super::Picture;

const WHITE: Colour = [255; 3];
const INK: Colour = [20, 24, 32];

/// For a colour that is darker than a dark background, whose inverse would not show on white.
const GREY: Colour = [200, 203, 208];

/// White and black tokens both show on it.
const WOOD: Colour = [226, 192, 140];

/// The colours of a picture: `dark`, `light`, or a list such as `#ffffff,#000080`.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_format::render::*}; }
/// use ashlab_core::Theme;
///
/// assert_eq!("#fff,#000080".parse::<Theme>()?, Theme::Colours(vec![[255; 3], [0, 0, 128]]));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theme {
    /// Light cells on a dark background.
    Dark,
    /// Dark cells on white, for print.
    Light,
    /// Red, green and blue for the background, and then for each state. States beyond the list keep their colours.
    Colours(Vec<[u8; 3]>),
}

impl FromStr for Theme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = || {
            let themes = "dark, light, or the colours of the background and each state, as in ffffff,000080";
            Error::input(format!("{} is no theme: choose {themes}", quoted(text)))
        };
        match &*text.trim().to_ascii_lowercase() {
            "dark" => Ok(Self::Dark),
            "light" => Ok(Self::Light),
            list => list.split(',').map(parse_colour).collect::<Option<_>>().map(Self::Colours).ok_or_else(unknown),
        }
    }
}

fn parse_colour(text: &str) -> Option<Colour> {
    let digits = text.trim().trim_start_matches('#').chars().map(|digit| Some(digit.to_digit(16)? as u8));
    match digits.collect::<Option<Vec<_>>>()?[..] {
        [red, green, blue] => Some([red, green, blue].map(|digit| 17 * digit)),
        [r, red, g, green, b, blue] => Some([16 * r + red, 16 * g + green, 16 * b + blue]),
        _ => None,
    }
}

pub(super) fn is_light(colour: Colour) -> bool {
    colour.into_iter().map(u32::from).sum::<u32>() > 3 * 128
}

/// The same hue and saturation, with the opposite lightness.
fn inverted(colour: Colour) -> Colour {
    let (min, max) = (colour.into_iter().fold(255, u8::min), colour.into_iter().fold(0, u8::max));
    colour.map(|channel| (channel - min) + (255 - max))
}

impl Picture<'_> {
    #[must_use]
    pub fn in_theme(mut self, theme: &Theme) -> Self {
        let has_legend = !self.palette.legend.is_empty();
        let Look { colours, has_discs, .. } = Arc::make_mut(&mut self.palette.look);
        let wants_light = match theme {
            Theme::Colours(list) => list.first().is_some_and(|&background| is_light(background)),
            named => *named == Theme::Light,
        };
        let background = colours[0];
        if *has_discs {
            // White and black are the players' names, so they cannot be inverted.
            colours[0] = if wants_light { WOOD } else { background };
        } else if wants_light && colours.len() == 2 {
            *colours = vec![WHITE, INK];
        } else if wants_light != is_light(background) {
            let empty = if wants_light { WHITE } else { inverted(background) };
            let sum = |colour: Colour| colour.into_iter().map(u32::from).sum::<u32>();
            for colour in colours.iter_mut() {
                *colour = match *colour {
                    own if own == background => empty,
                    own if wants_light && sum(own) < sum(background) => GREY,
                    own => inverted(own),
                };
            }
        }
        if let Theme::Colours(list) = theme {
            // The last colour of a picture with a legend is that of its text.
            let states = colours.len() - usize::from(has_legend);
            colours[..states].iter_mut().zip(list).for_each(|(colour, given)| *colour = *given);
        }
        self
    }
}
