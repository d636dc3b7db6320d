//! The server behind `ashlab serve`. The owner's door is on loopback and leads everywhere. The guests' door is another
//! listener, whose router has only the games, so no check can be forgotten on the way to the lab.

mod allowance;
mod assets;
mod gate;
mod guard;
mod lab;
mod play;
mod wire;

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use ashlab_core::{Pattern, ReadOptions, Settings};
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Extension, Router, middleware};
use tokio::net::TcpListener;

use self::gate::{Connection, Gate};
use self::guard::Door;
use crate::{Failure, console};

/// B3/S23. A fixed port lets a browser find its seats and its work again after a restart.
const DEFAULT_PORT: u16 = 3023;

pub(crate) struct Config {
    pub(crate) port: Option<u16>,
    pub(crate) shared: Option<IpAddr>,
    pub(crate) opens_browser: bool,
    pub(crate) matches: PathBuf,
    /// Those of the command line, with its maps and series.
    pub(crate) options: ReadOptions,
    /// It tells a page whether the server has been started anew.
    pub(crate) started: SystemTime,
    pub(crate) settings: Settings,
    /// What a new tab opens on.
    pub(crate) given: Option<Pattern>,
}

/// Runs until the process is ended. Each move is on the disk before it is acknowledged, so nothing is left to do then.
pub(crate) fn serve(config: Config) -> Result<(), Failure> {
    tokio::runtime::Runtime::new()?.block_on(listen(config))
}

async fn listen(config: Config) -> Result<(), Failure> {
    let own = bind(Ipv4Addr::LOCALHOST.into(), config.port.unwrap_or(DEFAULT_PORT), config.port.is_none()).await?;
    let (url, next_port) = (url_of(&own)?, own.local_addr()?.port().wrapping_add(1));
    let guests = match config.shared {
        Some(address) if address.is_unspecified() => {
            return Err("--share: name one address, by which friends can come".into());
        }
        Some(address) => Some(bind(address, next_port, true).await?),
        None => None,
    };
    let guest_url = guests.as_ref().map(url_of).transpose()?;
    let games = play::routes(Arc::new(play::Hall::open(config.matches.clone(), guest_url.clone())?));
    console::print(&format!("{url}\n"))?;
    if let Some(guest_url) = guest_url {
        console::print(&format!("{guest_url}\n"))?;
        console::tell("The second address is for friends who can reach it, and has only the games.");
    }
    console::tell("Ctrl-C stops the server.");
    if config.opens_browser && open::that_detached(&url).is_err() {
        console::tell("warning: no browser would open, so give the address to one yourself");
    }
    let everything = games.clone().merge(lab::routes(config));
    match guests {
        None => admit(own, everything, Door::Owner).await?,
        Some(guests) => {
            let door = Door::Guests(guests.local_addr()?.ip());
            tokio::try_join!(admit(own, everything, Door::Owner), admit(guests, games, door))?;
        }
    }
    Ok(())
}

async fn bind(address: IpAddr, port: u16, may_move: bool) -> Result<TcpListener, Failure> {
    let bound = match TcpListener::bind((address, port)).await {
        Err(error) if may_move && error.kind() == io::ErrorKind::AddrInUse => TcpListener::bind((address, 0)).await,
        bound => bound,
    };
    bound.map_err(|error| format!("cannot listen on {}: {error}", SocketAddr::from((address, port))).into())
}

fn url_of(listener: &TcpListener) -> io::Result<String> {
    Ok(format!("http://{}/", listener.local_addr()?))
}

async fn admit(listener: TcpListener, routes: Router, door: Door) -> io::Result<()> {
    let routes = routes
        .fallback(get(assets::file))
        .layer(middleware::from_fn_with_state(door, guard::check))
        .layer(Extension(door));
    let listener = Gate::new(listener, door != Door::Owner).tap_io(Connection::hurry);
    axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).await
}
