//! What the Pattern panel shows of an identified pattern.

use ashlab_analysis::{IdentityJson, Inquiry, Kind, Tally};
use ashlab_base::{Control, Result};
use ashlab_format::Pattern;
use ashlab_run::Settings;
use serde::Serialize;

use crate::thumbnail::Thumbnail;

const MAX_OBJECTS_SHOWN: usize = 40;
const OBJECT_THUMBNAIL_SIDE: u16 = 64;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Identification {
    #[serde(flatten)]
    identity: IdentityJson,
    summary: String,
    /// For each circuit, a line on it and one on each input and output.
    circuit_words: Vec<Vec<String>>,
    infobox: String,
    /// That of the pattern. The identity counts its generations from here.
    generation: String,
    /// What it settles into or, for a gun, what it emits.
    shown: Vec<ObjectCount>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct ObjectCount {
    label: String,
    count: u64,
    picture: Option<Thumbnail>,
}

impl Identification {
    /// It is not inlined, so that the static site can fetch it later.
    #[inline(never)]
    pub(super) fn of(pattern: &Pattern, settings: &Settings, control: &Control) -> Result<Self> {
        let mut inquiry = Inquiry::default();
        inquiry.settings = settings.clone();
        let identity = inquiry.describe(pattern, control)?;
        let objects = if identity.kind == Kind::Gun { Some(&identity.emits) } else { identity.objects.as_ref() };
        let object_count = |tally: &Tally| {
            let object = ashlab_format::pattern_from_apgcode(&tally.apgcode, &identity.rule);
            let picture = object.and_then(|object| Thumbnail::new(&object, OBJECT_THUMBNAIL_SIDE));
            ObjectCount { label: tally.label().into(), count: tally.count, picture }
        };
        Ok(Self {
            identity: IdentityJson::new(&identity, settings.seed),
            summary: identity.to_string(),
            circuit_words: identity.circuits.iter().map(|circuit| circuit.lines()).collect(),
            infobox: identity.infobox(pattern.name()),
            generation: pattern.generation().to_string(),
            shown: objects.into_iter().flatten().take(MAX_OBJECTS_SHOWN).map(object_count).collect(),
        })
    }
}
