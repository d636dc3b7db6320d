//! The stored form of one pattern in a link, a lab file or the copy that a browser keeps.

use std::io::Read;

use ashlab_format::{Pattern, ReadOptions};
use ashlab_rule::Rule;
use ashlab_run::{Attachment, NoStart, Source, StartSpec};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::allowed_files::confine;

const MAX_PACKED_BYTES: u64 = 64 << 20;
const MAX_CELLS_AS_RLE: u32 = 1 << 22;

/// It has either `text`, a rule and `grid`, or `packed`. `docs/formats.md` describes it.
#[derive(Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub(crate) struct SavedPattern {
    text: Option<String>,
    /// Deflated, and in base 64.
    packed: Option<String>,
    #[serde(rename = "laws")]
    rule: SavedRule,
    grid: Option<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
struct SavedRule {
    /// A notation or a name or, with `text`, the name of the rule's file.
    rule: Option<String>,
    text: Option<String>,
    set: Vec<String>,
    update: Option<String>,
}

/// The name and text of the file that defines a rule, if its name alone does not.
pub(crate) fn rule_file(rule: &Rule) -> Option<(String, &str)> {
    let name = rule.to_string();
    let is_built_in = name.parse::<Rule>().is_ok_and(|known| {
        known.to_string() == name && known.model_text().is_none_or(|text| Some(text) == rule.model_text())
    });
    match rule.model_text() {
        Some(text) if !is_built_in => Some((format!("{}.toml", name.trim_end_matches(".toml")), text)),
        _ => rule.embedded_file().map(|text| (format!("{name}.rule"), text)),
    }
}

/// About the memory that a pattern takes, with its graph.
pub(crate) fn weight(pattern: &Pattern) -> usize {
    let (nodes, edges) = pattern.grid().graph_size().unwrap_or_default();
    pattern.bytes() + 32 * nodes + 8 * edges
}

impl SavedPattern {
    pub(crate) fn to_pattern(&self, base: &ReadOptions) -> Result<Pattern> {
        let mut spec = self.clone().into_spec()?;
        let options = confine(&mut spec, base.clone())?;
        Ok(spec.resolve(&options, NoStart::Empty)?.pattern)
    }

    fn into_spec(self) -> Result<StartSpec> {
        if let Some(packed) = self.packed {
            let mut bytes = Vec::new();
            ZlibDecoder::new(&BASE64_STANDARD.decode(packed)?[..]).take(MAX_PACKED_BYTES).read_to_end(&mut bytes)?;
            let source = Source::Resolved(Pattern::from_bytes(&bytes)?.into());
            return Ok(StartSpec { source: Some(source), ..StartSpec::default() });
        }
        let SavedRule { rule, text, set, update } = self.rule;
        let file = rule.clone().zip(text).map(|(name, text)| Attachment { name, content: text.into_bytes().into() });
        Ok(StartSpec {
            source: self.text.map(|text| Source::Content(text.into())),
            attachments: Vec::from_iter(file),
            rule,
            set,
            update,
            grid: self.grid,
            // The cells are stored as they were on the board, whatever their comments say.
            ignore_script: true,
            ..StartSpec::default()
        })
    }

    /// Text is shorter than the packed form, but cannot hold a model's data, a graph or a georeference.
    pub(crate) fn within(max_bytes: usize, pattern: &Pattern) -> Result<Option<Self>> {
        if pattern.grid().is_graph() || pattern.rule().model_text().is_some() || pattern.has_georeference() {
            if weight(pattern) as u64 > (MAX_PACKED_BYTES / 2).min(8 * max_bytes as u64) {
                return Ok(None);
            }
            let mut bytes = Vec::new();
            ZlibEncoder::new(&pattern.to_bytes()[..], Compression::fast()).read_to_end(&mut bytes)?;
            let packed = BASE64_STANDARD.encode(bytes);
            return Ok((packed.len() <= max_bytes).then_some(Self { packed: Some(packed), ..Self::default() }));
        }
        let text = match pattern.population() {
            _ if pattern.bytes() > max_bytes => return Ok(None),
            cells if cells > MAX_CELLS_AS_RLE.into() => pattern.to_macrocell()?,
            _ => pattern.to_rle().or_else(|_| pattern.to_macrocell())?,
        };
        let (file_name, file_text) = rule_file(pattern.rule()).unzip();
        let rule = SavedRule {
            rule: file_name.or_else(|| Some(pattern.rule().to_string())),
            text: file_text.map(String::from),
            set: Vec::new(),
            update: Some(pattern.rule().order().to_string()),
        };
        Ok(Some(Self { rule, grid: Some(pattern.grid().to_string()), text: Some(text), packed: None }))
    }
}
