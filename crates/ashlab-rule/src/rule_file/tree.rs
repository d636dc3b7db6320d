//! The `@TREE` section: settings, and then a line for each node, which is its depth and an entry for each state.

use ashlab_base::text::Line;
use ashlab_base::{Error, Result, bail, ensure};

use super::{Section, field_as, fields, number_of_states, setting};
use crate::{Lookup, Tree};

#[derive(Default)]
struct Reader {
    states: Option<usize>,
    places: Option<&'static [usize]>,
    stated_nodes: Option<usize>,
    depths: Vec<u32>,
    entries: Vec<u32>,
}

pub(super) fn read(section: Section<'_>) -> Result<Lookup> {
    let mut reader = Reader::default();
    section.read_lines(|line| reader.line(line))?;
    let (states, places, stated) = reader.settings().map_err(|error| error.at(section.text, section.head.span()))?;
    if reader.depths.len() != stated {
        return Err(section.problem(format!("the tree promises {stated} nodes, and has {}", reader.depths.len())));
    } else if reader.depths.last() != Some(&(places.len() as u32)) {
        return Err(section.problem(format!("the tree's last node is its root, and must have depth {}", places.len())));
    }
    Ok(Lookup::Tree(Tree { states, places: places.into(), entries: reader.entries }))
}

impl Reader {
    fn settings(&self) -> Result<(usize, &'static [usize], usize)> {
        let all = || Some((self.states?, self.places?, self.stated_nodes?));
        all().ok_or_else(|| Error::input("a tree starts with num_states=, num_neighbors= and num_nodes="))
    }

    fn line(&mut self, line: Line<'_>) -> Result<()> {
        if line.bytes[0].is_ascii_digit() || !self.depths.is_empty() {
            return self.node(line);
        } else if let Some(states) = setting(line, &["num_states"]) {
            self.states = Some(number_of_states(states)?);
        } else if let Some(count) = setting(line, &["num_neighbors", "num_neighbours"]) {
            self.places = Some(match count {
                b"4" => &[1, 3, 5, 7, 4],
                b"8" => &[0, 2, 6, 8, 1, 3, 5, 7, 4],
                _ => bail!("a tree has 4 or 8 neighbours"),
            });
        } else {
            let count = setting(line, &["num_nodes"]).and_then(field_as);
            self.stated_nodes = Some(count.ok_or_else(|| Error::input("this is neither a setting nor a node"))?);
        }
        Ok(())
    }

    fn node(&mut self, line: Line<'_>) -> Result<()> {
        let states = self.settings()?.0;
        let numbers: Option<Vec<u32>> = fields(line.bytes).take(states + 2).map(field_as).collect();
        let Some([depth @ 1..=9, entries @ ..]) = numbers.as_deref().filter(|numbers| numbers.len() == states + 1)
        else {
            bail!("a node is a depth from 1 to 9, and then {states} whole numbers")
        };
        for &entry in entries {
            if *depth == 1 {
                ensure!((entry as usize) < states, "state {entry} is out of range: the tree has {states} states");
            } else if self.depths.get(entry as usize) != Some(&(depth - 1)) {
                bail!("node {entry} is not an earlier node of depth {}", depth - 1);
            }
        }
        self.depths.push(*depth);
        self.entries.extend(entries);
        Ok(())
    }
}
