//! GML: keys with values, where a value is a number, a string or a list of further keys in brackets.

use std::borrow::Cow;
use std::ops::Range;

use ashlab_base::{Error, Result, ensure, quoted};

use super::builder::{Builder, Direction};
use crate::{Choices, Reading};

pub(super) fn is_gml(text: &str) -> bool {
    let start: String = super::first_lines(text).flat_map(|line| line.chars().take(200).chain(['\n'])).collect();
    let opens = |(at, word): (usize, &str)| start[at + word.len()..].trim_start().starts_with('[');
    let is_key = |&(at, _): &(usize, &str)| at == 0 || start[..at].ends_with(char::is_whitespace);
    start.match_indices("graph").filter(is_key).any(opens)
}

struct Tokens<'a> {
    text: &'a str,
    span: Range<usize>,
}

impl<'a> Tokens<'a> {
    fn error(&self, cause: impl Into<String>) -> Error {
        Error::input(cause).at(self.text.as_bytes(), self.span.clone())
    }

    fn next(&mut self) -> Result<Option<&'a str>> {
        let mut rest = self.text[self.span.end..].trim_start();
        while rest.starts_with('#') {
            rest = rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..].trim_start();
        }
        let start = self.text.len() - rest.len();
        self.span = start..start;
        self.span.end += match rest.as_bytes().first() {
            None => return Ok(None),
            Some(b'[' | b']') => 1,
            Some(b'"') => 2 + rest[1..].find('"').ok_or_else(|| self.error("this string is not closed"))?,
            Some(_) => rest.find(|c: char| c.is_whitespace() || matches!(c, '[' | ']' | '"')).unwrap_or(rest.len()),
        };
        Ok(Some(&self.text[self.span.clone()]))
    }

    fn required(&mut self) -> Result<&'a str> {
        self.next()?.ok_or_else(|| self.error("a list is not closed: the file is cut short"))
    }

    /// The next key of the open list and its value, which is `[` for a list; or nothing at the list's end.
    fn pair(&mut self) -> Result<Option<[&'a str; 2]>> {
        match self.required()? {
            "]" => Ok(None),
            key if !key.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                Err(self.error(format!("{} is not a key", quoted(key))))
            }
            key => match self.required()? {
                "]" => Err(self.error(format!("{} has no value", quoted(key)))),
                value => Ok(Some([key, value])),
            },
        }
    }

    fn skip(&mut self) -> Result<()> {
        let mut depth = 1;
        while depth > 0 {
            depth += match self.required()? {
                "[" => 1,
                "]" => -1,
                _ => 0,
            };
        }
        Ok(())
    }

    /// The values of two keys in the rest of a list.
    fn values(&mut self, keys: [&str; 2]) -> Result<[Option<Cow<'a, str>>; 2]> {
        let mut found = [None, None];
        while let Some([key, value]) = self.pair()? {
            match keys.iter().position(|wanted| *wanted == key) {
                _ if value == "[" => self.skip()?,
                Some(index) => found[index] = Some(unquoted(value)),
                None => {}
            }
        }
        Ok(found)
    }
}

/// Strings escape characters as XML does, but may also have a bare `&`.
fn unquoted(value: &str) -> Cow<'_, str> {
    let inner = value.trim_matches('"').trim();
    quick_xml::escape::unescape(inner).unwrap_or(inner.into())
}

pub(super) fn read(text: &str, choices: &mut Choices, builder: &mut Builder) -> Result<Reading> {
    let (mut tokens, chosen) = (Tokens { text, span: 0..0 }, choices.take("names"));
    while tokens.required()? != "graph" {}
    tokens.required()?;
    let (mut direction, mut labels, mut edges) = (Direction::Unstated, Vec::new(), Vec::new());
    while let Some(pair) = tokens.pair()? {
        match pair {
            ["node", "["] => {
                let [id, label] = tokens.values(["id", chosen.as_deref().unwrap_or("label")])?;
                let known = builder.names.len();
                let node = builder.node(&id.ok_or_else(|| tokens.error("this node has no id"))?)?;
                ensure!(builder.names.len() != known, tokens.error("this node has the id of another"));
                labels.extend(label.map(|label| (node, label.into_owned())));
            }
            ["edge", "["] => match tokens.values(["source", "target"])? {
                [Some(from), Some(to)] => edges.push(([from, to], tokens.span.start)),
                _ => return Err(tokens.error("this edge lacks its source or its target")),
            },
            ["directed", "0"] => direction = Direction::BothWays,
            ["directed", "1"] => direction = Direction::OneWay,
            ["directed", _] => return Err(tokens.error("directed is 0 or 1")),
            [_, "["] => tokens.skip()?,
            _ => {}
        }
    }
    if tokens.next()? == Some("graph") {
        return Err(tokens.error("the file has more than one graph").help("save each in a file of its own"));
    }
    for (ends, at) in &edges {
        let [from, to] = ends.each_ref().map(|id| {
            let error = || Error::input(format!("no node has the id {}", quoted(id))).at(text.as_bytes(), *at..at + 1);
            builder.names.find(id).ok_or_else(error)
        });
        builder.edge([from?, to?], direction)?;
    }
    let mut reading = Reading::new("GML", edges.len());
    if let Some(key) = chosen {
        ensure!(!labels.is_empty() || key == "id", "no node has a key called {}", quoted(&key));
        builder.relabel(labels)?;
    } else {
        reading.notes.extend(builder.relabel(labels).err().map(|why| format!("nodes named by id, since {why}")));
    }
    Ok(reading)
}
