//! Builds sorted adjacency lists from edges in any order.
//!
//! Putting each link straight into its list would miss the cache every time. So links are first distributed to blocks
//! of consecutive nodes, and each block is then sorted while it is in the cache.

/// A block has at least 2^12 nodes, and there are at most 2^12 blocks.
const BLOCK_BITS: u32 = 12;

/// The longest list that is sorted by counting, for each entry, the smaller ones.
const MAX_RANK_SORT: usize = 64;

/// Returns where each node's list starts, the concatenated lists without duplicates, and the number of self-loops.
pub(crate) fn lists(nodes: usize, edges: &[[u32; 2]], directed: bool) -> (Vec<u32>, Vec<u32>, usize) {
    let bits = BLOCK_BITS.max(nodes.next_power_of_two().ilog2().saturating_sub(BLOCK_BITS));
    let mut ends = vec![0; nodes.div_ceil(1 << bits)];
    for_each_link(edges, directed, |_, to| ends[to >> bits] += 1);
    let links = to_starts(&mut ends);
    let (mut sources, mut places) = (vec![0; links], vec![0u16; links]);
    for_each_link(edges, directed, |from, to| {
        let link = &mut ends[to >> bits];
        (sources[*link], places[*link]) = (from, (to & ((1 << bits) - 1)) as u16);
        *link += 1;
    });

    let (mut starts, mut grouped, mut first, mut kept, mut loops) = (vec![0], Vec::new(), 0, 0, 0);
    for (block, &end) in ends.iter().enumerate() {
        let links = std::mem::replace(&mut first, end)..end;
        let mut list_ends = vec![0; (nodes - (block << bits)).min(1 << bits)];
        places[links.clone()].iter().for_each(|&place| list_ends[usize::from(place)] += 1);
        grouped.resize(to_starts(&mut list_ends), 0);
        for (&from, &place) in sources[links.clone()].iter().zip(&places[links]) {
            grouped[list_ends[usize::from(place)]] = from;
            list_ends[usize::from(place)] += 1;
        }
        let mut list_start = 0;
        for (node, list_end) in ((block << bits) as u32..).zip(list_ends) {
            let list = &mut grouped[std::mem::replace(&mut list_start, list_end)..list_end];
            loops += usize::from(list.contains(&node));
            kept += sort_distinct(list, &mut sources[kept..]);
            starts.push(kept as u32);
        }
    }
    sources.truncate(kept);
    (starts, sources, loops)
}

#[inline]
fn for_each_link(edges: &[[u32; 2]], directed: bool, mut visit: impl FnMut(u32, usize)) {
    for &[from, to] in edges {
        visit(from, to as usize);
        if !directed {
            visit(to, from as usize);
        }
    }
}

/// Replaces each count by the sum of those before it, and gives the sum of all.
fn to_starts(counts: &mut [usize]) -> usize {
    counts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum))
}

/// Writes the different entries of `list` to `sorted` in order, and gives their number.
fn sort_distinct(list: &mut [u32], sorted: &mut [u32]) -> usize {
    if list.len() > MAX_RANK_SORT {
        list.sort_unstable();
        return list.chunk_by(u32::eq).zip(sorted).map(|(equal, slot)| *slot = equal[0]).count();
    }
    // This has no branch to mispredict. Equal entries get one rank, and nodes are numbered below 2^31.
    let (mut padded, mut ranked, mut ranks) = ([i32::MAX; MAX_RANK_SORT], [0; MAX_RANK_SORT], 0u64);
    padded[..list.len()].copy_from_slice(bytemuck::cast_slice(list));
    let others = &padded.as_chunks::<8>().0[..list.len().div_ceil(8)];
    for &entry in &*list {
        let below = others.iter().fold([0; 8], |below: [u32; 8], eight| {
            std::array::from_fn(|lane| below[lane] + u32::from(eight[lane] < entry as i32))
        });
        let rank = below.iter().sum::<u32>() as usize % MAX_RANK_SORT;
        (ranked[rank], ranks) = (entry, ranks | 1 << rank);
    }
    let count = ranks.count_ones() as usize;
    for slot in &mut sorted[..count] {
        (*slot, ranks) = (ranked[ranks.trailing_zeros() as usize % MAX_RANK_SORT], ranks & (ranks - 1));
    }
    count
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn lists_match_a_set_for_each_node() {
        for (nodes, count, directed) in
            [(1, 3, false), (50, 1500, false), (70, 9000, true), (9000, 60_000, false), (8192, 900, true)]
        {
            let draw =
                |number: u64| ((number * number).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33) as u32 % nodes as u32;
            let edges: Vec<_> = (0..count).map(|edge| [draw(2 * edge), draw(2 * edge + 1)]).collect();
            let mut sets = vec![BTreeSet::new(); nodes];
            for_each_link(&edges, directed, |from, to| _ = sets[to].insert(from));
            let (starts, sources, loops) = lists(nodes, &edges, directed);
            let list = |node: usize| &sources[starts[node] as usize..starts[node + 1] as usize];
            assert!((0..nodes).all(|node| sets[node].iter().eq(list(node))));
            assert_eq!(loops, (0..nodes).filter(|&node| sets[node].contains(&(node as u32))).count());
        }
    }
}
