//! A frame is the length of its header in four bytes, the header in JSON, and then a byte for each sample of each run.

use ashlab_core::{Pattern, Region, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::bench::Bench;
use super::camera::{View, viewport};
use super::scene::scene;
use super::track::float;

/// x, y, width and height.
pub(super) fn corners(region: &Region) -> [f64; 4] {
    [float(&region.x), float(&region.y), float(&region.width), float(&region.height)]
}

/// The state of each sample of a picture of all the live cells, which is `side` samples across at most.
pub(super) fn thumbnail(pattern: &Pattern, side: u16) -> Value {
    let Some(live) = pattern.bounds() else { return Value::Null };
    let zoom = (((&live.width).max(&live.height) - 1u8) / side).bits() as u32;
    let size = [live.width, live.height].map(|cells| u16::try_from(((cells - 1u8) >> zoom) + 1u8).unwrap_or(side));
    let raster = pattern.cell_picture().draw(&viewport(live.x, live.y, zoom, size));
    let palette = raster.palette();
    let states: Vec<_> = raster.inks().iter().map(|&ink| palette[usize::from(ink)].state).collect();
    json!({ "size": size, "zoom": zoom, "states": BASE64_STANDARD.encode(states), "colours": pattern.rule().look().colours.as_slice() })
}

/// `header` has what the worker knows, and gets the rest.
pub(super) fn frame(bench: &mut Bench, view: &View, with_plot: bool, mut header: Value) -> Result<Vec<u8>> {
    let (tells_scene, layout) =
        (std::mem::take(&mut bench.is_scene_stale), ashlab_core::GraphLayout::of(bench.lead().universe.grid()));
    let (mut tracks, mut rasters) = (Vec::new(), Vec::new());
    for track in &mut bench.tracks {
        let (values, now) = (track.measure(), track.now());
        let subject = view.subject(now, layout.is_some())?;
        let layout = layout.as_ref().filter(|_| subject.has_cells);
        // Finding the live cells of a full grid would take longer than drawing it.
        let wanted = subject.room.clone().or_else(|| subject.pattern.bounds());
        let seen = wanted.as_ref().and_then(|wanted| match layout {
            Some(layout) => Some(viewport(wanted.x.clone(), wanted.y.clone(), 0, [layout.places.len() as u16, 1])),
            None => view.viewport(wanted, float(now.generation())),
        });
        rasters.extend(seen.as_ref().map(|seen| subject.pattern.draw(seen)));
        tracks.push(json!({
            "picture": seen.map(|seen| json!({ "corner": [float(&seen.x), float(&seen.y)], "zoom": seen.zoom_out, "size": [seen.columns, seen.rows] })),
            "room": subject.room.as_ref().map(corners),
            "extent": wanted.as_ref().map(corners),
            "population": if values[0] < 1e15 { values[0].to_string() } else { track.universe.population().to_string() },
            "values": values,
            "engine": track.universe.engine().to_string(),
            "plot": with_plot.then_some(&track.plot),
            "scene": tells_scene.then(|| scene(now, &subject, layout, bench.settings.seed)),
        }));
    }
    let (lead, [can_undo, can_redo]) = (bench.lead(), bench.can_undo_and_redo());
    header["generation"] = lead.generation().to_string().into();
    header["span"] = json!([lead.origin().generation().to_string(), lead.furthest.to_string()]);
    (header["canUndo"], header["canRedo"], header["tracks"]) = (can_undo.into(), can_redo.into(), tracks.into());
    let header = header.to_string();
    let length = (header.len() as u32).to_le_bytes();
    Ok([&length, header.as_bytes()]
        .into_iter()
        .chain(rasters.iter().map(|raster| raster.inks()))
        .collect::<Vec<_>>()
        .concat())
}
