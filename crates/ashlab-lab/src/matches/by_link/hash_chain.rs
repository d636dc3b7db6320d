//! A player's random values, which they are bound to in advance and reveal one by one.
//!
//! Each value is the hash of the next. Publishing value 0 therefore fixes them all, and tells nothing about the later
//! ones. A link needs only the latest value, since the earlier ones follow from it.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(super) type Value = [u8; 16];

/// The first bytes of the SHA-256 of `parts`, each of which has a fixed length.
pub(super) fn hash<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    std::array::from_fn(|index| digest[index])
}

/// One value of a chain, and with it all those before.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub(super) struct Reveal {
    pub(super) index: u16,
    pub(super) value: Value,
}

impl Reveal {
    /// The values from 0 to this one. The owner's key and the index are hashed too, so no table of hashes serves twice.
    pub(super) fn values(self, key: &[u8; 32]) -> Vec<Value> {
        let mut values = vec![self.value];
        for index in (0..self.index).rev() {
            values.push(hash(&[b"ashlab chain", key, &index.to_le_bytes(), &values[values.len() - 1]]));
        }
        values.reverse();
        values
    }

    /// Whether this is `earlier`, or a later value of the same chain.
    pub(super) fn continues(self, earlier: Self, key: &[u8; 32]) -> bool {
        self.values(key).get(usize::from(earlier.index)) == Some(&earlier.value)
    }
}
