//! Named strategies, each of which pursues one plain aim. They choose among the same moves as `medium`.

use ashlab_engine::kernel::game_boards::{Change, LANES};
use ashlab_engine::kernel::game_shapes::SAFE_SHAPE;

use crate::evaluation::HORIZON;
use crate::network::Boards;
use crate::{Cell, Move, Position};

/// The weight of a strategy's own population, where its aim leaves moves equal.
const TIE_BREAK: f32 = 0.001;

/// `retaliate` answers a move that costs it this many tokens, on average over the next generations.
const PROVOCATION: u32 = 2;

/// What a strategy maximises, over the next generations.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aim {
    /// The opponent's losses.
    Attack,
    /// Its own tokens that stand still, out of the opponent's reach.
    Defend,
    /// Its own population.
    Build,
    /// The smaller of the two populations.
    Cooperate,
}

impl Aim {
    pub(crate) fn values(self, Boards { counts, colour, .. }: Boards<'_>) -> [f32; LANES] {
        std::array::from_fn(|lane| {
            let mean = |term: fn(u32, u32) -> u32| {
                let terms = counts[..HORIZON].iter().map(|pair| term(pair[colour][lane], pair[1 - colour][lane]));
                terms.sum::<u32>() as f32 / HORIZON as f32
            };
            let own = mean(|own, _| own);
            let tokens = match self {
                Self::Attack => -mean(|_, other| other),
                Self::Defend => counts[HORIZON + SAFE_SHAPE][colour][lane] as f32,
                Self::Build => own,
                Self::Cooperate => mean(u32::min),
            };
            tokens + TIE_BREAK * own
        })
    }
}

/// The opponent's last move, and the position in which it was made.
pub(crate) type LastMove<'a> = (&'a Position, Move);

/// Whether the last move cost the side that is now to move tokens, compared with a pass.
pub(crate) fn is_provoked((before, played): LastMove<'_>) -> bool {
    let victim = before.mover().other() as usize;
    let tokens = |played: Move| -> u32 {
        before.unattended(&played).take(HORIZON).map(|board| board.populations()[victim]).sum()
    };
    tokens(Move::default()) >= tokens(played) + PROVOCATION * HORIZON as u32
}

/// As much of the last move as is legal when it is rotated by 180°.
pub(crate) fn mirrored(position: &Position, last: Move) -> Move {
    let [width, height] = position.terms.size;
    let rotated = last.cells().map(|([x, y], places)| Change::new([width - 1 - x, height - 1 - y], places));
    let is_possible = |change: &Change| (position.cell(change.cell()) == Cell::Empty) == change.places();
    let partial = rotated
        .filter(is_possible)
        .fold(Move::default(), |partial, change| position.toggled(&partial, change.cell()).unwrap_or(partial));
    Some(partial).filter(|whole| position.check(whole).is_ok()).unwrap_or_default()
}
