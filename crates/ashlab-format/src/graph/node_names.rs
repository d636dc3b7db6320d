//! Interning the names of nodes: deciding when two strings are the same name, and numbering the names.

use std::borrow::Cow;
use std::hash::BuildHasher;

use ashlab_base::Result;
use ashlab_base::clean_pasted_text::plain_character;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

use crate::table::{reserved, whole_number};

/// Names that are numbers below this are looked up by their value, which is several times as fast as hashing them.
const DIRECT_BELOW: u64 = 1 << 24;

const UNSEEN: u32 = u32::MAX;

/// A name in composed form (NFC), with plain spaces and line ends, and without invisible characters.
pub(crate) fn normalised(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && byte != b'\r') {
        return name.into();
    }
    name.replace("\r\n", "\n").chars().filter_map(plain_character).nfc().collect::<String>().trim().to_owned().into()
}

/// Whether a cell equals a word that the user typed, ignoring case.
pub(crate) fn same_name(cell: &str, typed: &str) -> bool {
    cell.eq_ignore_ascii_case(typed)
        || (!cell.is_ascii() && normalised(cell).to_lowercase() == normalised(typed).to_lowercase())
}

/// pandas writes 7 as 7.0 in a column that has an empty cell.
fn key(name: &str) -> &str {
    name.strip_suffix(".0").filter(|whole| whole_number(whole).is_some()).unwrap_or(name)
}

#[inline(always)]
fn direct_index(key: &str) -> Option<usize> {
    let has_no_padding = key.len() == 1 || !key.starts_with('0');
    whole_number(key).filter(|&number| number < DIRECT_BELOW && has_no_padding).map(|number| number as usize)
}

/// Names that are not numbered yet. In a large graph each lookup misses the cache; in a batch the misses overlap.
pub(crate) struct NameBatch {
    /// For each name, its numeric value if it is looked up directly, and otherwise `UNSEEN`.
    values: Vec<u32>,
    /// The other names, concatenated, and the offset at which each ends.
    text: String,
    ends: Vec<usize>,
}

impl NameBatch {
    pub(crate) fn with_capacity(names: usize) -> Self {
        Self { values: reserved(names), text: String::new(), ends: Vec::new() }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + self.text.len() + size_of_val(&self.ends[..])
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, [prefix, name]: [&str; 2]) {
        let value = direct_index(name).filter(|_| prefix.is_empty());
        self.values.push(value.map_or(UNSEEN, |value| value as u32));
        if value.is_none() {
            self.text.extend([prefix, name]);
            self.ends.push(self.text.len());
        }
    }
}

/// Names, numbered as they first appear.
#[derive(Default)]
pub(crate) struct NodeNames {
    names: Vec<Box<str>>,
    by_value: Vec<u32>,
    /// Each number is stored with part of its name's hash, so that a lookup rarely compares the wrong name.
    by_hash: HashTable<(u32, u32)>,
    /// Whether any name was written like 7, and any like 7.0. If both occur, all are stored like 7.
    has_integers: bool,
    has_floats: bool,
}

/// Spreads a 32-bit hash over the 64 bits from which the table takes its indices and tags.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl NodeNames {
    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn get(&self, number: u32) -> &str {
        &self.names[number as usize]
    }

    pub(crate) fn into_vec(self) -> Vec<Box<str>> {
        let is_mixed = self.has_integers && self.has_floats;
        if is_mixed { self.names.iter().map(|name| key(name).into()).collect() } else { self.names }
    }

    pub(crate) fn find(&self, name: &str) -> Option<u32> {
        self.find_key(key(&normalised(name)))
    }

    fn find_key(&self, wanted: &str) -> Option<u32> {
        if let Some(value) = direct_index(wanted) {
            return self.by_value.get(value).copied().filter(|&number| number != UNSEEN);
        }
        let hash = FxBuildHasher.hash_one(wanted) as u32;
        let found = self.by_hash.find(spread(hash), |&(own, number)| own == hash && key(self.get(number)) == wanted);
        found.map(|&(_, number)| number)
    }

    /// The number of a name, which is the next one if the name is new.
    #[inline]
    pub(crate) fn number(&mut self, name: &str) -> u32 {
        match direct_index(name).and_then(|value| self.by_value.get(value)) {
            Some(&number) if number != UNSEEN && self.has_integers => number,
            _ => self.find_or_add(&normalised(name)),
        }
    }

    /// The number of each name in a batch. `check` is called regularly with the count of names so far.
    pub(crate) fn number_all(&mut self, batch: NameBatch, check: impl Fn(usize) -> Result<()>) -> Result<Vec<u32>> {
        const GROUP: usize = 1 << 10;
        let (NameBatch { mut values, text, ends }, mut likely) = (batch, [UNSEEN; GROUP]);
        let mut words = ends.iter().scan(0, |start, &end| Some(&text[std::mem::replace(start, end)..end]));
        for group in values.chunks_mut(GROUP) {
            let mut ahead = words.clone();
            for (likely, &value) in likely.iter_mut().zip(&*group) {
                let found = if value == UNSEEN {
                    let hash = FxBuildHasher.hash_one(ahead.next().unwrap_or_default()) as u32;
                    self.by_hash.find(spread(hash), |&(stored, _)| stored == hash).map(|(_, number)| number)
                } else {
                    self.by_value.get(value as usize).filter(|_| self.has_integers)
                };
                *likely = found.copied().unwrap_or(UNSEEN);
            }
            for (value, &likely) in group.iter_mut().zip(&likely) {
                *value = match (*value == UNSEEN).then(|| words.next().unwrap_or_default()) {
                    word if likely != UNSEEN && word.is_none_or(|word| self.get(likely) == word) => likely,
                    Some(word) => self.number(word),
                    None => self.number(&value.to_string()),
                };
            }
            check(self.len())?;
        }
        Ok(values)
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
        if let Some(value) = direct_index(key) {
            self.by_value.resize(self.by_value.len().max(value + 1), UNSEEN);
            self.by_value[value] = number;
        } else {
            let hash = FxBuildHasher.hash_one(key) as u32;
            self.by_hash.insert_unique(spread(hash), (hash, number), |&(hash, _)| spread(hash));
        }
        number
    }
}
