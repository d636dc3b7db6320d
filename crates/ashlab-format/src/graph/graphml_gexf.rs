//! GraphML and GEXF, which both have the elements `graph`, `node` and `edge`.

use ashlab_base::{Error, Result, bail, ensure, quoted};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::builder::{Builder, Direction};
use crate::{Choices, Reading};

pub(super) fn is_xml(text: &str) -> bool {
    let start = text.trim_start().bytes().take(9).map(|byte| byte.to_ascii_lowercase()).collect::<Vec<_>>();
    let openings = ["<?xml", "<!--", "<!doctype", "<graphml", "<gexf", "<html", "<graph "];
    openings.iter().any(|known| start.starts_with(known.as_bytes()))
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Result<Option<String>> {
    let found = element.try_get_attribute(name).map_err(malformed)?;
    found.map(|found| found.normalized_value(XmlVersion::Implicit1_0).map(String::from).map_err(malformed)).transpose()
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::input(format!("the XML is malformed: {error:.200}"))
}

#[derive(Default)]
struct Document {
    format: Option<&'static str>,
    /// The direction of edges in each graph that is open. A node may hold a graph of its own.
    defaults: Vec<Direction>,
    has_graph: bool,
    node: Option<u32>,
    /// The attribute that names the nodes, if it is not `id`, and the keys that are declared for it.
    name_attribute: Option<String>,
    keys: Vec<String>,
    labels: Vec<(u32, String)>,
    edges: usize,
}

pub(super) fn read(text: &str, choices: &mut Choices, builder: &mut Builder) -> Result<Reading> {
    let name_attribute = choices.take("names").filter(|name_attribute| name_attribute != "id");
    let mut document = Document { name_attribute, ..Document::default() };
    let (mut reader, mut depth) = (Reader::from_str(text), 0usize);
    loop {
        let start = reader.buffer_position() as usize;
        let outcome = match reader.read_event() {
            Ok(Event::Eof) if depth == 0 => break,
            Ok(Event::Eof) => Err(Error::input("the XML ends early: the file is cut short")),
            // The content of `data` is not part of the graph, even if it has elements such as `node`.
            Ok(Event::Start(element)) if element.local_name().as_ref() == "data" && document.format.is_some() => {
                let content = reader.read_to_end(element.name()).map_err(malformed);
                let content = content.map(|span| text.get(span.start as usize..span.end as usize).unwrap_or(""));
                content.and_then(|content| document.data(&element, content))
            }
            Ok(Event::Start(element)) => {
                depth += 1;
                document.open(&element, builder)
            }
            Ok(Event::Empty(tag)) => document.open(&tag, builder).map(|()| document.close(tag.local_name().as_ref())),
            Ok(Event::End(element)) => {
                depth = depth.saturating_sub(1);
                document.close(element.local_name().as_ref());
                Ok(())
            }
            Ok(_) => Ok(()),
            Err(error) => Err(malformed(error)),
        };
        outcome.map_err(|error| error.at(text.as_bytes(), start..(reader.buffer_position() as usize).max(start)))?;
    }
    let Document { format, name_attribute, labels, edges, .. } = document;
    let mut reading = Reading::new(format.unwrap_or("XML"), edges);
    if let Some(name_attribute) = name_attribute {
        ensure!(!labels.is_empty(), "no node has an attribute called {}", quoted(&name_attribute));
        builder.relabel(labels)?;
        reading.notes.push(format!("nodes named by {name_attribute}"));
    }
    Ok(reading)
}

impl Document {
    fn open(&mut self, element: &BytesStart<'_>, builder: &mut Builder) -> Result<()> {
        let name = element.local_name();
        let required = |key: &str| {
            let value = attribute(element, key)?.filter(|value| !value.trim().is_empty());
            value.ok_or_else(|| Error::input(format!("this {} has no {key}", name.as_ref())))
        };
        match (self.format, name.as_ref()) {
            (None, "graphml") => self.format = Some("GraphML"),
            (None, "gexf") => self.format = Some("GEXF"),
            (None, _) => bail!("this is HTML or other markup, and neither GraphML nor GEXF"),
            (_, "graph") if self.defaults.is_empty() && self.has_graph => {
                return Err(Error::input("the file has more than one graph").help("save each in a file of its own"));
            }
            (_, "graph") => {
                self.defaults.push(self.direction(element, ["edgedefault", "defaultedgetype"])?);
                self.has_graph = true;
            }
            (_, "node") => {
                let node = builder.node(required("id")?.trim())?;
                let label = self.name_attribute.as_deref().map(|key| attribute(element, key)).transpose()?;
                self.labels.extend(label.flatten().map(|label| (node, label)));
                self.node = Some(node);
            }
            (_, "edge") => {
                let from = builder.node(required("source")?.trim())?;
                let to = builder.node(required("target")?.trim())?;
                builder.edge([from, to], self.direction(element, ["directed", "type"])?)?;
                self.edges += 1;
            }
            (_, "hyperedge") => {
                return Err(Error::unsupported("an edge joins two nodes, and a hyperedge may join more"));
            }
            (_, "key" | "attribute") => {
                let title = attribute(element, "attr.name")?.or(attribute(element, "title")?);
                self.keys.extend(attribute(element, "id")?.filter(|_| title.is_some() && title == self.name_attribute));
            }
            (_, "attvalue") => {
                let is_name = attribute(element, "for")?.is_some_and(|key| self.keys.contains(&key));
                self.labels.extend(self.node.filter(|_| is_name).zip(attribute(element, "value")?));
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str) {
        match name {
            "graph" => _ = self.defaults.pop(),
            "node" => self.node = None,
            _ => {}
        }
    }

    fn data(&mut self, element: &BytesStart<'_>, content: &str) -> Result<()> {
        if let Some(node) = self.node.filter(|_| !self.keys.is_empty())
            && attribute(element, "key")?.is_some_and(|key| self.keys.contains(&key))
        {
            let verbatim = content.trim().strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
            let label =
                verbatim.map_or_else(|| escape::unescape(content).map_err(malformed), |text| Ok(text.into()))?;
            self.labels.push((node, label.into()));
        }
        Ok(())
    }

    /// The direction in an element's GraphML or GEXF attribute, or else the default of the enclosing graph.
    fn direction(&self, element: &BytesStart<'_>, keys: [&str; 2]) -> Result<Direction> {
        let stated = attribute(element, keys[usize::from(self.format == Some("GEXF"))])?;
        match stated.map(|word| word.to_ascii_lowercase()).as_deref() {
            Some("directed" | "true" | "1") => Ok(Direction::OneWay),
            Some("undirected" | "mutual" | "false" | "0") => Ok(Direction::BothWays),
            Some(other) => Err(Error::input(format!("{} is not a direction of edges", quoted(other)))),
            None => Ok(self.defaults.last().copied().unwrap_or(Direction::Unstated)),
        }
    }
}
