//! What a run keeps on its way: populations, frames, and the hashes that show when it has settled.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use ashlab_base::{Control, Decoder, Encoder, Error, Files, Result, damaged};
use ashlab_format::render::{Framing, check_show};
use ashlab_format::{Content, Format, Output, Pattern, Recordings};
use ashlab_rule::Rule;
use num_bigint::BigUint;
use num_integer::Integer;

use crate::animation::{Animation, DEFAULT_FRAMES, MAX_FRAMES};
use crate::series::Series;
use crate::{CycleWatcher, Observer, Plan, Settings, Universe};

/// Something that takes a record every `interval` generations from the start.
struct Periodic<T> {
    interval: BigUint,
    recorder: T,
}

/// The observer that records a run for its outputs, and stops it when it has settled.
pub struct Recorders {
    /// The generation that the run started from.
    start: BigUint,
    /// With the file to blame if its rows cannot be kept.
    series: Option<(Periodic<Series>, PathBuf)>,
    animation: Option<Periodic<Animation>>,
    cycles: Option<CycleWatcher>,
    /// Known once the run has settled.
    pub period: Option<u64>,
}

impl Recorders {
    pub fn new(plan: &Plan, outputs: &[Output], start: &Pattern, files: &Files) -> Result<Self> {
        if plan.every == Some(BigUint::ZERO) {
            return Err(Error::input("the interval must be at least 1").in_option("every"));
        }
        let first = |format| outputs.iter().find(|output| output.format == format).map(|output| &*output.path);
        let series = first(Format::Csv).or(first(Format::Plot)).map(|path| {
            let recorder = Series::create(files, path).map_err(|error| Error::io("write", path, &error))?;
            Ok((Periodic { interval: plan.every.clone().unwrap_or(1u8.into()), recorder }, path.to_owned()))
        });
        let animation = first(Format::Gif).map(|_| {
            // A run that may end early starts with every generation, and thins its frames as it goes.
            let planned = plan.generations.as_ref().filter(|_| !plan.until_settled);
            let least = planned.map_or(BigUint::ZERO, |total| total.div_ceil(&DEFAULT_FRAMES.into())).max(1u8.into());
            // A power of two is one step of HashLife.
            let spread = BigUint::from(1u8) << (least - 1u8).bits();
            let (interval, most_frames) =
                plan.every.clone().map_or((spread, DEFAULT_FRAMES), |every| (every, MAX_FRAMES));
            Periodic { interval, recorder: Animation::new(plan.picture.clone(), most_frames) }
        });
        Ok(Self {
            start: start.generation().clone(),
            series: series.transpose()?,
            animation,
            cycles: (plan.until_settled && start.grid().size().is_some()).then(CycleWatcher::default),
            period: None,
        })
    }

    /// Everything that decides what is recorded. Checkpoints store these words, so they are fixed.
    pub fn describe(&self) -> String {
        let parts = [
            self.series.as_ref().map(|(series, _)| format!("a CSV row every {}", series.interval)),
            self.animation
                .as_ref()
                .map(|animation| format!("a GIF frame every {}{}", animation.interval, animation.recorder.describe())),
            self.cycles.as_ref().map(|_| "until settled".into()),
        ];
        parts.into_iter().flatten().reduce(|all, part| all + " and " + &part).unwrap_or("none".into())
    }

    /// Takes the records that are due. If the universe has come round a cycle, it is put back to the cycle's start.
    pub fn record(&mut self, universe: &mut Universe) -> Result<()> {
        let elapsed = &(universe.generation() - &self.start);
        self.period = self.cycles.as_mut().and_then(|cycles| cycles.period(universe));
        if let Some(period) = self.period {
            universe.rewind_cycle(period);
            let rows = |interval: &BigUint| (elapsed - 1u8) / interval - (elapsed - period) / interval;
            return self
                .with_series(|series| series.recorder.take_back(rows(&series.interval).try_into().unwrap_or(0)));
        }
        if let Some(animation) = self.animation.as_mut().filter(|animation| elapsed.is_multiple_of(&animation.interval))
        {
            animation.recorder.record(&universe.pattern());
            if animation.recorder.thin() {
                animation.interval *= 2u8;
            }
        }
        self.with_series(|series| {
            if elapsed.is_multiple_of(&series.interval) { series.recorder.record(universe) } else { Ok(()) }
        })
    }

    /// Adds the last generation to the records that lack it. The animation of a settled run ends with its cycle instead.
    pub fn close(&mut self, universe: &Universe, last: &Pattern) -> Result<()> {
        let elapsed = universe.generation() - &self.start;
        if let Some(animation) = self.animation.as_mut().filter(|_| self.period.is_none()) {
            animation.recorder.end_with(last);
        }
        self.with_series(|series| {
            if elapsed.is_multiple_of(&series.interval) { Ok(()) } else { series.recorder.record(universe) }
        })
    }

    fn with_series(&mut self, action: impl FnOnce(&mut Periodic<Series>) -> io::Result<()>) -> Result<()> {
        let Some((series, path)) = &mut self.series else { return Ok(()) };
        action(series).map_err(|error| Error::io("write", path, &error))
    }

    pub fn save(&mut self, out: &mut Encoder<'_>) -> io::Result<()> {
        out.number(self.period.unwrap_or(0))?;
        self.series.iter_mut().try_for_each(|(series, _)| series.recorder.save(out))?;
        self.animation.iter().try_for_each(|animation| {
            out.integer(animation.interval.clone()).and_then(|()| animation.recorder.save(out))
        })?;
        self.cycles.iter().try_for_each(|cycles| cycles.save(out))
    }

    pub fn restore(&mut self, input: &mut Decoder<'_>, last: &Pattern) -> io::Result<()> {
        self.period = Some(input.number()?).filter(|&period| period > 0);
        self.series.iter_mut().try_for_each(|(series, _)| series.recorder.restore(input))?;
        if let Some(animation) = &mut self.animation {
            animation.interval = Some(input.count()?).filter(|interval| interval.bits() > 0).ok_or_else(damaged)?;
            animation.recorder.restore(input, last)?;
        }
        self.cycles.iter_mut().try_for_each(|cycles| cycles.restore(input))
    }
}

impl Observer for Recorders {
    fn until_next(&self, universe: &Universe) -> Option<BigUint> {
        let elapsed = &(universe.generation() - &self.start);
        let intervals = self
            .series
            .iter()
            .map(|(series, _)| &series.interval)
            .chain(self.animation.iter().map(|animation| &animation.interval));
        intervals.map(|interval| interval - elapsed % interval).chain(self.cycles.iter().map(|_| 1u8.into())).min()
    }

    fn observe(&mut self, universe: &mut Universe, advanced: &BigUint, _: &Control) -> Result<ControlFlow<()>> {
        if *advanced != BigUint::ZERO {
            self.record(universe)?;
        }
        Ok(if self.period.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

impl Recordings for Recorders {
    fn write(&mut self, output: &Output, rule: &Rule, out: &mut dyn Write) -> io::Result<Option<Framing>> {
        match (output.format, &self.animation, &mut self.series) {
            (Format::Gif, Some(Periodic { recorder, .. }), _) => recorder.write(out).map(|()| Some(recorder.framing())),
            (Format::Plot, _, Some((series, _))) => {
                series.recorder.plot(rule)?.write(output.extension, out).map(|()| None)
            }
            (Format::Csv, _, Some((series, _))) => series.recorder.write(out).map(|()| None),
            _ => ().write(output, rule, out),
        }
    }
}

/// Runs `start` for the plan's generations, and writes one `output` to a stream. It touches no file. Returns a warning
/// if the format lacks something.
pub fn export(
    start: Pattern,
    settings: &Settings,
    (plan, output): (&Plan, &Output),
    control: &Control,
    out: &mut dyn Write,
) -> Result<Option<String>> {
    check_show(start.rule(), start.grid(), plan.picture.show.as_deref()).and(plan.picture.check())?;
    output.check(&start, &plan.picture, &Files::none())?;
    let recordings = &mut Recorders::new(plan, std::slice::from_ref(output), &start, &Files::none())?;
    let mut universe = Universe::new(start, settings)?;
    recordings.record(&mut universe)?;
    universe.run(Some(plan.generations.clone().unwrap_or_default()), recordings, control)?;
    let last = &universe.pattern();
    recordings.close(&universe, last)?;
    let mut content = Content { last, recordings, picture: &plan.picture, budget: settings.budget(), control };
    output.write(&mut content, out).map_err(|error| Error::io("write", &output.path, &error))
}
