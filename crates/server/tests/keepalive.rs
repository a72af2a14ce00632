//! The rest of the server is tested through the binary, which has no setting for this interval.

use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::time::Duration;

use lorekeep_engine::{Engine, Keys, SecretHash};
use lorekeep_models::Hub;
use lorekeep_server::{AllowedHosts, Options, serve};
use lorekeep_store::{Location, Store};
use tokio_util::sync::CancellationToken;

#[test]
fn an_idle_event_stream_gets_keepalives_and_ends_at_shutdown() {
    let (dir, runtime) = (tempfile::tempdir().unwrap(), tokio::runtime::Runtime::new().unwrap());
    let options = lorekeep_engine::Options {
        keys: Keys { pairing_token: Some(SecretHash::of("token")), ..Keys::default() },
        ..lorekeep_engine::Options::new(Hub::new(dir.path().into()))
    };
    let engine = Engine::start(
        Store::open(&Location::Sqlite(dir.path().join("test.db")), None).unwrap(),
        options,
    )
    .unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (url, shutdown) =
        (format!("http://{}/sse", listener.local_addr().unwrap()), CancellationToken::new());
    let options =
        Options { allowed_hosts: AllowedHosts::default(), keepalive: Duration::from_millis(10) };
    let server = runtime.spawn(serve(listener, Arc::new(engine), options, shutdown.clone()));

    let request =
        ureq::get(url).header("authorization", "Bearer token").config().proxy(None).build();
    let mut lines = BufReader::new(request.call().unwrap().into_body().into_reader())
        .lines()
        .map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "event: endpoint");
    assert_eq!(lines.by_ref().filter(|line| line.starts_with(':')).take(3).count(), 3);
    shutdown.cancel();
    assert!(lines.all(|line| line.is_empty() || line.starts_with(':')));
    runtime.block_on(server).unwrap().unwrap();
}
