//! The update order `alpha` on bit planes: every cell's next state is computed, and a random mask restores the cells
//! that are not updated.

use ashlab_base::RandomBits;
use ashlab_grid::RowLayout;

use super::Site;

/// `source` has the rows of `target` and their halo. Returns whether the mask could have changed the result.
pub(super) fn apply(layout: &RowLayout, source: &[u64], target: &mut [u64], site: Site, mask: RandomBits) -> bool {
    // The commonest case is compiled with its number of planes as a constant.
    match layout.planes {
        1 => apply_planes(layout, 1, source, target, site, mask),
        planes => apply_planes(layout, planes, source, target, site, mask),
    }
}

#[inline(always)]
fn apply_planes(
    layout: &RowLayout,
    planes: usize,
    source: &[u64],
    target: &mut [u64],
    site: Site,
    mut mask: RandomBits,
) -> bool {
    let (row_words, words, mut drew) = (layout.row_words(), layout.words(), false);
    let rows = source[layout.reach * row_words..].chunks_exact(row_words).zip(target.chunks_exact_mut(row_words));
    for (y, (old, new)) in (site.y..).zip(rows) {
        for word in 0..words {
            let places = (0..planes).map(|plane| plane * layout.stride + layout.halo_words() + word);
            let in_grid = if word + 1 == words { !0 >> (64 * words - layout.width) } else { !0 };
            if places.clone().fold(0, |changed, at| changed | (old[at] ^ new[at])) & in_grid != 0 {
                let chosen = mask.word(site.x + 64 * word as i64, y);
                places.for_each(|at| new[at] = old[at] ^ ((old[at] ^ new[at]) & chosen));
                drew = true;
            }
        }
    }
    drew
}
