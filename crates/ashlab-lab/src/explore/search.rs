//! Searches in the selection: for a parent of its cells, for a cycle in its box, or for a reaction.

use ashlab_analysis::{FixedCell, Inquiry, Search, SearchFind, SearchStatus};
use ashlab_base::Control;
use ashlab_format::Pattern;
use ashlab_grid::{Region, Size};
use ashlab_run::Settings;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::messages::{Area, Notification, to_float};
use super::reactions::{Outcome, ReactionRequest};
use crate::BoxError;
use crate::protocol::to_json;
use crate::thumbnail::Thumbnail;

const THUMBNAIL_SIDE: u16 = 256;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SearchRequest {
    is_for_parent: bool,
    /// The names and values that `Search::set_option` takes.
    options: Vec<(String, String)>,
    /// The generation in which a cycle must have the live cells of the selection, if any.
    kept_in: Option<u32>,
    /// In place of a search.
    #[serde(default)]
    reaction: Option<ReactionRequest>,
}

/// A search that is under way, or has ended.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct SearchView {
    words: String,
    /// The best find so far, or else the best partial result.
    find: Option<FindView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct FindView {
    summary: String,
    rle: String,
    picture: Option<Thumbnail>,
    /// That of the cells which were searched.
    generation: String,
    /// The area that was searched, and the find's top-left corner. It is none for a partial result, and if empty space
    /// is in another state now.
    place: Option<(Area, [f64; 2])>,
}

impl SearchRequest {
    fn search(&self, now: &Pattern, region: &Region) -> Result<Search, BoxError> {
        let mut search = Search::default();
        self.options.iter().try_for_each(|(name, text)| search.set_option(name, text))?;
        let part = now.within(region)?.on_plane();
        if self.is_for_parent {
            search.parent = Some(part);
            return Ok(search);
        }
        let [width, height] = [&region.width, &region.height].map(|side| u64::try_from(side).unwrap_or(u64::MAX));
        search.box_size = Some(Size::new(width, height)?);
        if let Some(generation) = self.kept_in {
            let cells = part.without_trails_for(&now.rule().without_trails().unwrap_or(now.rule().clone()));
            for (position, state) in cells.moved([-&region.x, -&region.y])?.cells()? {
                let position = position.map(|along| i32::try_from(along).unwrap_or(i32::MAX));
                search.fixed.push(FixedCell { position, generation, state });
            }
        }
        Ok(search)
    }

    /// `notify` takes messages for the page while it runs.
    /// It is not inlined, so that the static site can fetch it later.
    #[inline(never)]
    pub(super) fn answer(
        &self,
        now: &Pattern,
        selection: Option<Area>,
        settings: &Settings,
        control: &Control,
        notify: &dyn Fn(String),
    ) -> Result<SearchView, BoxError> {
        if !now.grid().is_flat() {
            return Err("a search needs a flat grid".into());
        }
        let region = match selection {
            Some(area) => area.region(),
            None if self.reaction.is_some() => now.bounds().unwrap_or_else(|| Size::square(1).centred().into()),
            None if self.is_for_parent => now.bounds().ok_or("there is no live cell to find a parent of")?,
            None => return Err("select the box to search in first".into()),
        };
        let origin = if self.is_for_parent || self.reaction.is_some() {
            [BigInt::ZERO; 2]
        } else {
            [region.x.clone(), region.y.clone()]
        };
        let find_view = |pattern: &Pattern, summary: String, is_whole: bool| {
            let live = pattern.bounds()?;
            let corner = [to_float(&(live.x + &origin[0])), to_float(&(live.y + &origin[1]))];
            let fits = is_whole && now.rule().phase(now.generation()) == now.rule().phase(pattern.generation());
            let (picture, place) = (Thumbnail::new(pattern, THUMBNAIL_SIDE), fits.then(|| (Area::of(&region), corner)));
            Some(FindView {
                summary,
                rle: pattern.to_rle().ok()?,
                picture,
                generation: now.generation().to_string(),
                place,
            })
        };
        let mut inquiry = Inquiry::default();
        inquiry.settings = settings.clone();
        if let Some(reaction) = &self.reaction {
            let Outcome { words, best } = reaction.answer(now.within(&region)?.on_plane(), &inquiry, control)?;
            return Ok(SearchView {
                words,
                find: best.and_then(|(pattern, summary, fits)| find_view(&pattern, summary, fits)),
            });
        }
        let whole = |find: &SearchFind| find_view(&find.pattern, find.summary(), true);
        let partial =
            |status: &SearchStatus| find_view(status.partial.as_ref()?, "the best partial result".into(), false);
        let mut watch = |status: &SearchStatus| {
            let view = SearchView {
                words: status.words.clone(),
                find: status.latest.as_ref().map_or_else(|| partial(status), whole),
            };
            notify(to_json(&Notification::Searching(Box::new(view))));
        };
        let report = inquiry.search_watched(&self.search(now, &region)?, now.rule(), control, &mut watch)?;
        let find = report.finds.first().map_or_else(|| report.status.as_ref().and_then(partial), whole);
        Ok(SearchView { words: report.summary(), find })
    }
}
