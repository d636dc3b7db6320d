//! A listener that counts its connections, so that guests cannot use up the file descriptors that the owner needs.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use axum::serve::Listener;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};

const MAX_FROM_ONE_GUEST: usize = 32;
const MAX_FROM_ALL_GUESTS: usize = 160;

pub(super) struct LimitedListener {
    listener: TcpListener,
    is_for_guests: bool,
    open: Vec<Weak<IpAddr>>,
}

pub(super) struct Connection {
    stream: TcpStream,
    _slot: Arc<IpAddr>,
}

impl LimitedListener {
    pub(super) fn new(listener: TcpListener, is_for_guests: bool) -> Self {
        Self { listener, is_for_guests, open: Vec::new() }
    }
}

impl Listener for LimitedListener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            self.open.retain(|slot| slot.strong_count() > 0);
            let own = self.open.iter().filter_map(Weak::upgrade).filter(|slot| **slot == address.ip()).count();
            if own < MAX_FROM_ONE_GUEST && self.open.len() < MAX_FROM_ALL_GUESTS {
                let slot = Arc::new(address.ip());
                self.open.extend(self.is_for_guests.then(|| Arc::downgrade(&slot)));
                return (Connection { stream, _slot: slot }, address);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Connection {
    /// Without this, a small message may be held back for 40 ms by Nagle's algorithm.
    pub(super) fn disable_delay(&mut self) {
        let _ = self.stream.set_nodelay(true);
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, into)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
