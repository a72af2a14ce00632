//! The rest of the server is tested through the binary, which has no settings for these bounds.
#![allow(clippy::unwrap_used)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use lorekeep_engine::{Engine, Keys, SecretHash};
use lorekeep_models::Hub;
use lorekeep_server::{Bounds, Extensions, Options, serve};
use lorekeep_store::Store;
use lorekeep_testkit::{TestDatabase, eventually};
use lorekeep_types::Permission;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

const SHORT: Duration = Duration::from_millis(50);

struct Server {
    address: SocketAddr,
    shutdown: CancellationToken,
    _parts: (Runtime, TestDatabase),
}

impl Server {
    /// It takes the tokens `one` and `two`.
    fn with(bounds: Bounds) -> Self {
        let (database, runtime) = (TestDatabase::sqlite(), Runtime::new().unwrap());
        let keys = Keys {
            pairing_token: Some(SecretHash::of("one")),
            configured_token: Some((SecretHash::of("two"), vec![Permission::Read])),
            login: None,
        };
        let options = lorekeep_engine::Options {
            keys,
            ..lorekeep_engine::Options::new(Hub::new("unused".into()))
        };
        let engine =
            Engine::start(Store::open(&database.location(), None).unwrap(), options).unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, shutdown) = (listener.local_addr().unwrap(), CancellationToken::new());
        runtime.spawn(serve(
            listener,
            Arc::new(engine),
            Options { bounds, ..Options::default() },
            Extensions::default(),
            shutdown.clone(),
        ));
        Self { address, shutdown, _parts: (runtime, database) }
    }

    fn send(&self, bytes: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.write_all(bytes.as_bytes()).unwrap();
        stream
    }

    /// The body is `length` spaces, of which `sent` are.
    fn request(&self, line: &str, token: &str, (sent, length): (usize, usize)) -> TcpStream {
        let head = format!(
            "{line} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\ncontent-length: {length}"
        );
        self.send(&format!("{head}\r\n\r\n{}", " ".repeat(sent)))
    }

    fn stream(&self, token: &str) -> TcpStream {
        self.request("GET /sse", token, (0, 0))
    }
}

fn lines(stream: &TcpStream) -> impl Iterator<Item = String> {
    BufReader::new(stream).lines().map(Result::unwrap)
}

/// The status, and whether it says when to retry.
fn answer(stream: &TcpStream) -> (u16, bool) {
    let head: Vec<_> = lines(stream).take_while(|line| !line.is_empty()).collect();
    (head[0][9..12].parse().unwrap(), head.iter().any(|line| line.starts_with("retry-after: ")))
}

#[test]
fn an_idle_event_stream_gets_keepalives_and_ends_at_shutdown() {
    let server = Server::with(Bounds { keepalive: SHORT, ..Bounds::default() });
    let stream = server.stream("one");
    let mut lines = lines(&stream);
    assert!(lines.any(|line| line == "event: endpoint"));
    assert_eq!(lines.by_ref().filter(|line| line.starts_with(':')).take(3).count(), 3);
    server.shutdown.cancel();
    assert!(lines.any(|line| line == "0"), "the last chunk");
}

#[test]
fn a_client_that_stalls_anywhere_is_cut_off() {
    let second = Duration::from_secs(1);
    let server = Server::with(Bounds {
        idle: second,
        transfer: SHORT,
        stream_idle: SHORT,
        ..Bounds::default()
    });
    let stalled = ["", "GET /health HTTP/1.1\r\nhost: local", "GET /health HTTP/1.1\r\n\r\n"];
    for mut stream in stalled.map(|sent| server.send(sent)) {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    for line in ["POST /api/v1/search", "POST /mcp"] {
        assert_eq!(answer(&server.request(line, "one", (5, 10))).0, 408);
    }
    assert!(lines(&server.stream("one")).any(|line| line == "0"));
}

#[test]
fn streams_are_limited_for_each_token_and_in_all() {
    let server = Server::with(Bounds { streams: 3, streams_per_caller: 2, ..Bounds::default() });
    let open = |token| {
        let stream = server.stream(token);
        (answer(&stream), stream)
    };
    let streams = ["one", "one", "one", "two", "two"].map(open);
    assert_eq!(
        streams.each_ref().map(|(answer, _)| *answer),
        [(200, false), (200, false), (429, true), (200, false), (503, true)]
    );
    drop(streams);
    eventually("there is room again", || (open("one").0.0 == 200).then_some(()));
}

#[test]
fn too_many_connections_get_a_retryable_error() {
    let server = Server::with(Bounds { connections: 2, ..Bounds::default() });
    let (held, probe) =
        ([server.send(""), server.send("")], || answer(&server.request("GET /health", "", (0, 0))));
    assert_eq!(probe(), (503, true));
    drop(held);
    eventually("there is room again", || (probe().0 == 200).then_some(()));
}

#[test]
fn large_bodies_wait_for_memory_and_small_ones_do_not() {
    let server = Server::with(Bounds { body_bytes: 1 << 20, ..Bounds::default() });
    let search = |bytes| answer(&server.request("POST /api/v1/search", "one", (bytes, bytes)));
    // One of the two is refused, whichever is read first.
    let held = eventually("the memory is taken", || {
        let held = server.request("POST /api/v1/search", "two", (900_000, 1_000_000));
        std::thread::sleep(SHORT);
        (search(900_000) == (503, true)).then_some(held)
    });
    assert_eq!(search(10_000).0, 200);
    drop(held);
    eventually("the memory is given back", || (search(900_000).0 == 200).then_some(()));
}
