//! Combines two sets of cells, and crops one, a word at a time.

use crate::{Cells, CellsBuilder, MAX_PLANES, Rect, live_cells};

/// How a pattern's cells are combined with those of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// The other's live cells replace its own.
    Over,
    /// It stays only where the other's is alive.
    Within,
    /// It stays only where the other's is not.
    Without,
}

#[doc(hidden)]
impl Blend {
    /// One plane of the result. `live` has the other's live cells.
    #[inline]
    pub fn bits(self, own: u64, other: u64, live: u64) -> u64 {
        match self {
            Self::Over => own & !live | other,
            Self::Within => own & live,
            Self::Without => own & !live,
        }
    }
}

type Word = [u64; MAX_PLANES];

impl Cells {
    /// Calls `visit((y, x), planes)` for words whose x is a multiple of 64, in reading order.
    #[inline]
    fn for_each_aligned_word(&self, mut visit: impl FnMut((i64, i64), &Word)) {
        let mut open: Option<((i64, i64), Word)> = None;
        self.for_each_word(|x, y, word| {
            let shift = (x & 63) as u32;
            for (half, place) in [(y, x & !63), (y, (x & !63) + 64)].into_iter().enumerate() {
                if half == 1 && shift == 0 {
                    break;
                }
                if let Some((at, bits)) = open.take_if(|(at, _)| *at != place) {
                    visit(at, &bits);
                }
                for (bits, own) in open.get_or_insert((place, Word::default())).1.iter_mut().zip(word) {
                    *bits |= if half == 0 { own << shift } else { own >> (64 - shift) };
                }
            }
        });
        open.into_iter().for_each(|(at, bits)| visit(at, &bits));
    }

    pub(crate) fn blended(&self, other: &Self, blend: Blend, planes: usize) -> Self {
        let (mut places, mut words) = (Vec::new(), Vec::new());
        other.for_each_aligned_word(|place, word| {
            places.push(place);
            words.extend(&word[..planes]);
        });
        let mut theirs = places.into_iter().zip(words.chunks(planes)).peekable();
        let (mut cells, nothing) = (CellsBuilder::new(planes), &[0; MAX_PLANES][..planes]);
        let mut put = |(y, x): (i64, i64), own: &[u64], other: &[u64]| {
            let (mut word, live) = (Word::default(), live_cells(other));
            (0..planes).for_each(|plane| word[plane] = blend.bits(own[plane], other[plane], live));
            cells.put(x, y, &word[..planes]);
        };
        self.for_each_aligned_word(|place, own| {
            while let Some((at, other)) = theirs.next_if(|(at, _)| *at < place) {
                put(at, nothing, other);
            }
            put(place, own, theirs.next_if(|(at, _)| *at == place).map_or(nothing, |(_, other)| other));
        });
        theirs.for_each(|(at, other)| put(at, nothing, other));
        cells.finish()
    }

    /// The cells inside `rect`, or else those outside it.
    pub fn cut(&self, rect: Rect, inside: bool, planes: usize) -> Self {
        let mut cells = CellsBuilder::new(planes);
        self.for_each_word(|x, y, own| {
            let from = |edge: i64| (!0u64).unbounded_shl((edge - x).clamp(0, 64) as u32);
            let within = if (rect.top..rect.bottom).contains(&y) { from(rect.left) & !from(rect.right) } else { 0 };
            let mut word = Word::default();
            word.iter_mut().zip(own).for_each(|(bits, own)| *bits = own & if inside { within } else { !within });
            cells.put(x, y, &word[..planes]);
        });
        cells.finish()
    }
}
