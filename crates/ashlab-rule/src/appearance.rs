//! The names and colours of a rule's states.

use crate::Definition;

/// Red, green and blue.
pub type Colour = [u8; 3];

const BACKGROUND: Colour = [16, 21, 30];
const AMBER: Colour = [255, 214, 140];

/// From History's first live state to Super's last. Live states are bright, and the dead ones between them are dim.
const TRAILS: [(&str, Colour); 25] = [
    ("alive", [110, 231, 130]),
    ("history", [34, 56, 120]),
    ("marked alive", [245, 245, 245]),
    ("marked dead", [196, 52, 60]),
    ("start", [255, 225, 70]),
    ("boundary", [104, 110, 120]),
    ("temporary alive", [255, 130, 190]),
    ("temporary dead", [110, 40, 120]),
    ("alive A", [70, 190, 255]),
    ("history A", [20, 76, 110]),
    ("alive B", [80, 230, 210]),
    ("history B", [20, 100, 72]),
    ("no trail 1", [215, 200, 255]),
    ("label 1", [170, 80, 60]),
    ("no trail 2", [255, 140, 120]),
    ("label 2", [150, 84, 112]),
    ("no trail 3", [255, 170, 40]),
    ("label 3", [150, 134, 100]),
    ("no trail 4", [120, 245, 255]),
    ("label 4", [128, 134, 150]),
    ("no trail 5", [200, 255, 130]),
    ("label 5", [156, 116, 130]),
    ("no trail 6", [40, 255, 150]),
    ("label 6", [58, 66, 80]),
    ("no trail 7", [255, 60, 140]),
];

const COLOURS: [(&str, Colour); 4] =
    [("red", [255, 112, 96]), ("blue", [96, 176, 255]), ("green", [120, 224, 140]), ("yellow", [255, 224, 96])];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    /// Of states 1 and up.
    pub names: Vec<String>,
    /// Of every state.
    pub colours: Vec<Colour>,
    /// Whether state 1 is a disc, where other states are squares.
    pub has_discs: bool,
}

impl Look {
    pub fn of(definition: &Definition, states: usize) -> Self {
        match definition {
            // White and black both need a background between them, as on a Go board.
            Definition::TwoPlayer => Self {
                has_discs: true,
                ..Self::listed([84, 134, 150], &[("white", [255; 3]), ("black", [12, 14, 18])])
            },
            Definition::Trails { .. } => Self::listed(BACKGROUND, &TRAILS[..states - 1]),
            Definition::Colours => Self::listed(BACKGROUND, &COLOURS[..states - 1]),
            Definition::Lookup(_) | Definition::Model(_) => Self::plain(states),
            Definition::Births(_) | Definition::Weighted(_) | Definition::Blocks(_) | Definition::Alternating(_) => {
                let dying =
                    (2..states).map(|state| if states == 3 { "dying".into() } else { format!("dying {state}") });
                let dying_colours = gradient([232, 92, 66], [58, 50, 122], states - 2);
                let colours = [BACKGROUND, AMBER].into_iter().chain(dying_colours).collect();
                Self { names: ["alive".into()].into_iter().chain(dying).collect(), colours, has_discs: false }
            }
        }
    }

    pub fn listed(background: Colour, live: &[(&str, Colour)]) -> Self {
        let colours = [background].into_iter().chain(live.iter().map(|(_, colour)| *colour)).collect();
        Self { names: live.iter().map(|(name, _)| (*name).into()).collect(), colours, has_discs: false }
    }

    /// Default names and colours. Consecutive hues are a golden angle apart, so any few are easy to distinguish.
    pub(crate) fn plain(states: usize) -> Self {
        let colour = |state: usize| {
            let hue = 40 + 137 * (state - 1);
            [0, 240, 120].map(|peak| 90 + (165 * ((hue + peak) % 360).abs_diff(180).clamp(60, 120) / 60 - 165) as u8)
        };
        let name = |state: usize| if states == 2 { "alive".into() } else { format!("state {state}") };
        let colours = [BACKGROUND, AMBER].into_iter().chain((2..states).map(colour)).collect();
        Self { names: (1..states).map(name).collect(), colours, has_discs: false }
    }
}

/// `count` colours, in even steps from the first to the last.
pub fn gradient(first: Colour, last: Colour, count: usize) -> impl Iterator<Item = Colour> {
    let steps = count.max(2) - 1;
    (0..count).map(move |step| {
        std::array::from_fn(|i| ((usize::from(first[i]) * (steps - step) + usize::from(last[i]) * step) / steps) as u8)
    })
}
