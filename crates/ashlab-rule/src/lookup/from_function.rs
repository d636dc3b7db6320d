//! Builds the tree of a rule that is written as a function.
//!
//! With many states there are too many blocks to try. So the function sees each neighbour only through a *view*, which
//! holds what the cell can tell of it, and is called once for each combination of distinct views.

use rustc_hash::FxHashMap;

use super::{Lookup, Tree};

impl Lookup {
    /// `view` takes a cell's state, the number of a neighbour among `places`, and that neighbour's state.
    pub(crate) fn from_function<V: Copy + Eq, const N: usize>(
        states: usize,
        places: [usize; N],
        view: impl Fn(u8, usize, u8) -> V,
        next: impl Fn(u8, [V; N]) -> u8,
    ) -> Self {
        let tree = Tree { states, places: [4].into_iter().chain(places).collect(), entries: Vec::new() };
        let mut builder = Builder { tree, nodes: FxHashMap::default() };
        let all_states = || (0..states).map(|state| state as u8);
        let branch = |own: u8| {
            let views = std::array::from_fn(|number| all_states().map(|state| view(own, number, state)).collect());
            builder.node(&views, 0, [view(own, 0, 0); N], &|seen| next(own, seen))
        };
        let root: Vec<_> = all_states().map(branch).collect();
        builder.tree.entries.extend(root);
        Self::Tree(builder.tree)
    }
}

struct Builder {
    tree: Tree,
    nodes: FxHashMap<(usize, Vec<u32>), u32>,
}

impl Builder {
    /// The node that tests neighbour `number`, after those before it were `seen`.
    fn node<V: Copy + Eq, const N: usize>(
        &mut self,
        views: &[Vec<V>; N],
        number: usize,
        mut seen: [V; N],
        next: &impl Fn([V; N]) -> u8,
    ) -> u32 {
        let Some(own_views) = views.get(number) else { return next(seen).into() };
        let mut entries = Vec::with_capacity(own_views.len());
        for (state, &view) in own_views.iter().enumerate() {
            seen[number] = view;
            entries.push(match own_views[..state].iter().position(|&earlier| earlier == view) {
                Some(earlier) => entries[earlier],
                None => self.node(views, number + 1, seen, next),
            });
        }
        *self.nodes.entry((number, entries)).or_insert_with_key(|(_, entries)| {
            self.tree.entries.extend(entries);
            self.tree.root()
        })
    }
}
