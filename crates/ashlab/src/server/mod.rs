//! The server behind `ashlab serve`: the transport for `ashlab_lab`.
//!
//! The owner's listener is on loopback and has every route. Guests have another listener, whose router has only the
//! games, so that no route needs a check of its own.

mod assets;
mod connection_limit;
mod explore_socket;
mod match_folder;
mod match_socket;
mod origin_check;
mod rate_limit;

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use ashlab_lab::explore;
use ashlab_lab::matches::MatchStore;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Extension, Router, middleware};
use tokio::net::TcpListener;

use self::connection_limit::{Connection, LimitedListener};
use self::match_folder::MatchFolder;
use self::origin_check::Access;
use crate::{Failure, console};

/// B3/S23. A fixed port lets a browser find its seats and its work again after a restart.
const DEFAULT_PORT: u16 = 3023;

pub(crate) struct Config {
    pub(crate) port: Option<u16>,
    pub(crate) shared: Option<IpAddr>,
    pub(crate) opens_browser: bool,
    pub(crate) matches: PathBuf,
    pub(crate) explore: explore::Config,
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
            return Err("--share: name one address that friends can connect to".into());
        }
        Some(address) => Some(bind(address, next_port, true).await?),
        None => None,
    };
    let guest_url = guests.as_ref().map(url_of).transpose()?;
    let store = MatchStore::new(MatchFolder::open(config.matches)?, || Ok(getrandom::u64()?), guest_url.clone());
    let games = match_socket::routes(store);
    console::print(&format!("{url}\n"))?;
    if let Some(guest_url) = guest_url {
        console::print(&format!("{guest_url}\n"))?;
        console::tell("The second address is for friends who can reach it, and has only the games.");
    }
    console::tell("Ctrl-C stops the server.");
    if config.opens_browser && open::that_detached(&url).is_err() {
        console::tell("warning: no browser could be started, so open the address yourself");
    }
    let everything = games.clone().merge(explore_socket::routes(config.explore)).merge(assets::owner_routes());
    match guests {
        None => serve_routes(own, everything, Access::Owner).await?,
        Some(guests) => {
            let access = Access::Guests(guests.local_addr()?.ip());
            tokio::try_join!(serve_routes(own, everything, Access::Owner), serve_routes(guests, games, access))?;
        }
    }
    Ok(())
}

async fn bind(address: IpAddr, port: u16, may_change_port: bool) -> Result<TcpListener, Failure> {
    let bound = match TcpListener::bind((address, port)).await {
        Err(error) if may_change_port && error.kind() == ErrorKind::AddrInUse => TcpListener::bind((address, 0)).await,
        bound => bound,
    };
    bound.map_err(|error| format!("cannot listen on {}: {error}", SocketAddr::from((address, port))).into())
}

fn url_of(listener: &TcpListener) -> io::Result<String> {
    Ok(format!("http://{}/", listener.local_addr()?))
}

async fn serve_routes(listener: TcpListener, routes: Router, access: Access) -> io::Result<()> {
    let routes = routes
        .fallback(get(assets::file))
        .layer(middleware::from_fn_with_state(access, origin_check::check))
        .layer(Extension(access));
    let listener = LimitedListener::new(listener, access != Access::Owner).tap_io(Connection::disable_delay);
    axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).await
}
