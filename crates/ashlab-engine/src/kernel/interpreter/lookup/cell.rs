//! The next state of one cell, among cells that are a byte each.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ashlab_rule::Lookup;

const SLOT_BITS: u32 = 16;

pub(super) enum CellRule {
    /// A tree whose inner entries are where the next node starts.
    Tree { entries: Vec<u32>, root: usize, places: Vec<usize> },
    /// A table of transitions.
    Table(Memo),
}

/// Evaluates `$body` with `$next` bound to a function of the bytes and the index of a cell among them. Rows are
/// `$width` apart, and two more bytes may be read after the cell's last neighbour.
macro_rules! with_next {
    ($rule:expr, $width:expr, $next:ident => $body:expr) => {
        match $rule {
            CellRule::Tree { entries, root, places } => {
                let offsets: [usize; 9] =
                    std::array::from_fn(|level| places.get(level).map_or(0, |place| place / 3 * $width + place % 3));
                macro_rules! walk {
                    ($levels:expr) => {{
                        let $next = |bytes: &[u8], cell: usize| {
                            let state = |offset: &usize| usize::from(bytes[cell - $width - 1 + offset]);
                            offsets[..$levels].iter().fold(*root, |node, offset| entries[node + state(offset)] as usize)
                                as u8
                        };
                        $body
                    }};
                }
                // A fixed number of levels is unrolled.
                match places.len() {
                    5 => walk!(5),
                    levels => walk!(levels),
                }
            }
            CellRule::Table(memo) => {
                let $next = |bytes: &[u8], cell: usize| memo.next(bytes, cell, $width);
                $body
            }
        }
    };
}
pub(super) use with_next;

impl CellRule {
    pub(super) fn new(lookup: &Arc<Lookup>) -> Self {
        let Lookup::Tree(tree) = &**lookup else { return Self::Table(Memo::new(Arc::clone(lookup))) };
        let (mut entries, mut nodes) = (tree.entries.clone(), vec![tree.root()]);
        for _ in 1..tree.places.len() {
            for &node in &nodes {
                let children = &mut entries[node as usize * tree.states..][..tree.states];
                children.iter_mut().for_each(|entry| *entry *= tree.states as u32);
            }
            nodes = nodes.iter().flat_map(|&node| tree.node(node)).copied().collect();
            nodes.sort_unstable();
            nodes.dedup();
        }
        Self::Tree { entries, root: tree.root() as usize * tree.states, places: tree.places.clone() }
    }
}

/// A table's recent answers, which threads share without locks, because a slot is one word.
pub(super) struct Memo {
    lookup: Arc<Lookup>,
    /// The bytes of a key that hold neighbours which the rule looks at.
    seen: u64,
    /// A block's hash, less the bits that chose the slot; its centre; and the answer. It is 0 until it is used.
    slots: Box<[AtomicU64]>,
}

impl Memo {
    fn new(lookup: Arc<Lookup>) -> Self {
        let seen =
            u64::from_le_bytes([0, 1, 2, 3, 5, 6, 7, 8].map(|place| 255 * u8::from(lookup.places().contains(&place))));
        Self { seen, slots: bytemuck::zeroed_slice_box(1 << SLOT_BITS), lookup }
    }

    #[inline(always)]
    pub(super) fn next(&self, bytes: &[u8], cell: usize, width: usize) -> u8 {
        let row = |first: usize| u64::from(u32::from_le_bytes(*bytes[first..].first_chunk().expect("room at the end")));
        let (above, middle, below) = (row(cell - width - 1), row(cell - 1), row(cell + width - 1));
        let around = (above & 0xFF_FFFF | (middle & 0xFF) << 24 | (middle & 0xFF_0000) << 16 | below << 40) & self.seen;
        let centre = middle >> 8 & 0xFF;
        // For each centre this is one-to-one, so the slot's number and content together identify the block exactly.
        let hash = (around ^ around >> 29).wrapping_add(centre << 21).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let (slot, tag) = (&self.slots[(hash >> (64 - SLOT_BITS)) as usize], hash << SLOT_BITS | centre << 8);
        match slot.load(Relaxed) {
            found if found ^ tag < 256 && found != 0 => found as u8,
            _ => self.compute(around, centre as u8, slot, tag),
        }
    }

    #[inline(never)]
    fn compute(&self, around: u64, centre: u8, slot: &AtomicU64, tag: u64) -> u8 {
        let [nw, n, ne, w, e, sw, s, se] = around.to_le_bytes();
        let next = self.lookup.next([nw, n, ne, w, centre, e, sw, s, se]);
        slot.store(tag | u64::from(next), Relaxed);
        next
    }
}
