//! Accepts connections, and ends those that are too many, idle or slow.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::response::IntoResponse;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tokio_util::task::TaskTracker;

use crate::App;
use crate::failure::{Failure, overloaded};
use crate::throttle::network_of;

/// How long requests in flight get to finish at shutdown.
const DRAIN_TIME: Duration = Duration::from_secs(10);
/// Past the limit, this many connections at once are told so; the rest are only closed.
const REFUSALS: usize = 64;
const REFUSAL_TIME: Duration = Duration::from_secs(2);
const BUFFER_BYTES: usize = 64 << 10;

/// The other end of a request's connection.
#[derive(Clone, Copy)]
pub(crate) struct Peer(pub(crate) IpAddr);

/// How many are open, in all and from each network.
#[derive(Default)]
struct Open(usize, HashMap<IpAddr, usize>);

struct ConnectionPermit(Arc<Mutex<Open>>, IpAddr);

impl ConnectionPermit {
    fn take(app: &App, open: &Arc<Mutex<Open>>, peer: IpAddr) -> Option<Self> {
        let (bounds, network) = (&app.options.bounds, network_of(peer));
        let Open(all, each) = &mut *open.lock();
        let has_its_share = each.get(&network) >= Some(&bounds.connections_per_address)
            && !peer.is_loopback()
            && !app.options.proxies.is_proxy(peer);
        if has_its_share || *all >= bounds.connections {
            return None;
        }
        *all += 1;
        *each.entry(network).or_default() += 1;
        Some(Self(Arc::clone(open), network))
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        let Open(all, each) = &mut *self.0.lock();
        *all -= 1;
        if let Some(count) = each.remove(&self.1).filter(|count| *count > 1) {
            each.insert(self.1, count - 1);
        }
    }
}

pub(crate) async fn serve(listener: TcpListener, app: App, router: Router) {
    let (tasks, open) = (TaskTracker::new(), Arc::default());
    let refusals = Arc::new(Semaphore::new(REFUSALS));
    while let Some(accepted) = app.shutdown.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok((stream, peer)) => (stream, peer.ip().to_canonical()),
            Err(error) => {
                // There may be no file descriptor left, which trying again at once would not cure.
                tracing::warn!(%error, "could not accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        if let Some(permit) = ConnectionPermit::take(&app, &open, peer) {
            let serving = serve_connection(stream, Peer(peer), app.clone(), router.clone());
            tasks.spawn(async move { (serving.await, drop(permit)) });
        } else if let Ok(permit) = Arc::clone(&refusals).try_acquire_owned() {
            tokio::spawn(async move { (refuse(stream).await, drop(permit)) });
        }
    }
    drop(listener);
    tasks.close();
    if tokio::time::timeout(DRAIN_TIME, tasks.wait()).await.is_err() {
        tracing::warn!("gave up waiting for open requests");
    }
}

async fn serve_connection(stream: TcpStream, peer: Peer, app: App, router: Router) {
    if let Err(error) = stream.set_nodelay(true) {
        tracing::debug!(%error, "could not turn off Nagle's algorithm");
    }
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(app.options.bounds.transfer));
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(app.options.bounds.idle)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(Box::pin(stream)), service);
    let mut connection = pin!(connection);
    if app.shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}

async fn refuse(stream: TcpStream) {
    let service = service_fn(async |_| {
        Ok::<_, Infallible>(Failure(overloaded("too many connections are open")).into_response())
    });
    let connection = http1::Builder::new()
        .keep_alive(false)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    _ = tokio::time::timeout(REFUSAL_TIME, connection).await;
}
