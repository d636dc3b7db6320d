//! Saving a pattern that has not been run, or what it was identified as, in any format. An animation of it loops.

use std::path::Path;

use ashlab_analysis::{Identity, animate_cycle};
use ashlab_base::{Control, Result};
use ashlab_format::render::{PictureOptions, Playback};
use ashlab_format::{Format, Output, OutputSet, Pattern};
use ashlab_run::{CycleAnimation, Plan, Settings};

use crate::Run;

fn save_animation(
    pattern: &Pattern,
    mut animation: CycleAnimation,
    path: &Path,
    options: &PictureOptions,
) -> Result<Vec<String>> {
    OutputSet::check(&[path.into()], None, options, pattern)?.write_with(pattern, &mut animation, options)
}

/// Like [`Pattern::save`], but also writes a GIF of a pattern that repeats. Returns any warnings.
pub fn save_pattern(
    pattern: &Pattern,
    path: &Path,
    options: &PictureOptions,
    control: &Control,
) -> Result<Vec<String>> {
    options.check()?;
    if Output::new(path)?.format == Format::Gif
        && let Some(animation) = animate_cycle(pattern, options, &Settings::default(), control)?
    {
        return save_animation(pattern, animation, path, options);
    }
    pattern.save_with(path, options)
}

/// Writes a picture, an animation or a page of `pattern`, which has been identified. Returns any warnings.
pub fn save_identity(
    (pattern, identity): (&Pattern, &Identity),
    path: &Path,
    options: &PictureOptions,
    settings: &Settings,
    control: &Control,
) -> Result<Vec<String>> {
    let length = identity.lifespan.or(identity.period).unwrap_or(identity.looked);
    match Output::new(path)?.format {
        Format::Html => {
            let pause_after = identity.lifespan.map(Into::into);
            let playback = Playback { seed: Some(settings.seed), pause_after, step: None, picture: options.clone() };
            let summary = format!("Identified as: {identity}.");
            playback.page(pattern, Some(path), Some(&summary))?.save(path).map(|()| Vec::new())
        }
        Format::Gif => {
            let record = |cycle| CycleAnimation::record(pattern, cycle, options, settings, control);
            if let Some(animation) = identity.cycle().map(record).transpose()?.flatten() {
                return save_animation(pattern, animation, path, options);
            }
            let mut plan = Plan::default();
            plan.outputs = vec![path.into()];
            plan.generations = Some(length.into());
            plan.picture = options.clone();
            let mut run = Run::new(pattern.clone(), settings, &plan)?;
            run.advance(None, control)?;
            Ok(run.finish(control)?.warnings)
        }
        _ => {
            let is_unthemed = options.theme.is_some() && identity.features.is_none();
            let warning = is_unthemed.then(|| format!("{}: this is a plot, which has no themes", path.display()));
            identity.draw_with(path, options).map(|()| Vec::from_iter(warning))
        }
    }
}
