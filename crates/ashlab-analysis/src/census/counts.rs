//! The running counts of a census, and the checkpoint file that stores them. `docs/formats.md` gives the layout.

use std::cmp::Reverse;
use std::io;
use std::path::Path;
use std::sync::Arc;

use ashlab_base::{Error, Files, Result, Role, printable};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use xxhash_rust::xxh3::xxh3_64;

use super::run_soup::Outcome;

const SIGNATURE: &str = "ashlab census ";
const VERSION: &str = "1";

/// How many soups are remembered: of those that were seen to settle last, and of those that did not settle.
const LATEST_KEPT: usize = 200;
const UNSETTLED_KEPT: usize = 10;

/// How many soups are remembered for each object.
const SAMPLES_KEPT: usize = 10;

const MAX_BYTES: u64 = 1 << 30;

/// How often an object was seen, and the first soups that have it.
#[derive(Clone, Default)]
pub(super) struct Sightings {
    pub(super) count: u64,
    pub(super) samples: SmallVec<[u64; SAMPLES_KEPT]>,
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) soups: u64,
    pub(super) objects: FxHashMap<Arc<str>, Sightings>,
    /// A generation by which a soup is known to have settled, which is an upper bound of its lifespan, and the soup.
    pub(super) latest: Vec<(Reverse<u64>, u64)>,
    pub(super) unsettled: u64,
    pub(super) first_unsettled: Vec<u64>,
}

impl Counts {
    pub(super) fn add(&mut self, soup: u64, outcome: Outcome) {
        self.soups += 1;
        let once = Sightings { count: 1, samples: smallvec![soup] };
        match outcome {
            Outcome::Settled(ash, settled_by) => {
                ash.pieces.iter().flat_map(|piece| &piece.info.codes).for_each(|code| self.count(code, &once));
                self.latest.push((Reverse(settled_by), soup));
            }
            Outcome::Grows(codes) => codes.iter().for_each(|code| self.count(code, &once)),
            Outcome::Unsettled => {
                self.unsettled += 1;
                self.first_unsettled.push(soup);
            }
        }
    }

    pub(super) fn count(&mut self, code: &Arc<str>, more: &Sightings) {
        let Some(Sightings { count, samples }) = self.objects.get_mut(code) else {
            return drop(self.objects.insert(Arc::clone(code), more.clone()));
        };
        *count += more.count;
        if samples.len() < SAMPLES_KEPT || samples.last() > more.samples.first() {
            *samples = samples.iter().merge(&more.samples).dedup().take(SAMPLES_KEPT).copied().collect();
        }
    }

    /// Adds the counts of the soups that follow these.
    pub(super) fn append(&mut self, later: Self) {
        self.soups += later.soups;
        self.unsettled += later.unsettled;
        later.objects.iter().for_each(|(code, seen)| self.count(code, seen));
        self.latest.extend(later.latest);
        self.latest.sort_unstable();
        self.latest.truncate(LATEST_KEPT);
        self.first_unsettled.extend(later.first_unsettled);
        self.first_unsettled.truncate(UNSETTLED_KEPT);
    }

    /// `terms` is one line that holds everything but the seed that determines the counts.
    pub(super) fn text(&self, seed: u64, terms: &str) -> String {
        let mut text =
            format!("{SIGNATURE}{VERSION}\nseed {seed}\nterms {terms}\nsoups {} {}\n", self.soups, self.unsettled);
        let mut objects: Vec<_> = self.objects.iter().collect();
        objects.sort_unstable_by_key(|(code, seen)| (Reverse(seen.count), *code));
        for (code, Sightings { count, samples }) in objects {
            let others: String = samples[1..].iter().map(|soup| format!(" {soup}")).collect();
            text += &format!("object {count} {} {code}{others}\n", samples[0]);
        }
        text.extend(self.latest.iter().map(|(generation, soup)| format!("late {} {soup}\n", generation.0)));
        text.extend(self.first_unsettled.iter().map(|soup| format!("unsettled {soup}\n")));
        format!("{text}end {:016x}\n", xxh3_64(text.as_bytes()))
    }

    /// Returns the counts, the seed and the terms, or None if the file is missing or empty.
    pub(super) fn load(path: &Path) -> Result<Option<(Self, u64, String)>> {
        let bytes = match Files::default().read(path, Role::Replaceable, MAX_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| Error::io("read", path, &error))?,
        };
        let parsed = (!bytes.is_empty()).then(|| Self::parse(&String::from_utf8_lossy(&bytes)));
        parsed.transpose().map_err(|error| error.in_file(&path.to_string_lossy()))
    }

    pub(super) fn parse(text: &str) -> Result<(Self, u64, String)> {
        let text = text.replace("\r\n", "\n");
        match text.lines().next().and_then(|line| line.strip_prefix(SIGNATURE)) {
            Some(VERSION) => {}
            Some(other) => {
                let cause = format!("this census has version {}, and this ashlab reads only", printable(other));
                return Err(Error::unsupported(format!("{cause} version {VERSION}")));
            }
            None => return Err(Error::input("this is not the checkpoint of a census, so it was left as it is")),
        }
        let whole = text
            .rsplit_once("end ")
            .filter(|(body, hash)| u64::from_str_radix(hash.trim_end(), 16) == Ok(xxh3_64(body.as_bytes())));
        let (mut counts, mut seed, mut terms) = (Self::default(), 0, String::new());
        let mut read = |line: &str| {
            let words: Vec<_> = line.split(' ').collect();
            let number = |place: usize| words.get(place)?.parse::<u64>().ok();
            match words[0] {
                "seed" => seed = number(1)?,
                "terms" => terms = words[1..].join(" "),
                "soups" => (counts.soups, counts.unsettled) = (number(1)?, number(2)?),
                "object" => {
                    let samples = [2].into_iter().chain(4..words.len()).map(number).collect::<Option<_>>()?;
                    counts.objects.insert(printable(words.get(3)?).into(), Sightings { count: number(1)?, samples });
                }
                "late" => counts.latest.push((Reverse(number(1)?), number(2)?)),
                "unsettled" => counts.first_unsettled.push(number(1)?),
                _ => return None,
            }
            Some(())
        };
        whole
            .and_then(|(body, _)| body.lines().skip(1).try_for_each(&mut read))
            .ok_or_else(|| Error::input("this checkpoint is damaged or cut short"))?;
        Ok((counts, seed, terms))
    }
}
