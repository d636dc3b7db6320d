//! All matches. Each is a file, and is in memory only while someone looks at it.

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::spawn_blocking;

use super::bout::Bout;
use super::table::Table;
use crate::Failure;
use crate::server::allowance::Allowance;
use crate::server::wire::{Fault, is_token};

const MAX_GUEST_ADDRESSES: usize = 256;

/// For the owner, and for each address of a guest: the sockets that may be open, and the new matches in an hour.
const OWNERS_LIMITS: (usize, u32) = (1000, 2000);
const GUESTS_LIMITS: (usize, u32) = (16, 60);

const NO_SUCH_MATCH: &str = "there is no such match on this server";

/// It is held for as long as a socket is open, and shared by all from one address.
pub(super) type Ticket = Arc<Client>;

pub(in crate::server) struct Client {
    matches: Mutex<Allowance>,
    /// One client's bots and reviews wait for each other, so that they cannot crowd out another's.
    pub(super) thinking: Semaphore,
}

pub(in crate::server) struct Hall {
    folder: PathBuf,
    /// Where friends come in, if they can.
    pub(super) guest_url: Option<String>,
    tables: Mutex<HashMap<String, Weak<Table>>>,
    /// The owner has no address.
    clients: Mutex<HashMap<Option<IpAddr>, Ticket>>,
    cores: Semaphore,
}

impl Hall {
    pub(in crate::server) fn open(folder: PathBuf, guest_url: Option<String>) -> Result<Self, Failure> {
        let trial = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
        trial.map_err(|error| {
            format!("cannot keep matches in {}: {error}\nhelp: --matches names another folder", folder.display())
        })?;
        Ok(Self {
            folder,
            guest_url,
            tables: Mutex::default(),
            clients: Mutex::default(),
            cores: Semaphore::new(cores()),
        })
    }

    pub(super) fn admit(&self, guest: Option<IpAddr>) -> Option<Ticket> {
        let (sockets, matches) = if guest.is_some() { GUESTS_LIMITS } else { OWNERS_LIMITS };
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        clients.retain(|_, ticket| {
            Arc::strong_count(ticket) > 1 || ticket.matches.lock().is_ok_and(|own| !own.is_whole())
        });
        if clients.len() > MAX_GUEST_ADDRESSES && guest.is_some() && !clients.contains_key(&guest) {
            return None;
        }
        let ticket = clients.entry(guest).or_insert_with(|| {
            let matches = Mutex::new(Allowance::new(matches, Duration::from_secs(3600)));
            Arc::new(Client { matches, thinking: Semaphore::new(if guest.is_some() { 1 } else { cores() }) })
        });
        (Arc::strong_count(ticket) <= sockets).then(|| Arc::clone(ticket))
    }

    /// Waits for the client's turn, and for a core.
    pub(super) async fn turn_to_think<'a>(&'a self, client: &'a Client) -> Result<[SemaphorePermit<'a>; 2], Fault> {
        Ok([client.thinking.acquire().await?, self.cores.acquire().await?])
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    /// Gives the new match's name.
    pub(super) async fn create(&self, bout: &Bout, client: &Client) -> Result<String, Fault> {
        let allowed = client.matches.lock().unwrap_or_else(PoisonError::into_inner).take();
        allowed.map_err(|wait| format!("that is too many new matches, so wait {} seconds", wait.as_secs() + 1))?;
        let id = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
        self.save(&id, bout).await.map(|()| id)
    }

    /// The file is private, since it has the seed and the seats' secrets. It is on the disk when this returns, so a
    /// move that a page has seen outlasts a power cut.
    pub(super) async fn save(&self, id: &str, bout: &Bout) -> Result<(), Fault> {
        let (folder, path, text) = (self.folder.clone(), self.path(id), bout.stored()?);
        let write = move || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_data()?;
            file.persist(path)?;
            // The new name is part of the folder.
            #[cfg(unix)]
            std::fs::File::open(folder)?.sync_all()?;
            Ok(())
        };
        spawn_blocking(write)
            .await?
            .map_err(|error| format!("the server cannot save the match: {}", error.kind()).into())
    }

    pub(super) fn find(&self, id: &str) -> Result<Arc<Table>, Fault> {
        let mut tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(table) = tables.get(id).and_then(Weak::upgrade) {
            return Ok(table);
        }
        let text = is_token(id).then(|| std::fs::read_to_string(self.path(id)).ok()).flatten().ok_or(NO_SUCH_MATCH)?;
        // The cause could quote the seed.
        let bout = Bout::restored(&text).map_err(|_| "the file of this match is damaged, or from a later ashlab")?;
        let table = Arc::new(Table::new(id.into(), bout));
        tables.retain(|_, table| table.strong_count() > 0);
        tables.insert(id.into(), Arc::downgrade(&table));
        Ok(table)
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
