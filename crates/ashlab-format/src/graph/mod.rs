//! Graphs from files. A format that declares itself is known by its content; anything else is a table.

mod builder;
mod edge_list;
mod ends;
mod gml;
mod headings;
mod konect;
mod market;
mod matrix;
mod neighbours;
mod pajek;
mod positions;
mod xml;

use ashlab_base::{Error, Result};
use ashlab_grid::Graph;
use builder::Builder;
pub(crate) use positions::read as read_positions;

use crate::place::Choices;
use crate::table::{self, Separator, Table};
use crate::{ReadOptions, Reading, archive, text};

const CHOICES: &str =
    "a graph takes two columns, and format, header, directed, sides, zeros, na, names, sheet or separator";

/// What a table's rows are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Edges,
    Matrix,
    Adjacency,
    Sif,
}

/// The ends of the names of files that hold nothing but a graph.
const EXTENSIONS: [&str; 12] = [
    ".edges",
    ".edgelist",
    ".edges.csv",
    ".edges.txt",
    ".graphml",
    ".gexf",
    ".gml",
    ".net",
    ".mtx",
    ".sif",
    ".adjlist",
    ".konect",
];

fn has_extension(file: &str, extensions: &[&str]) -> bool {
    let file = file.to_ascii_lowercase();
    extensions.iter().any(|extension| file.trim_end_matches(".gz").ends_with(extension))
}

pub(crate) fn is_graph_file(file: &str, bytes: &[u8]) -> bool {
    has_extension(file, &EXTENSIONS) || konect::is_konect(&text::transcoded(&bytes[..bytes.len().min(256)]))
}

/// The graph in `bytes`, the content of `file`. Its grid goes by `spelling`.
pub(crate) fn read(
    bytes: &[u8],
    file: &str,
    spelling: String,
    mut choices: Choices,
    options: &ReadOptions,
) -> Result<(Graph, Reading)> {
    let layouts =
        [("edges", Layout::Edges), ("matrix", Layout::Matrix), ("adjacency", Layout::Adjacency), ("sif", Layout::Sif)];
    let (layout, directed) = (choices.take_one_of("format", &layouts)?, choices.take_yes_or_no("directed")?);
    let mut builder = Builder::new(options.budget());
    let mut reading = if table::is_workbook(bytes) || bytes.starts_with(archive::SIGNATURE) {
        read_table(Table::read(bytes, &mut choices)?, layout, &mut choices, &mut builder, options)?
    } else {
        read_text(text::decode_str(bytes)?, file, layout, &mut choices, &mut builder, options)?
    };
    choices.finish(CHOICES)?;
    let graph =
        builder.finish(spelling, directed.unwrap_or(options.directed), directed == Some(false), &mut reading)?;
    Ok((graph, reading))
}

fn read_text(
    text: std::borrow::Cow<'_, str>,
    file: &str,
    layout: Option<Layout>,
    choices: &mut Choices,
    builder: &mut Builder,
    options: &ReadOptions,
) -> Result<Reading> {
    let spaced = |text| Table::new(text, Some(Separator::Spaces));
    if layout.is_none() {
        if xml::is_xml(&text) {
            return xml::read(&text, choices, builder);
        } else if market::is_matrix_market(&text) {
            return market::read(&spaced(text)?, builder);
        } else if konect::is_konect(&text) {
            return konect::read(text, builder);
        } else if pajek::is_pajek(&text) {
            return pajek::read(&spaced(text)?, builder);
        } else if gml::is_gml(&text) {
            return gml::read(&text, choices, builder);
        }
        refuse_other_formats(&text, file)?;
    }
    let by_name = [(".sif", Layout::Sif), (".adjlist", Layout::Adjacency), (".adj", Layout::Adjacency)];
    let layout =
        layout.or(by_name.iter().find(|(extension, _)| has_extension(file, &[extension])).map(|&(_, layout)| layout));
    // Cytoscape splits a line at spaces only if the file has no tab.
    let table = match layout {
        Some(Layout::Sif) if text.contains('\t') => Table::new(text, Some(Separator::Mark(b'\t'))),
        Some(Layout::Sif) => spaced(text),
        _ => Table::of_text(text, choices),
    };
    read_table(table?, layout, choices, builder, options)
}

fn read_table(
    mut table: Table<'_>,
    layout: Option<Layout>,
    choices: &mut Choices,
    builder: &mut Builder,
    options: &ReadOptions,
) -> Result<Reading> {
    if table.sample().is_empty() {
        return Err(Error::input("the graph has no rows"));
    }
    table.threads = options.threads;
    let layout = layout.or((!choices.names.is_empty()).then_some(Layout::Edges));
    if matches!(layout, None | Some(Layout::Matrix))
        && let Some(reading) = matrix::read(&mut table, layout.is_some(), builder)?
    {
        return Ok(reading);
    }
    match layout {
        Some(Layout::Sif) => neighbours::read_sif(&table, builder),
        Some(Layout::Adjacency) => neighbours::read_adjacency(&table, builder),
        None if neighbours::is_adjacency(&table) => neighbours::read_adjacency(&table, builder),
        _ => edge_list::read(&mut table, choices, builder),
    }
}

/// The first lines that are neither empty nor comments.
fn first_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '%']) && !line.starts_with("```")).take(5)
}

fn refuse_other_formats(text: &str, file: &str) -> Result<()> {
    let format = |(place, line): (usize, &str)| {
        let line = line[..line.floor_char_boundary(200)].to_ascii_lowercase();
        let packed: String = line.split_whitespace().collect();
        let mut words = line.split([' ', '{']).filter(|word| *word != "strict");
        match words.next() {
            Some("graph" | "digraph") if line.contains('{') => Some("DOT"),
            Some("dl") if place == 0 && (packed == "dl" || packed.contains("n=")) => Some("UCINET's DL"),
            Some("p")
                if words.next().is_some_and(|word| ["edge", "sp", "col"].contains(&word)) && words.count() == 2 =>
            {
                Some("DIMACS")
            }
            _ if packed.starts_with("nodedef>") => Some("GDF"),
            _ if place == 0
                && (["{", "["].contains(&&*packed)
                    || ["{\"", "[{", "[[", "[\""].iter().any(|start| packed.starts_with(start))) =>
            {
                Some("JSON")
            }
            _ => None,
        }
    };
    // Its nodes stand in lines that look like comments.
    let by_name = has_extension(file, &[".lgl"]).then_some("LGL");
    first_lines(text).enumerate().find_map(format).or(by_name).map_or(Ok(()), |format| {
        Err(Error::input(format!("this is {format}, which ashlab does not read"))
            .help("save the graph as GraphML, or as an edge list"))
    })
}
