//! Golly's rule files: `@RULE Name`, and then sections that each start with `@`. The older `.table` and `.tree`
//! files hold one such section, without its heading.

mod table;
mod tree;

use std::path::Path;

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result, byte_size, ensure, quoted};
use rustc_hash::FxHashSet;

use crate::{Look, Lookup, MAX_STATES, Rule, gradient, notation};

pub const MAX_BYTES: usize = 32 << 20;

/// In the order in which Golly looks for them.
pub const EXTENSIONS: [&str; 3] = [".rule", ".table", ".tree"];

pub fn is_rule_file(name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| name.to_ascii_lowercase().ends_with(extension))
}

impl Rule {
    /// Reads the content of a model's file if `name` ends in `.toml`, and otherwise that of a Golly rule file.
    pub fn from_file(name: &str, content: &[u8]) -> Result<Self> {
        let (path, text) = (Path::new(name), text::decode_str(content).map_err(|error| error.in_file(name))?);
        let rule = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            Self::from_model(&model_name(path), &text)
        } else {
            // It cannot be found again by name, so it is saved inside the pattern whatever its size.
            let own_name = RuleText::all_in(text.as_bytes()).next().map_or_else(|| stem(path), RuleText::name);
            read(text.as_bytes(), own_name, None, true)
        };
        rule.map_err(|error| error.in_file(name))
    }
}

/// A model is named after its file. The extension is kept if the stem is the notation of another rule.
pub fn model_name(path: &Path) -> String {
    let name = stem(path);
    if matches!(notation::parse(&name), Ok(Some(_))) { name + ".toml" } else { name.replace(':', "_") }
}

pub fn stem(path: &Path) -> String {
    text::words(path.file_stem().unwrap_or_default().as_encoded_bytes())
}

pub fn read(text: &[u8], name: String, shared: Option<RuleText<'_>>, is_embedded: bool) -> Result<Rule> {
    let embedded_file = |source: RuleText<'_>, rule: Rule| {
        if is_embedded { rule.with_embedded_file(source.normalised_text(&name)) } else { rule }
    };
    if let Some(source) = RuleText::all_in(text).next() {
        return Ok(embedded_file(source, source.read(name.clone(), shared)?));
    }
    let (whole, lookup) = from_bare(text, &name)?;
    let source = RuleText::all_in(&whole).next().expect("it starts with @RULE");
    Ok(embedded_file(source, source.with_colours_and_names(name.clone(), lookup, shared)))
}

/// Whether `text` is that of a `.table` or a `.tree` file.
pub fn is_bare(text: &[u8]) -> bool {
    Section::whole(text).heading().is_some()
}

/// A `.table` or a `.tree` file as a rule file called `name`. An error is reported at its line in `text`.
fn from_bare(text: &[u8], name: &str) -> Result<(Vec<u8>, Lookup)> {
    let section = Section::whole(text);
    let heading = section.heading().ok_or_else(|| {
        Error::input("a rule file starts with @RULE and its name")
            .help("a .table file starts with n_states, and a .tree file with num_states")
    })?;
    ensure!(text.len() <= MAX_BYTES, too_large());
    let lookup = if heading == "@TABLE" { table::read(section) } else { tree::read(section) }?;
    Ok(([format!("@RULE {name}\n{heading}\n").as_bytes(), text].concat(), lookup))
}

/// One rule within a text, which may hold a pattern too.
#[derive(Clone, Copy)]
pub struct RuleText<'a> {
    /// It ends where the rule does.
    text: &'a [u8],
    /// What follows `@RULE`.
    name: Line<'a>,
}

impl<'a> RuleText<'a> {
    pub fn all_in(text: &'a [u8]) -> impl Iterator<Item = Self> {
        let text = if memchr::memchr(b'@', text).is_some() { text } else { &[] };
        let mut heads = text::lines(text, 0).filter_map(|line| Some((line.start, line.after("@RULE")?))).peekable();
        std::iter::from_fn(move || {
            let (_, name) = heads.next()?;
            Some(Self { text: &text[..heads.peek().map_or(text.len(), |(start, _)| *start)], name })
        })
    }

    pub fn name(self) -> String {
        text::words(self.name.bytes.split(u8::is_ascii_whitespace).next().unwrap_or_default())
    }

    /// Its name, if that is `wanted` in any letter case. A rule that was named after its file may have spaces in that.
    pub fn called(self, wanted: &str) -> Option<String> {
        [self.name(), text::words(self.name.bytes)].into_iter().find(|name| name.eq_ignore_ascii_case(wanted))
    }

    /// The whole rule under `name`, with plain line ends and no control characters.
    pub fn normalised_text(self, name: &str) -> String {
        let plain = |&byte: &u8| if byte.is_ascii_whitespace() { b' ' } else { byte };
        let spaced = |line: Line<'_>| line.bytes.iter().map(plain).collect::<Vec<_>>();
        let lines = text::lines(self.text, self.name.start).skip(1).map(|line| text::words(&spaced(line)) + "\n");
        format!("@RULE {name}\n{}", lines.collect::<String>())
    }

    /// The first section with one of these names.
    fn section(self, names: &[&str]) -> Option<Section<'a>> {
        let is_named = |line: &Line<'_>| names.iter().any(|name| line.after_marker(name).is_some());
        let head = text::lines(self.text, self.name.start).find(is_named)?;
        Some(Section { text: self.text, head })
    }

    /// The rule, under `name`. It takes the colours and names that it lacks from `shared`.
    pub fn read(self, name: String, shared: Option<RuleText<'_>>) -> Result<Rule> {
        ensure!(self.text.len() - self.name.start <= MAX_BYTES, too_large().at(self.text, self.name.span()));
        let section = self.section(&["@TABLE", "@TREE"]).ok_or_else(|| {
            Error::input(format!("the rule {} has no @TABLE or @TREE", quoted(&name))).at(self.text, self.name.span())
        })?;
        let lookup = if section.head.after("@TABLE").is_some() { table::read(section) } else { tree::read(section) }?;
        Ok(self.with_colours_and_names(name, lookup, shared))
    }

    /// As in Golly, a line of colours or names that is invalid is ignored, since it changes no cell.
    fn with_colours_and_names(self, name: String, lookup: Lookup, shared: Option<RuleText<'_>>) -> Rule {
        let mut look = Look::plain(lookup.states());
        let own_or_shared = |section: &str| {
            self.section(&[section]).or_else(|| shared?.section(&[section])).into_iter().flat_map(Section::lines)
        };
        for line in own_or_shared("@COLORS") {
            let numbers: Vec<u8> = fields(line.bytes).map_while(field_as).take(6).collect();
            match numbers[..] {
                [r, g, b, to_r, to_g, to_b] => {
                    look.colours.splice(1.., gradient([r, g, b], [to_r, to_g, to_b], look.names.len()));
                }
                [state, r, g, b, ..] if let Some(own) = look.colours.get_mut(usize::from(state)) => *own = [r, g, b],
                _ => {}
            }
        }
        for line in own_or_shared("@NAMES") {
            let (state, words) = line.bytes.split_at(line.bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(0));
            let name = field_as::<usize>(state).and_then(|state| look.names.get_mut(state.checked_sub(1)?));
            name.into_iter().for_each(|name| *name = text::words(words).chars().take(80).collect());
        }
        // A name is a JSON key and a CSV column, so each must differ from all others.
        let mut taken: FxHashSet<String> = ["", "generation", "population"].map(String::from).into_iter().collect();
        for (state, name) in (1..).zip(&mut look.names) {
            while !taken.insert(name.clone()) {
                *name = format!("{name} ({state})");
            }
        }
        let whole = |rule: RuleText<'_>| [b"@RULE ", &rule.text[rule.name.start..], b"\n"].concat();
        Rule::from_lookup(name, lookup, look)
            .with_source_file([whole(self), shared.map(whole).unwrap_or_default()].concat())
    }
}

pub fn too_large() -> Error {
    Error::limit(format!("the rule file is too large: the limit is {}", byte_size(MAX_BYTES as u128)))
}

#[derive(Clone, Copy)]
struct Section<'a> {
    text: &'a [u8],
    head: Line<'a>,
}

impl<'a> Section<'a> {
    fn whole(text: &'a [u8]) -> Self {
        Self { text, head: Line { bytes: b"", start: 0, indent: 0 } }
    }

    /// The section heading that its first line implies.
    fn heading(self) -> Option<&'static str> {
        let first = self.lines().next()?;
        let table = setting(first, &["n_states", "neighborhood", "neighbourhood", "symmetries"]).map(|_| "@TABLE");
        table.or(setting(first, &["num_states", "num_neighbors", "num_neighbours", "num_nodes"]).map(|_| "@TREE"))
    }

    /// Its lines, without comments and blank ones.
    fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let lines = text::lines(self.text, self.head.span().end).take_while(|line| !line.bytes.starts_with(b"@"));
        let before_comment = |bytes: &'a [u8]| bytes.split(|&byte| byte == b'#').next().unwrap_or_default();
        let uncommented = move |line: Line<'a>| Line { bytes: before_comment(line.bytes).trim_ascii_end(), ..line };
        lines.map(uncommented).filter(|line| !line.bytes.is_empty())
    }

    /// Calls `read` with each line, and points any error at it.
    fn read_lines(self, mut read: impl FnMut(Line<'a>) -> Result<()>) -> Result<()> {
        self.lines().try_for_each(|line| read(line).map_err(|error| error.at(self.text, line.span())))
    }

    fn problem(self, cause: String) -> Error {
        Error::input(cause).at(self.text, self.head.span())
    }
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| byte.is_ascii_whitespace() || b",={}".contains(byte)).filter(|field| !field.is_empty())
}

fn field_as<T: std::str::FromStr>(field: &[u8]) -> Option<T> {
    str::from_utf8(field).ok()?.parse().ok()
}

/// What follows `key:` or `key=`.
fn setting<'a>(line: Line<'a>, keys: &[&str]) -> Option<&'a [u8]> {
    let rest = keys.iter().find_map(|key| line.after(key))?;
    rest.after(":").or(rest.after("=")).map(|value| fields(value.bytes).next().unwrap_or_default())
}

fn number_of_states(value: &[u8]) -> Result<usize> {
    let states = field_as(value).filter(|states| (2..=MAX_STATES).contains(states));
    states.ok_or_else(|| Error::limit(format!("there must be 2 to {MAX_STATES} states")))
}
