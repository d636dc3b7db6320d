//! Things, numbered from 0, in groups that can be joined.

#[derive(Clone)]
pub(crate) struct Partition(Vec<u32>);

impl Partition {
    pub(crate) fn new(things: usize) -> Self {
        Self((0..things as u32).collect())
    }

    /// The least member of a thing's group.
    #[inline]
    pub(crate) fn leader(&mut self, mut thing: usize) -> usize {
        while self.0[thing] as usize != thing {
            self.0[thing] = self.0[self.0[thing] as usize];
            thing = self.0[thing] as usize;
        }
        thing
    }

    #[inline]
    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    pub(crate) fn groups(&self) -> usize {
        self.0.iter().enumerate().filter(|&(thing, &above)| above as usize == thing).count()
    }

    /// Each thing's group, numbered in order of first appearance, and how many groups there are.
    pub(crate) fn labels(self) -> (Vec<usize>, usize) {
        let (mut labels, mut count) = (Vec::with_capacity(self.0.len()), 0);
        for (thing, above) in self.0.into_iter().enumerate() {
            labels.push(labels.get(above as usize).copied().unwrap_or(count));
            count += usize::from(above as usize == thing);
        }
        (labels, count)
    }
}
