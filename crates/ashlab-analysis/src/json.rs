//! The JSON form of results, shared by the command line, the lab and Python.

use serde::{Serialize, Serializer};

use crate::{Identity, Tally};

/// Serialises as an object from apgcode to count, in the order of the list.
#[derive(Clone, Debug)]
pub struct CountsJson(pub Vec<Tally>);

impl Serialize for CountsJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|tally| (&tally.apgcode, tally.count)))
    }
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
    objects: Option<CountsJson>,
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number> | null"))]
    emits: Option<CountsJson>,
    order: Option<u32>,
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
            objects: identity.objects.clone().map(CountsJson),
            emits: (!identity.emits.is_empty()).then(|| CountsJson(identity.emits.clone())),
            order: identity.order,
            looked: identity.looked,
            reason: identity.reason.clone(),
        }
    }
}
