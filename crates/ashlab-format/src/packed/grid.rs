//! Packing a grid: by its name, or for a graph, with all its nodes and edges.

use std::io;

use ashlab_base::{Budget, Decoder, Encoder, damaged};
use ashlab_grid::{Graph, Grid};

const BYTES_PER_NODE: u128 = 16;

pub(super) fn save(grid: &Grid, out: &mut Encoder<'_>) -> io::Result<()> {
    out.bytes(grid.to_string().as_bytes())?;
    let Some(graph) = &grid.graph else { return Ok(()) };
    out.numbers([graph.nodes() as u64, graph.is_directed.into()])?;
    out.texts(graph.names())?;
    let edges_to = |to: usize| {
        let sources = graph.neighbours_of(to).iter().filter(move |&&from| graph.is_directed || from as usize <= to);
        sources.flat_map(move |&from| [from, to as u32])
    };
    out.bytes(&(0..graph.nodes()).flat_map(edges_to).flat_map(u32::to_le_bytes).collect::<Vec<_>>())?;
    out.reals(graph.layout.get().map_or(&[], |positions| positions.as_flattened()))
}

pub(super) fn restore(input: &mut Decoder<'_>) -> io::Result<Grid> {
    let name = input.text()?;
    let Some(title) = name.strip_prefix("graph:") else { return name.parse().map_err(io::Error::other) };
    let (nodes, is_directed, names) = (input.index(usize::MAX)?, input.index(2)? == 1, input.texts()?);
    let ends: Vec<_> = input.bytes()?.as_chunks().0.iter().map(|&node| u32::from_le_bytes(node)).collect();
    Budget::default().check(BYTES_PER_NODE * nodes as u128, || "the graph".into()).map_err(io::Error::other)?;
    let names = names.into_iter().map(String::into_boxed_str).collect();
    let graph = Graph::new(title.into(), nodes, names, ends.as_chunks().0, is_directed).map_err(io::Error::other)?;
    match input.reals()?.as_chunks().0 {
        [] => {}
        positions if positions.len() == nodes => _ = graph.layout.set(positions.into()),
        _ => return Err(damaged()),
    }
    Ok(Grid::of_graph(graph))
}
