//! What a page needs to know of a run, and that changes only with its rule, its grid or the way that it is shown.

use ashlab_core::{GraphLayout, Parameter, Pattern, Sample};
use serde_json::{Value, json};

use super::camera::{Subject, shows, viewport};
use crate::recipe::Laws;

const MAX_COMMENTS: usize = 200;

pub(super) fn scene(pattern: &Pattern, subject: &Subject<'_>, layout: Option<&GraphLayout>, seed: u64) -> Value {
    let (rule, grid, shown) = (pattern.rule(), pattern.grid(), &subject.pattern);
    let laws = Laws::of(rule);
    let is_model = !rule.about().is_empty() || laws.is_model_file();
    let palette = subject.pattern.draw(&viewport(0.into(), 0.into(), 0, [0, 0])).palette();
    let ink = |Sample { state, colour: [red, green, blue], .. }: &Sample| [*red, *green, *blue, *state];
    let parameter = |Parameter { name, values, is_list, min, max, about, .. }: &Parameter| json!({ "name": name, "values": values, "isList": is_list, "min": min, "max": max, "about": about });
    json!({
        "name": pattern.name(),
        "comments": pattern.comments().take(MAX_COMMENTS).collect::<Vec<_>>(),
        "rule": rule.to_string(),
        "laws": laws,
        "words": rule.in_words(),
        "about": rule.about(),
        "model": rule.model_text().filter(|_| is_model),
        "hasOwnStart": rule.has_own_start(),
        "parameters": rule.parameters().iter().map(parameter).collect::<Vec<_>>(),
        "grid": grid.to_string(),
        "isFlat": grid.is_flat(),
        "slices": grid.lengths()[2..].iter().product::<usize>(),
        "seed": seed.to_string(),
        "states": rule.all_state_names(),
        "colours": rule.look().colours.as_slice(),
        "hasSpecies": rule.has_species() && subject.has_cells,
        "series": rule.series_names(),
        "panels": rule.panels(),
        "shows": shows(pattern),
        "show": subject.show,
        "hasCells": subject.has_cells,
        "palette": palette.iter().map(ink).collect::<Vec<_>>(),
        "legend": shown.legend(),
        "graph": layout.map(|layout| json!({ "places": layout.places, "edges": layout.edges, "radius": layout.radius })),
    })
}
