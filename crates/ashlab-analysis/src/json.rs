//! The JSON form of results, shared by the command line, the lab and Python.

use ashlab_base::Result;
use serde::Serialize;
use serde_with::{Map, serde_as, skip_serializing_none};

use crate::{
    Census, CensusReport, Circuit, Collision, Collisions, Find, Growth, Identity, SearchFind, SearchReport,
    SearchStatus, Tally,
};

/// A JSON object that keeps the order of its keys.
#[serde_as]
#[derive(Clone, Debug, Serialize)]
#[serde(bound = "V: Serialize")]
pub struct OrderedMap<V>(#[serde_as(as = "Map<_, _>")] Vec<(String, V)>);

impl<V> OrderedMap<V> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<String>, V> FromIterator<(K, V)> for OrderedMap<V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

fn counts(objects: &[Tally]) -> OrderedMap<u64> {
    objects.iter().map(|tally| (&tally.apgcode, tally.count)).collect()
}

/// An [`Identity`] with its features flattened. Every key is always present.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct IdentityJson {
    kind: String,
    rule: String,
    grid: String,
    seed: Option<u64>,
    name: Option<String>,
    apgcode: Option<String>,
    form: Option<String>,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    speed: Option<String>,
    r#mod: Option<u64>,
    population: u64,
    min_population: Option<u64>,
    max_population: Option<u64>,
    width: Option<u32>,
    height: Option<u32>,
    heat: Option<f64>,
    volatility: Option<f64>,
    strict_volatility: Option<f64>,
    symmetry: Option<String>,
    lifespan: Option<u64>,
    final_population: Option<u64>,
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number> | null"))]
    objects: Option<OrderedMap<u64>>,
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number> | null"))]
    emits: Option<OrderedMap<u64>>,
    order: Option<u32>,
    growth: Option<String>,
    expansion_factor: Option<u64>,
    min_rule: Option<String>,
    max_rule: Option<String>,
    circuits: Option<Vec<Circuit>>,
    repeat_time: Option<u64>,
    looked: u64,
    reason: Option<String>,
}

impl IdentityJson {
    /// The seed is reported only if the rule is random.
    pub fn new(identity: &Identity, seed: u64) -> Self {
        let features = identity.features.as_ref();
        let volatility = features.and_then(|features| features.volatility);
        Self {
            kind: identity.kind.to_string(),
            rule: identity.rule.to_string(),
            grid: identity.grid.to_string(),
            seed: (!identity.rule.is_deterministic()).then_some(seed),
            name: identity.name.clone(),
            apgcode: identity.apgcode.clone(),
            form: identity.form.clone(),
            period: identity.period,
            dx: identity.shift.map(|shift| shift[0]),
            dy: identity.shift.map(|shift| shift[1]),
            speed: identity.speed(),
            r#mod: features.map(|features| features.modulus),
            population: identity.population,
            min_population: features.map(|features| features.populations[0]),
            max_population: features.map(|features| features.populations[1]),
            width: features.map(|features| features.size[0]),
            height: features.map(|features| features.size[1]),
            heat: features.map(|features| features.heat),
            volatility: volatility.map(|shares| shares[0]),
            strict_volatility: volatility.map(|shares| shares[1]),
            symmetry: features.map(|features| features.symmetry.clone()),
            lifespan: identity.lifespan,
            final_population: identity.final_population,
            objects: identity.objects.as_deref().map(counts),
            emits: (!identity.emits.is_empty()).then(|| counts(&identity.emits)),
            order: identity.order,
            growth: identity.growth.map(|growth| growth.to_string()),
            expansion_factor: if let Some(Growth::Sawtooth { expansion }) = identity.growth {
                Some(expansion)
            } else {
                None
            },
            min_rule: identity.rules.as_ref().map(|rules| rules.isotropic[0].to_string()),
            max_rule: identity.rules.as_ref().map(|rules| rules.isotropic[1].to_string()),
            circuits: (!identity.circuits.is_empty()).then(|| identity.circuits.clone()),
            repeat_time: identity.circuits.first().and_then(|circuit| circuit.repeat_time),
            looked: identity.looked,
            reason: identity.reason.clone(),
        }
    }
}

#[derive(Serialize)]
pub struct CensusJson<'a> {
    rule: String,
    seed: u64,
    soups: u64,
    size: String,
    density: f64,
    symmetry: String,
    catagolue: Option<String>,
    total: u64,
    objects: OrderedMap<u64>,
    samples: OrderedMap<&'a [u64]>,
    longest: Vec<FindJson<'a>>,
    rarest: Vec<FindJson<'a>>,
    unsettled: u64,
    first_unsettled: Vec<FindJson<'a>>,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<OrderedMap<&'a String>>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct FindJson<'a> {
    soup: u64,
    id: Option<String>,
    rle: String,
    lifespan: Option<u64>,
    apgcode: Option<&'a String>,
    count: Option<u64>,
}

impl<'a> CensusJson<'a> {
    pub fn new(report: &'a CensusReport, census: &Census, seconds: f64) -> Result<Self> {
        let find = |Find { number, soup, lifespan, object }: &'a Find| {
            let (apgcode, count) = object.as_ref().map(|tally| (&tally.apgcode, tally.count)).unzip();
            Ok(FindJson {
                soup: *number,
                id: report.soup_id(*number),
                rle: soup.to_rle()?,
                lifespan: *lifespan,
                apgcode,
                count,
            })
        };
        let finds = |finds: &'a [Find]| finds.iter().map(find).collect::<Result<Vec<_>>>();
        Ok(Self {
            rule: report.rule.to_string(),
            seed: report.seed,
            soups: report.soups,
            size: census.size.to_string(),
            density: census.density,
            symmetry: census.symmetry.to_string(),
            catagolue: report.root.clone(),
            samples: report.objects.iter().map(|tally| (&tally.apgcode, &report.samples[&tally.apgcode][..])).collect(),
            total: report.total(),
            objects: counts(&report.objects),
            longest: finds(&report.longest)?,
            rarest: finds(&report.rarest)?,
            unsettled: report.unsettled,
            first_unsettled: finds(&report.first_unsettled)?,
            seconds,
            names: None,
        })
    }

    /// Adds the name of each object that has one.
    pub fn with_names(self, report: &'a CensusReport) -> Self {
        let names = report.objects.iter().filter_map(|tally| Some((&tally.apgcode, tally.name.as_ref()?)));
        Self { names: Some(names.collect()), ..self }
    }
}

#[derive(Serialize)]
pub struct CollisionsJson {
    rule: String,
    seed: Option<u64>,
    total: u64,
    unsettled: u64,
    matching: u64,
    complete: bool,
    summary: String,
    collisions: Vec<CollisionJson>,
}

#[derive(Serialize)]
struct CollisionJson {
    rle: String,
    kind: String,
    lifespan: Option<u64>,
    final_population: Option<u64>,
    objects: Option<OrderedMap<u64>>,
    added: Vec<String>,
}

impl CollisionsJson {
    pub fn new(found: &Collisions) -> Result<Self> {
        let entry = |Collision { start, outcome, added, .. }: &Collision| {
            let &Identity { kind, lifespan, final_population, .. } = outcome;
            let objects = outcome.objects.as_deref().map(counts);
            Ok(CollisionJson {
                rle: start.to_rle()?,
                kind: kind.to_string(),
                lifespan,
                final_population,
                objects,
                added: added.clone(),
            })
        };
        let collisions = found.list.iter().map(entry).collect::<Result<_>>()?;
        let &Collisions { total, unsettled, matching, is_complete: complete, .. } = found;
        Ok(Self {
            rule: found.rule.to_string(),
            seed: found.seed(),
            total,
            unsettled,
            matching,
            complete,
            summary: found.summary(),
            collisions,
        })
    }
}

#[derive(Serialize)]
pub struct SearchJson {
    outcome: String,
    count: usize,
    garden_of_eden: Option<bool>,
    rule: String,
    seed: u64,
    question: String,
    summary: String,
    /// If the outcome is unknown.
    reached: Option<ReachedJson>,
    seconds: f64,
    patterns: Vec<SearchFindJson>,
}

#[derive(Serialize)]
struct ReachedJson {
    share: f64,
    length: Option<u32>,
    partial: Option<String>,
}

#[derive(Serialize)]
struct SearchFindJson {
    rle: String,
    population: usize,
    summary: String,
    identity: Option<IdentityJson>,
}

impl SearchJson {
    pub fn new(report: &SearchReport, seconds: f64) -> Result<Self> {
        let find = |find: &SearchFind| {
            Ok(SearchFindJson {
                rle: find.pattern.to_rle()?,
                population: find.pattern.population().try_into().unwrap_or(usize::MAX),
                summary: find.summary(),
                identity: find.identity.as_ref().map(|identity| IdentityJson::new(identity, report.seed)),
            })
        };
        let reached = |status: &SearchStatus| -> Result<_> {
            let partial = status.partial.as_ref().map(ashlab_format::Pattern::to_rle).transpose()?;
            Ok(ReachedJson { share: status.share, length: status.covered_length, partial })
        };
        Ok(Self {
            outcome: report.outcome.to_string(),
            count: report.finds.len(),
            garden_of_eden: report.garden_of_eden,
            rule: report.rule.to_string(),
            seed: report.seed,
            question: report.question.clone(),
            summary: report.summary(),
            reached: report.status.as_ref().map(reached).transpose()?,
            seconds,
            patterns: report.finds.iter().map(find).collect::<Result<_>>()?,
        })
    }
}
