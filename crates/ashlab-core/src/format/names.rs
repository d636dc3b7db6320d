//! The names of nodes: when two spellings are one name, and the number that each name has.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

use super::table::whole_number;
use super::typography::plain_character;

/// Names that are numbers below this are looked up by their value, which is several times as fast as hashing them.
const DIRECT_BELOW: u64 = 1 << 24;

const UNSEEN: u32 = u32::MAX;

/// A name in composed form (NFC), with plain spaces and line ends, and without invisible characters.
pub(super) fn normalised(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && byte != b'\r') {
        return name.into();
    }
    name.replace("\r\n", "\n").chars().filter_map(plain_character).nfc().collect::<String>().trim().to_owned().into()
}

/// Whether a cell holds a word that a user typed, in any letter case.
pub(super) fn same_name(cell: &str, typed: &str) -> bool {
    cell.eq_ignore_ascii_case(typed)
        || (!cell.is_ascii() && normalised(cell).to_lowercase() == normalised(typed).to_lowercase())
}

/// pandas writes 7 as 7.0 in a column that has an empty cell.
fn key(name: &str) -> &str {
    name.strip_suffix(".0").filter(|whole| whole_number(whole).is_some()).unwrap_or(name)
}

#[inline]
fn direct(key: &str) -> Option<usize> {
    let has_no_padding = key.len() == 1 || !key.starts_with('0');
    whole_number(key).filter(|&number| number < DIRECT_BELOW && has_no_padding).map(|number| number as usize)
}

/// Names that wait for their numbers. In a large graph each search misses the cache, and in a batch those misses overlap.
#[derive(Default)]
pub(super) struct Batch {
    text: String,
    names: Vec<Waiting>,
}

enum Waiting {
    Value(usize),
    Text(Range<usize>),
}

impl Batch {
    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    #[inline]
    pub(super) fn push(&mut self, prefix: &str, name: &str) {
        let (value, from) = (direct(name).filter(|_| prefix.is_empty()), self.text.len());
        self.names.push(value.map(Waiting::Value).unwrap_or_else(|| {
            self.text.extend([prefix, name]);
            Waiting::Text(from..self.text.len())
        }));
    }
}

/// Names, numbered as they first appear.
#[derive(Default)]
pub(super) struct Names {
    names: Vec<Box<str>>,
    by_value: Vec<u32>,
    /// A part of each name's hash beside its number, so that a search seldom reads a name in vain.
    by_hash: HashTable<(u32, u32)>,
    /// Whether any name was spelt like 7, and any like 7.0. If both, all are kept like 7.
    has_integers: bool,
    has_floats: bool,
}

/// Spreads 32 bits over the 64 that the table takes its places and tags from.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Names {
    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn get(&self, number: u32) -> &str {
        &self.names[number as usize]
    }

    pub(super) fn into_vec(self) -> Vec<Box<str>> {
        if self.has_integers && self.has_floats {
            self.names.iter().map(|name| key(name).into()).collect()
        } else {
            self.names
        }
    }

    pub(super) fn find(&self, name: &str) -> Option<u32> {
        self.find_key(key(&normalised(name)))
    }

    fn find_key(&self, wanted: &str) -> Option<u32> {
        if let Some(value) = direct(wanted) {
            return self.by_value.get(value).copied().filter(|&number| number != UNSEEN);
        }
        let hash = FxBuildHasher.hash_one(wanted) as u32;
        let found = self.by_hash.find(spread(hash), |&(own, number)| own == hash && key(self.get(number)) == wanted);
        found.map(|&(_, number)| number)
    }

    /// The number of a name, which is the next one if the name is new.
    #[inline]
    pub(super) fn number(&mut self, name: &str) -> u32 {
        match direct(name).and_then(|value| self.by_value.get(value)) {
            Some(&number) if number != UNSEEN && self.has_integers => number,
            _ => self.find_or_add(&normalised(name)),
        }
    }

    /// Empties a batch, and gives the number of each of its names.
    pub(super) fn number_all(&mut self, batch: &mut Batch) -> Vec<u32> {
        let likely = |name: &Waiting| match name {
            Waiting::Value(value) => self.by_value.get(*value).copied().filter(|_| self.has_integers),
            Waiting::Text(range) => {
                let hash = FxBuildHasher.hash_one(&batch.text[range.clone()]) as u32;
                self.by_hash.find(spread(hash), |&(own, _)| own == hash).map(|&(_, number)| number)
            }
        };
        let mut numbers: Vec<_> = batch.names.iter().map(|name| likely(name).unwrap_or(UNSEEN)).collect();
        for (number, name) in numbers.iter_mut().zip(batch.names.drain(..)) {
            match name {
                Waiting::Value(_) if *number != UNSEEN => {}
                Waiting::Value(value) => *number = self.number(&value.to_string()),
                Waiting::Text(range) if *number != UNSEEN && self.get(*number) == &batch.text[range.clone()] => {}
                Waiting::Text(range) => *number = self.number(&batch.text[range]),
            }
        }
        batch.text.clear();
        numbers
    }

    fn find_or_add(&mut self, name: &str) -> u32 {
        let key = key(name);
        self.has_floats |= name.len() != key.len();
        self.has_integers = self.has_integers || whole_number(name).is_some();
        if let Some(number) = self.find_key(key) {
            return number;
        }
        let number = self.names.len() as u32;
        self.names.push(name.into());
        if let Some(value) = direct(key) {
            self.by_value.resize(self.by_value.len().max(value + 1), UNSEEN);
            self.by_value[value] = number;
        } else {
            let hash = FxBuildHasher.hash_one(key) as u32;
            self.by_hash.insert_unique(spread(hash), (hash, number), |&(hash, _)| spread(hash));
        }
        number
    }
}
