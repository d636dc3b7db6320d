//! A rule with few enough neighbourhoods, as one array with the next state for each.

use ashlab_rule::Lookup;

/// An index has 16 bits.
const ENTRIES: usize = 1 << 16;

pub(super) struct FlatTable {
    states: u16,
    /// The places in the block that give the digits of an index, from the highest.
    places: Vec<usize>,
    next: Box<[u8; ENTRIES]>,
}

impl FlatTable {
    pub(super) fn new(lookup: &Lookup) -> Option<Self> {
        let (states, places) = (lookup.states(), lookup.places().to_vec());
        let used = states.checked_pow(places.len() as u32).filter(|&used| used <= ENTRIES)?;
        let (mut next, mut block) = (bytemuck::zeroed_box::<[u8; ENTRIES]>(), [0; 9]);
        for entry in &mut next[..used] {
            *entry = lookup.next(block);
            for &place in places.iter().rev() {
                block[place] = ((usize::from(block[place]) + 1) % states) as u8;
                if block[place] != 0 {
                    break;
                }
            }
        }
        Some(Self { states: states as u16, places, next })
    }

    /// Fills `next` with the next states of the cells from `first` on, among `bytes` whose rows are `width` apart.
    /// `indices` is room for as many. A byte of padding that is no state gives an arbitrary result.
    #[inline(always)]
    pub(super) fn advance(&self, bytes: &[u8], first: usize, width: usize, indices: &mut [u16], next: &mut [u8]) {
        indices.fill(0);
        for place in &self.places {
            for (index, &state) in indices.iter_mut().zip(&bytes[first + place / 3 * width + place % 3 - width - 1..]) {
                *index = index.wrapping_mul(self.states).wrapping_add(state.into());
            }
        }
        let table = &*self.next;
        for (next, indices) in next.as_chunks_mut::<8>().0.iter_mut().zip(indices.as_chunks::<8>().0) {
            next.iter_mut().zip(indices).for_each(|(next, &index)| *next = table[usize::from(index)]);
        }
    }
}
