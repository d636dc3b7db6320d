//! All matches. Each is in storage, and is also in memory while a session watches it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::is_token;
use super::match_state::Match;
use crate::Result;

const NO_MATCH: &str = "there is no such match here";

/// Where matches are kept. An id is always 32 hexadecimal digits.
pub trait Storage: Send + Sync {
    fn load(&self, id: &str) -> Option<String>;

    /// The text holds the seed and the players' tokens, so it must stay private. It must be durable when this returns.
    fn save(&self, id: &str, text: &str) -> Result<()>;

    fn remove(&self, id: &str) -> Result<()>;

    /// The id of each match, and when it was last saved, in milliseconds since 1970.
    fn list(&self) -> Result<Vec<(String, u64)>>;
}

/// The transport's end of a session.
pub trait Client: Send + Sync {
    /// Asks for a call of [`Session::poll`](super::Session::poll). It must not block.
    fn wake(&self);

    /// Whether it is the person who runs the server.
    fn is_owner(&self) -> bool;

    /// Fails if the client has created too many matches.
    fn count_new_match(&self) -> Result<()>;
}

pub struct MatchStore {
    storage: Box<dyn Storage>,
    /// All 64 bits must be unpredictable, so that a game's seed cannot be searched for from its start.
    pub(super) secure_random: fn() -> Result<u64>,
    /// The address for guests, if they can connect.
    pub(super) guest_url: Option<String>,
    open: Mutex<HashMap<String, Weak<OpenMatch>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl MatchStore {
    pub fn new(storage: impl Storage + 'static, secure_random: fn() -> Result<u64>, guest_url: Option<String>) -> Self {
        Self { storage: Box::new(storage), secure_random, guest_url, open: Mutex::default() }
    }

    /// Returns the new match's id.
    pub(super) fn create(&self, state: &Match, token: &str, client: &dyn Client) -> Result<String> {
        client.count_new_match()?;
        let id = match &state.by_link {
            Some(by_link) => by_link.match_id(token)?,
            None => format!("{:016x}{:016x}", (self.secure_random)()?, (self.secure_random)()?),
        };
        self.storage.save(&id, &state.to_json()?).map(|()| id)
    }

    pub(super) fn new_secret(&self) -> Result<[u8; 32]> {
        let mut secret = [0; 32];
        for word in secret.as_chunks_mut().0 {
            *word = (self.secure_random)()?.to_le_bytes();
        }
        Ok(secret)
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.storage.load(id).is_some()
    }

    /// Guesses are limited by the rate of messages, so 64 bits are enough, and they keep the QR code small.
    pub(super) fn new_invitation(&self) -> Result<String> {
        Ok(format!("{:016x}", (self.secure_random)()?))
    }

    /// The id, the time and the state of each match in this player's list, the latest first.
    pub(super) fn matches_of(&self, token: &str) -> Result<impl Iterator<Item = (String, u64, Match)>> {
        let mut all = self.storage.list()?;
        all.sort_by_key(|&(_, saved_at)| std::cmp::Reverse(saved_at));
        Ok(all.into_iter().filter_map(move |(id, saved_at)| {
            let state = Match::from_json_if_listed(&self.storage.load(&id)?, token)?;
            Some((id, saved_at, state))
        }))
    }

    pub(super) fn find(&self, id: &str) -> Result<Arc<OpenMatch>> {
        let mut open = lock(&self.open);
        if let Some(found) = open.get(id).and_then(Weak::upgrade) {
            return Ok(found);
        }
        let text = is_token(id).then(|| self.storage.load(id)).flatten().ok_or(NO_MATCH)?;
        // The cause could quote the seed.
        let state = Match::from_json(&text).map_err(|_| "the file of this match is damaged, or from a later ashlab")?;
        let snapshot = Snapshot { state: Arc::new(state), version: 0, undos: 0, present: [false; 2] };
        let shared = Mutex::new(Shared { snapshot, watchers: Vec::new() });
        let found = Arc::new(OpenMatch { id: id.into(), shared, writing: Mutex::default() });
        open.retain(|_, other| other.strong_count() > 0);
        open.insert(id.into(), Arc::downgrade(&found));
        Ok(found)
    }

    /// No session sees a change until it is saved, and one that fails has no effect.
    pub(super) fn update(&self, open: &OpenMatch, change: impl FnOnce(&mut Match) -> Result<()>) -> Result<()> {
        let _writing = lock(&open.writing);
        let mut state = Match::clone(&open.snapshot().state);
        if state.is_deleted_by_all() {
            return Err(NO_MATCH.into());
        }
        change(&mut state)?;
        if state.is_deleted_by_all() {
            self.storage.remove(&open.id)?;
        } else {
            self.storage.save(&open.id, &state.to_json()?)?;
        }
        open.publish(|Shared { snapshot, .. }| {
            snapshot.undos += u32::from(state.game.moves().len() < snapshot.state.game.moves().len());
            snapshot.state = Arc::new(state);
        });
        Ok(())
    }
}

#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) state: Arc<Match>,
    /// Counts all changes.
    pub(super) version: u64,
    /// Counts the times that moves were taken back, after which a page needs all positions again.
    pub(super) undos: u32,
    /// Whether each seat's player is connected.
    pub(super) present: [bool; 2],
}

struct Shared {
    snapshot: Snapshot,
    /// Each with its player's token.
    watchers: Vec<(Arc<dyn Client>, String)>,
}

/// A match that is in memory.
pub(super) struct OpenMatch {
    pub(super) id: String,
    shared: Mutex<Shared>,
    /// Held from reading the match to saving it.
    writing: Mutex<()>,
}

impl OpenMatch {
    pub(super) fn snapshot(&self) -> Snapshot {
        lock(&self.shared).snapshot.clone()
    }

    fn publish(&self, change: impl FnOnce(&mut Shared)) {
        let shared = &mut *lock(&self.shared);
        change(shared);
        shared.snapshot.version += 1;
        let is_present =
            |side: usize| shared.watchers.iter().any(|(_, token)| shared.snapshot.state.seats_of(token)[side]);
        shared.snapshot.present = [0, 1].map(is_present);
        shared.watchers.iter().for_each(|(client, _)| client.wake());
    }
}

/// Has a client woken at each change of a match, until it is dropped.
pub(super) struct Subscription {
    pub(super) open: Arc<OpenMatch>,
    client: Arc<dyn Client>,
}

impl Subscription {
    pub(super) fn new(open: Arc<OpenMatch>, client: Arc<dyn Client>, token: &str) -> Self {
        open.publish(|shared| shared.watchers.push((Arc::clone(&client), token.into())));
        Self { open, client }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.open.publish(|Shared { watchers, .. }| {
            // A client that joins again has two entries for a moment, and the older is this one.
            if let Some(index) = watchers.iter().position(|(client, _)| Arc::ptr_eq(client, &self.client)) {
                watchers.remove(index);
            }
        });
    }
}
