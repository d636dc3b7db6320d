//! What identifies the starts of a sweep, so that a file is resumed only by the sweep that began it.

use ashlab_base::{Result, printable, stored_option};
use ashlab_run::{Soup, Source, Start};
use xxhash_rust::xxh3::Xxh3Default;

/// What its runs are, in parts that a sweep may or may not share: the rule, its options, the grid, and the start.
pub(crate) fn describe(start: &Start, source: Option<&Source>) -> Vec<String> {
    let (rule, grid) =
        (start.pattern.rule(), start.random_graph.clone().unwrap_or_else(|| start.pattern.grid().to_string()));
    let origin = match (source, start.soup) {
        (Some(Source::Named(source)), _) => {
            vec![format!("from {}", printable(&source.file_name().unwrap_or_default().to_string_lossy()))]
        }
        (Some(_), _) => vec!["from the given cells".into()],
        (_, Some(soup)) => soup
            .size
            .map(|size| stored_option("soup", size))
            .into_iter()
            .chain([stored_option("density", soup.density)])
            .collect(),
        _ => Vec::new(),
    };
    let kind = grid.split_once(':').map(|(kind, _)| format!("on a {kind}"));
    [vec![rule.stored_name().into(), format!("on {grid}")], kind.into_iter().collect(), rule.stored_options(), origin]
        .concat()
}

/// Takes in all that decides its runs, the contents of files included.
pub(crate) fn digest(start: &Start, soup: Option<Soup>, hasher: &mut Xxh3Default) -> Result<()> {
    let pattern = &start.pattern;
    let soup = soup.map(|Soup { size, depth, density, .. }| {
        format!("{} {} {density}", size.map_or(String::new(), |size| size.to_string()), depth.unwrap_or(0))
    });
    let graph = pattern.world.grid.graph.as_ref().map_or(0, |graph| graph.digest());
    let words = format!(
        "{} {} {graph} {} {} {}",
        pattern.rule.identity(),
        pattern.world.grid,
        pattern.world.generation,
        pattern.world.needs_start,
        soup.unwrap_or_default()
    );
    hasher.update(words.as_bytes());
    hasher.update(&[start.random_graph.is_some().into()]);
    pattern
        .world
        .states
        .rows(Default::default())?
        .for_each_run(|x, y, length, state| hasher.update(format!("{x} {y} {length} {state};").as_bytes()));
    pattern
        .world
        .fields
        .iter()
        .flatten()
        .flat_map(|values| values.iter())
        .for_each(|value| hasher.update(&value.to_le_bytes()));
    Ok(())
}
