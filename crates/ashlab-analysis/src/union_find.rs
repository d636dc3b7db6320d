//! Disjoint sets of numbered items (union-find).

#[derive(Clone)]
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub(crate) fn new(items: usize) -> Self {
        Self((0..items as u32).collect())
    }

    /// The least member of an item's group.
    #[inline]
    pub(crate) fn root(&mut self, mut item: usize) -> usize {
        while self.0[item] as usize != item {
            self.0[item] = self.0[self.0[item] as usize];
            item = self.0[item] as usize;
        }
        item
    }

    #[inline]
    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    pub(crate) fn groups(&self) -> usize {
        self.0.iter().enumerate().filter(|&(item, &parent)| parent as usize == item).count()
    }

    /// Each item's group, numbered in order of first appearance, and the number of groups.
    pub(crate) fn labels(self) -> (Vec<usize>, usize) {
        let (mut labels, mut count) = (Vec::with_capacity(self.0.len()), 0);
        for (item, parent) in self.0.into_iter().enumerate() {
            labels.push(labels.get(parent as usize).copied().unwrap_or(count));
            count += usize::from(parent as usize == item);
        }
        (labels, count)
    }
}
