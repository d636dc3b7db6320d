//! The symmetries of a rule table. The neighbours of a line are listed as a ring, clockwise from the north.

use ashlab_base::Result;
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symmetry {
    /// `turns` equal rotations, each also reflected about the first neighbour if `mirrored`.
    Ring { turns: usize, mirrored: bool },
    /// All orders.
    Permute,
}

impl Symmetry {
    /// Calls `visit` with each distinct form of `ring`, until it fails.
    pub(super) fn for_each_form(self, ring: &[u32], mut visit: impl FnMut(&[u32]) -> Result<()>) -> Result<()> {
        let Self::Ring { turns, mirrored } = self else {
            let mut order = ring.to_vec();
            order.sort_unstable();
            loop {
                visit(&order)?;
                if !advance(&mut order) {
                    return Ok(());
                }
            }
        };
        let length = ring.len();
        let mut forms: Vec<Vec<u32>> = Vec::new();
        for step in [1, length - 1].into_iter().take(1 + usize::from(mirrored)) {
            for first in (0..length).step_by(length / turns) {
                let form: Vec<u32> = (0..length).map(|place| ring[(first + step * place) % length]).collect();
                if !forms.contains(&form) {
                    visit(&form)?;
                    forms.push(form);
                }
            }
        }
        Ok(())
    }
}

/// Advances to the next permutation in lexicographic order, if there is one.
fn advance(order: &mut [u32]) -> bool {
    let Some(pivot) = order.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let successor = order.iter().rposition(|item| *item > order[pivot]).unwrap_or(pivot);
    order.swap(pivot, successor);
    order[pivot + 1..].reverse();
    true
}
