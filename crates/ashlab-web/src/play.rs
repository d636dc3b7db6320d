//! A session of Play, whose matches are kept in the browser. Its jobs take turns with the page's requests.

use std::collections::VecDeque;
use std::sync::Arc;

use ashlab_lab::Result;
use ashlab_lab::matches::{Client, Job, MatchStore, Session, Storage};
use ashlab_lab::protocol::Output;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::host::{milliseconds, random_word, send_bytes, send_text};

#[wasm_bindgen(raw_module = "../worker/match-storage.js")]
extern "C" {
    #[wasm_bindgen(js_name = loadMatch)]
    fn load_match(id: &str) -> Option<String>;
    /// Without a text, it removes the match.
    #[wasm_bindgen(js_name = saveMatch)]
    fn save_match(id: &str, text: Option<&str>);
    #[wasm_bindgen(js_name = listMatches)]
    fn list_matches() -> String;
}

/// The worker holds back each message until all that was saved before it is in the browser's database, and
/// tells the page itself if that fails.
struct BrowserStorage;

impl Storage for BrowserStorage {
    fn load(&self, id: &str) -> Option<String> {
        load_match(id)
    }

    fn save(&self, id: &str, text: &str) -> Result<()> {
        save_match(id, Some(text));
        Ok(())
    }

    fn remove(&self, id: &str) -> Result<()> {
        save_match(id, None);
        Ok(())
    }

    fn list(&self) -> Result<Vec<(String, u64)>> {
        Ok(serde_json::from_str(&list_matches())?)
    }
}

/// Only its own session changes a match, and that reports the change at once.
struct OnlyClient;

impl Client for OnlyClient {
    fn wake(&self) {}

    fn is_owner(&self) -> bool {
        true
    }

    fn count_new_match(&self) -> Result<()> {
        Ok(())
    }
}

#[wasm_bindgen]
pub struct Play {
    session: Session,
    /// Each with the time at which it is due.
    jobs: VecDeque<(f64, Job)>,
}

#[wasm_bindgen]
impl Play {
    #[wasm_bindgen(constructor)]
    #[expect(clippy::new_without_default, reason = "only JavaScript creates one")]
    pub fn new() -> Self {
        let random = || Ok(u64::from(random_word()) << 32 | u64::from(random_word()));
        let store = Arc::new(MatchStore::new(BrowserStorage, random, None));
        Self { session: Session::new(store, Arc::new(OnlyClient)), jobs: VecDeque::new() }
    }

    pub fn handle(&mut self, text: &str) {
        let outputs = self.session.handle(text);
        self.send(outputs);
    }

    #[wasm_bindgen(js_name = joinedId)]
    pub fn joined_id(&self) -> Option<String> {
        self.session.joined_id().map(String::from)
    }

    pub fn tick(&mut self) {
        self.jobs.retain(|(_, job)| !job.is_cancelled());
        if let Some((_, job)) = self.jobs.pop_front_if(|(due, _)| *due <= milliseconds()) {
            let outputs = self.session.finish(job.id, job.run());
            self.send(outputs);
        }
    }

    /// The milliseconds until the next tick, if one is needed.
    #[wasm_bindgen(js_name = idleTime)]
    pub fn idle_time(&self) -> Option<f64> {
        self.jobs.front().map(|(due, _)| (due - milliseconds()).max(0.0))
    }

    fn send(&mut self, outputs: Vec<Output<Job>>) {
        for output in outputs {
            match output {
                Output::Text(text) => send_text(&text),
                Output::Binary(bytes) => send_bytes(&bytes),
                Output::Job(job) => self.jobs.push_back((milliseconds() + job.delay.as_secs_f64() * 1000.0, job)),
            }
        }
    }
}
