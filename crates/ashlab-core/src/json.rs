//! Results as JSON, so that the command line, the browser and Python have the same keys.

use serde_json::{Map, Value, json};

use crate::game::{Match, MatchReport, Mode, Showing};
use crate::{
    Census, CensusReport, Estimate, Find, FitReport, FixedPoint, Group, Identity, Inquiry, MeanField, Reading, Result,
    Rule, Score, Summary, Tally,
};

/// Each apgcode, with its count.
pub fn counts(objects: &[Tally]) -> Value {
    objects.iter().map(|tally| (tally.apgcode.clone(), Value::from(tally.count))).collect()
}

/// How each file of data was read.
pub fn readings(readings: &[Reading]) -> Value {
    let reading = |Reading { file, role, format, rows, used, left_out, notes, .. }: &Reading| json!({ "file": file, "role": role, "format": format, "rows": rows, "used": used, "left_out": left_out, "notes": notes });
    readings.iter().map(reading).collect()
}

/// What a pattern is.
pub fn identity(identity: &Identity, inquiry: &Inquiry) -> Value {
    let features = identity.features.as_ref();
    let volatility = features.and_then(|features| features.volatility);
    json!({
        "kind": identity.kind.to_string(),
        "rule": identity.rule.to_string(),
        "grid": identity.grid.to_string(),
        "seed": (!identity.rule.is_deterministic()).then_some(inquiry.settings.seed),
        "name": identity.name,
        "apgcode": identity.apgcode,
        "form": identity.form,
        "period": identity.period,
        "dx": identity.shift.map(|shift| shift[0]),
        "dy": identity.shift.map(|shift| shift[1]),
        "speed": identity.speed(),
        "mod": features.map(|features| features.modulus),
        "population": identity.population,
        "min_population": features.map(|features| features.populations[0]),
        "max_population": features.map(|features| features.populations[1]),
        "width": features.map(|features| features.size[0]),
        "height": features.map(|features| features.size[1]),
        "heat": features.map(|features| features.heat),
        "volatility": volatility.map(|shares| shares[0]),
        "strict_volatility": volatility.map(|shares| shares[1]),
        "symmetry": features.map(|features| &features.symmetry),
        "lifespan": identity.lifespan,
        "final_population": identity.final_population,
        "objects": identity.objects.as_deref().map(counts),
        "emits": (!identity.emits.is_empty()).then(|| counts(&identity.emits)),
        "order": identity.order,
        "looked": identity.looked,
        "reason": identity.reason,
    })
}

/// A census that took so many seconds.
pub fn census(report: &CensusReport, census: &Census, seconds: f64) -> Result<Value> {
    let find = |Find { number, soup, lifespan, object, .. }: &Find| {
        let mut find = json!({ "soup": number, "rle": soup.to_rle()? });
        lifespan.iter().for_each(|&lifespan| find["lifespan"] = lifespan.into());
        object
            .iter()
            .for_each(|tally| (find["apgcode"], find["count"]) = (tally.apgcode.clone().into(), tally.count.into()));
        Ok(find)
    };
    let finds = |finds: &[Find]| finds.iter().map(find).collect::<Result<Vec<_>>>();
    Ok(json!({
        "rule": report.rule.to_string(),
        "seed": report.seed,
        "soups": report.soups,
        "size": census.size.to_string(),
        "density": census.density,
        "symmetry": census.symmetry.to_string(),
        "total": report.total(),
        "objects": counts(&report.objects),
        "longest": finds(&report.longest)?,
        "rarest": finds(&report.rarest)?,
        "unsettled": report.unsettled,
        "first_unsettled": finds(&report.first_unsettled)?,
        "seconds": seconds,
    }))
}

fn number_or_text(value: &str) -> Value {
    value.parse().map_or_else(|_| value.into(), Value::Number)
}

/// A sweep or a comparison.
pub fn sweep(summary: &Summary, seed: u64) -> Value {
    let groups: Vec<_> = summary.groups.iter().map(|own| group(summary, own)).collect();
    json!({ "seed": seed, "runs": summary.runs, "resumed": summary.resumed, "read": readings(&summary.readings), "measures": summary.usual_measures(), "groups": groups })
}

/// The runs that have one combination of values.
fn group(summary: &Summary, group: &Group) -> Value {
    let estimate = |own: Estimate| json!({ "mean": own.mean, "interval": own.interval, "mean_limits": own.limits(), "count": own.count });
    let bound = |(least, count): (f64, u64)| json!({ "mean": null, "interval": null, "mean_limits": null, "count": count, "at_least": least });
    let mean =
        |measure| summary.estimate(group, measure).map(estimate).or(summary.lower_bound(group, measure).map(bound));
    let values: Map<_, _> = summary
        .varied
        .iter()
        .zip(&group.values)
        .map(|(variation, value)| (variation.name.clone(), number_or_text(value)))
        .collect();
    let means: Map<_, _> =
        summary.measures().into_iter().map(|measure| (measure.into(), mean(measure).into())).collect();
    let outcomes: Map<_, _> =
        group.outcomes().into_iter().map(|(outcome, runs)| (outcome.into(), runs.into())).collect();
    json!({ "values": values, "runs": group.runs, "means": means, "outcomes": outcomes })
}

/// With the density that follows one, and the seed of a plot, if those were asked for.
pub fn mean_field(rule: &Rule, map: &MeanField, next: Option<f64>, seed: Option<u64>) -> Value {
    let point = |FixedPoint { density, densities, stable, slope, ends_a_range, .. }: FixedPoint| {
        let states: Map<_, _> = rule.state_names().into_iter().zip(densities.into_iter().map(Value::from)).collect();
        json!({ "density": density, "stable": stable, "slope": slope, "range": ends_a_range, "states": states })
    };
    let terms =
        map.terms().into_iter().map(|(p, q, coefficient)| json!({ "p": p, "q": q, "coefficient": coefficient }));
    let (points, [peak, highest]) = (map.fixed_points(), map.maximum());
    let mut object = json!({
        "rule": rule.to_string(),
        "polynomial": map.polynomial(),
        "terms": terms.collect::<Vec<_>>(),
        "closed": map.is_closed(),
        "all_fixed": points.is_none(),
        "fixed_points": points.into_iter().flatten().map(point).collect::<Vec<_>>(),
        "maximum": { "density": peak, "next": highest },
        "species": map.species().into_iter().map(|(name, map)| (name, map.into())).collect::<Map<_, _>>(),
    });
    next.into_iter().for_each(|next| object["next"] = next.into());
    seed.into_iter().for_each(|seed| object["seed"] = seed.into());
    object
}

/// The result of a match.
pub fn contest(contest: &Match, report: &MatchReport) -> Value {
    let each = |figure: fn(&Showing) -> Value| report.players.each_ref().map(figure);
    let ([low, score, high], [least, elo, most], games) = (report.score(), report.elo(), report.games as f64);
    json!({
        "game": contest.terms.mode().to_string(),
        "players": contest.players.each_ref().map(ToString::to_string),
        "seed": contest.seed,
        "games": report.games,
        "distinct_games": report.distinct_games,
        "resumed": report.resumed,
        "wins": each(|player| player.wins.into()),
        "draws": report.draws,
        "first_player_wins": report.first_player_wins,
        "score": score,
        "score_limits": [low, high],
        "elo": elo,
        "elo_limits": [least, most],
        "mean_turns": report.turns as f64 / games,
        "mean_shared_score": (contest.terms.mode() == Mode::Coexist).then(|| report.shared_score as f64 / games),
        "faults": each(|player| player.faults.into()),
        "positions": each(|player| player.positions.into()),
        "thinking_seconds": each(|player| player.time.as_secs_f64().into()),
        "longest_move_seconds": each(|player| player.longest_move.as_secs_f64().into()),
    })
}

/// The best parameters, and their scores.
pub fn fit(report: &FitReport, seed: u64) -> Value {
    let score = |Score { measure, fitted, held_out, baseline, .. }: &Score| json!({ "measure": measure, "fitted": fitted, "held_out": held_out, "baseline": baseline });
    let values: Map<_, _> = report.values.iter().map(|(name, value)| (name.clone(), number_or_text(value))).collect();
    json!({ "seed": seed, "parameters": values, "split": report.split, "read": readings(&report.readings), "scores": report.scores.iter().map(score).collect::<Vec<_>>() })
}
