//! Questions about a run, each answered on a thread of its own.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;

use ashlab_core::{BigUint, Control, Inquiry, Kind, Pattern, Plan, Run, Settings};
use axum::extract::ws::Message;
use serde_json::json;
use tokio::sync::mpsc;

use super::bench::Bench;
use super::frame::thumbnail;
use super::requests::{Area, Task};
use crate::recipe::Recipe;
use crate::server::wire::{self, Answer, Fault};

const MAX_AT_ONCE: usize = 8;
const MAX_OBJECTS_SHOWN: usize = 40;

const STILL_FORMATS: [&str; 12] =
    ["rle", "rle.gz", "mc", "mc.gz", "cells", "png", "svg", "cells.csv", "nodes.csv", "clusters.csv", "asc", "tif"];

/// What an animation or a series shows of a pattern that has not run yet.
const DEFAULT_GENERATIONS: u32 = 100;
const MAX_ROWS: u32 = 10_000;

#[derive(Default)]
pub(super) struct Tasks(Vec<(Discriminant<Task>, Arc<Control>, JoinHandle<()>)>);

struct Copies {
    origin: Arc<Pattern>,
    now: Arc<Pattern>,
    settings: Settings,
}

fn cancel(control: &Control) {
    [control.cancel_flag(), control.abandon_flag()].iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
}

impl Tasks {
    /// It takes the place of any other of its kind.
    pub(super) fn start(
        &mut self,
        id: Option<u32>,
        task: Task,
        bench: &Bench,
        outbox: mpsc::Sender<Message>,
    ) -> Result<(), Fault> {
        self.0.retain(|(.., thread)| !thread.is_finished());
        self.0.iter().filter(|(kind, ..)| *kind == discriminant(&task)).for_each(|(_, control, _)| cancel(control));
        if self.0.len() >= MAX_AT_ONCE {
            return Err("the lab is still busy with earlier requests".into());
        }
        let number = if let Task::Explain { track, .. } = task { track } else { 0 };
        let track = bench.tracks.get(number).ok_or("there is no second rule")?;
        let copies = Copies {
            origin: Arc::clone(track.origin()),
            now: Arc::clone(track.now()),
            settings: bench.settings.clone(),
        };
        let (kind, control) = (discriminant(&task), Arc::new(Control::default()));
        let own = Arc::clone(&control);
        let thread = std::thread::Builder::new().spawn(move || {
            let answer = copies.answer(task, &own);
            let reply = wire::reply(id, if own.is_cancelled() { Ok(json!(null)) } else { answer });
            reply.map(|reply| outbox.blocking_send(reply));
        });
        self.0.push((kind, control, thread?));
        Ok(())
    }

    /// A task that is cancelled answers null.
    pub(super) fn cancel(&self) {
        self.0.iter().for_each(|(_, control, _)| cancel(control));
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Copies {
    /// A part is taken off a bounded grid, where its rule allows, so that it is judged alone.
    fn part(&self, area: Option<Area>) -> ashlab_core::Result<Pattern> {
        let Some(area) = area else { return Ok(Pattern::clone(&self.now)) };
        let (part, is_model) = (self.now.within(&area.region())?, self.now.rule().model_text().is_some());
        Ok(if is_model { part } else { part.lifted() })
    }

    fn answer(&self, task: Task, control: &Control) -> Answer {
        match task {
            Task::Identify(area) => self.identify(&self.part(area)?, control),
            Task::Explain { cell, .. } => {
                let told = ashlab_core::Explanation::of(&self.now, cell, &self.settings, control)?;
                let (name, verdict) = (told.name, told.verdict);
                Ok(json!({ "name": name, "verdict": verdict, "reasons": told.reasons, "neighbours": told.neighbours }))
            }
            Task::Copy(area) => match self.part(area)? {
                part if part.bytes() > wire::MAX_FILE_BYTES / 16 => {
                    Err("that is too large to copy, so export it".into())
                }
                part => Ok(part.to_rle().or_else(|_| part.to_macrocell())?.into()),
            },
            Task::Export { area, extension } => self.export(area, &extension, control),
            Task::Share | Task::Keep => Ok(json!(Recipe::of(&self.now, self.settings.seed)?)),
        }
    }

    fn identify(&self, pattern: &Pattern, control: &Control) -> Answer {
        let mut inquiry = Inquiry::default();
        inquiry.settings = self.settings.clone();
        let identity = inquiry.identify(pattern, control)?;
        let objects = if identity.kind == Kind::Gun { Some(&identity.emits) } else { identity.objects.as_ref() };
        let shown = objects.into_iter().flatten().take(MAX_OBJECTS_SHOWN).map(|tally| {
            let mut options = ashlab_core::ReadOptions::default();
            options.rule = Some(identity.rule.clone());
            let picture = Pattern::read(tally.apgcode.as_bytes(), "", &options).map(|object| thumbnail(&object, 64));
            json!({ "label": tally.label(), "count": tally.count, "picture": picture.ok() })
        });
        let mut object = ashlab_core::json::identity(&identity, &inquiry);
        (object["shown"], object["summary"]) = (shown.collect(), identity.to_string().into());
        Ok(object)
    }

    /// An animation or a series is of the run so far, and a lab file is of the whole board.
    fn export(&self, area: Option<Area>, extension: &str, control: &Control) -> Answer {
        let name = format!("export.{extension}");
        if STILL_FORMATS.contains(&extension) {
            return wire::download(&name, |path| self.part(area)?.save(path));
        } else if extension == "ashlab" {
            let content = Recipe::file_of(&self.now, self.settings.seed)?;
            return wire::download(&name, |path| {
                ashlab_core::Files::default().write(path, |out| out.write_all(content.as_bytes())).map(|()| Vec::new())
            });
        } else if !["gif", "csv"].contains(&extension) {
            return Err("the lab writes no such format".into());
        }
        wire::download(&name, |path| {
            let (mut plan, so_far) = (Plan::default(), self.now.generation() - self.origin.generation());
            let generations = if so_far == BigUint::ZERO { DEFAULT_GENERATIONS.into() } else { so_far };
            plan.every = (extension == "csv").then(|| (&generations - 1u8) / MAX_ROWS + 1u8);
            (plan.generations, plan.outputs, plan.picture.view) =
                (Some(generations), vec![path.into()], area.map(Area::region));
            let mut run = Run::new(Pattern::clone(&self.origin), &self.settings, &plan)?;
            run.advance(None, control)?;
            run.finish(control).map(|report| report.warnings)
        })
    }
}
