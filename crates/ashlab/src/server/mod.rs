//! The server behind `ashlab serve`: the transport for `ashlab_lab`.
//!
//! The owner's listener is on loopback, and its sockets need the access token. Its other routes have only what is built
//! into the program. Guests have another listener, whose only socket is that of the games, so that no route
//! needs a check of its own.

mod access_token;
mod assets;
mod explore_socket;
mod listener;
mod match_folder;
mod match_socket;
mod open_browser;
mod origin_check;
mod rate_limit;

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use ashlab_lab::explore;
use ashlab_lab::matches::MatchStore;
use axum::routing::get;
use axum::{Extension, Router, middleware};
use tokio::net::TcpListener;

use self::access_token::AccessToken;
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
    let folder = MatchFolder::open(config.matches.clone())?;
    let token = AccessToken::load_or_create(&config.matches)?;
    let url = token.added_to(&url);
    let games = match_socket::routes(MatchStore::new(folder, || Ok(getrandom::u64()?), guest_url.clone()));
    console::print(&format!("{url}\n"))?;
    if let Some(guest_url) = guest_url {
        console::print(&format!("{guest_url}\n"))?;
        console::tell("Keep the first address to yourself. The second is for friends, who reach only the games.");
    }
    console::tell("Ctrl-C stops the server.");
    if config.opens_browser && open_browser::open(&url).is_err() {
        console::tell("warning: no browser could be started, so open the address yourself");
    }
    if let Some(guests) = guests {
        let access = Access::Guests(guests.local_addr()?.ip());
        tokio::spawn(serve_routes(guests, games.clone().route(access_token::CHECK_PATH, get("true")), access));
    }
    let sockets = token.protect(games.merge(explore_socket::routes(config.explore)));
    serve_routes(own, sockets, Access::Owner).await;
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

async fn serve_routes(listener: TcpListener, routes: Router, access: Access) {
    let routes = routes
        .fallback(get(assets::file))
        .layer(middleware::from_fn_with_state(access, origin_check::check))
        .layer(Extension(access));
    listener::serve(listener, routes, access != Access::Owner).await;
}
