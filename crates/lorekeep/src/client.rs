//! Calls the server, local or remote, for the bridge and the CLI.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use lorekeep_engine::{SecretHash, random_bits};
use lorekeep_server::API;
use lorekeep_types::{CheckoutState, Error, Labels, Seen};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use crate::config::Config;
use crate::connection::Connection;
use crate::daemon::{self, Reason};
use crate::folder::DataFolder;
use crate::place::Place;

const IDEMPOTENCY_KEY: &str = "idempotency-key";
const IN_JSON_HEADER: &AsciiSet = &CONTROLS.add(b'%');
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
/// A backup or an export takes as long as the store is large.
const TRANSFER_TIMEOUT: Duration = Duration::from_hours(12);
/// The client waits this long before each retry. A call that did arrive is safe to send again,
/// since the server knows it by its `Idempotency-Key`.
const RETRY_DELAYS: [Duration; 4] = [
    Duration::ZERO,
    Duration::from_millis(100),
    Duration::from_millis(400),
    Duration::from_secs(1),
];

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
}

impl Reply {
    fn read(mut response: Response<Body>) -> Result<Self, ureq::Error> {
        let body = response.body_mut().with_config().limit(u64::MAX).read_to_vec()?;
        Ok(Self { status: response.status().as_u16(), body })
    }

    fn parsed<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = (self.status == 200).then(|| serde_json::from_slice(&self.body).ok());
        parsed.flatten().ok_or_else(|| anyhow!(self.problem()))
    }

    /// The server's own words, if it was our server that answered.
    pub(crate) fn problem(&self) -> String {
        #[derive(Deserialize)]
        struct Failure {
            error: Error,
        }
        serde_json::from_slice::<Failure>(&self.body).map_or_else(
            |_| format!("The server answered with status {}, and not as Lorekeep would. Check the url setting.", self.status),
            |failure| failure.error.message,
        )
    }
}

/// Finds the server, starts it if need be, and finds it again after a restart.
pub(crate) struct Client {
    config: Config,
    /// These are sent with each call.
    pub(crate) labels: Labels,
    connection: Option<Connection>,
    timeout: Duration,
}

impl Client {
    /// Calls as the client `name`. It is in no project until it enters a place.
    pub(crate) fn named(config: Config, name: &str) -> Self {
        let (user, device) = config.identity(true);
        let labels = Labels { client: Some(name.to_owned()), user, device, ..Labels::default() };
        Self { config, labels, connection: None, timeout: CALL_TIMEOUT }
    }

    pub(crate) fn new(config: Config) -> Self {
        Self::named(config, "cli")
    }

    /// This client works on the store as a whole, so it waits longer.
    pub(crate) fn for_transfer(config: Config) -> Self {
        Self { timeout: TRANSFER_TIMEOUT, ..Self::new(config) }
    }

    /// From now on, calls are made from this folder.
    pub(crate) fn enter(&mut self, folder: Option<PathBuf>) -> Result<Place> {
        let place = Place::of(folder, self.folder())?;
        place.describe(&mut self.labels);
        Ok(place)
    }

    /// An agent may work in another worktree than it was started in. A call with a `path` there is made from there.
    pub(crate) fn follow_path(&mut self, place: Place, arguments: &Value) -> Result<Place> {
        let Some(root) = arguments["path"].as_str().and_then(|path| place.other_worktree_at(path))
        else {
            return Ok(place);
        };
        let place = self.enter(Some(root))?;
        place.require_enabled().map(|()| place)
    }

    pub(crate) fn folder(&self) -> &DataFolder {
        &self.config.folder
    }

    pub(crate) fn connect(&mut self) -> Result<&Connection> {
        let connection = match (self.connection.take(), &self.config.url, &self.config.token) {
            (Some(connection), ..) => connection,
            // People paste the address that they gave their MCP client.
            (None, Some(url), Some(token)) => {
                Connection::new(url.trim_end_matches("/mcp"), token, false)
            }
            _ => daemon::ensure(&self.config, Reason::Needed)?.0.connection(),
        };
        Ok(self.connection.insert(connection))
    }

    /// One call, however many tries it takes.
    pub(crate) fn send(
        &mut self,
        method: &str,
        path: &str,
        mut headers: Vec<(&str, String)>,
        body: &[u8],
    ) -> Result<Reply> {
        if method != "GET" {
            let key = format!("{:016x}{:016x}", random_bits()?, random_bits()?);
            headers.push((IDEMPOTENCY_KEY, key));
        }
        self.exchange(method, path, headers, body, Reply::read)
    }

    /// `path` is under [`API`].
    pub(crate) fn download(&mut self, path: &str) -> Result<impl Read + use<>> {
        let response = self.exchange("GET", &format!("{API}{path}"), Vec::new(), &[], Ok)?;
        ensure!(response.status() == 200, Reply::read(response)?.problem());
        Ok(response.into_body().into_reader())
    }

    /// A reply that is cut off while `read` takes it in is asked for again.
    fn exchange<T>(
        &mut self,
        method: &str,
        path: &str,
        mut headers: Vec<(&str, String)>,
        body: &[u8],
        read: fn(Response<Body>) -> Result<T, ureq::Error>,
    ) -> Result<T> {
        let timeout = self.timeout;
        let labels = self.labels.by_header().into_iter();
        headers.extend(labels.filter_map(|(name, label)| Some((name, encode(label.as_ref()?)))));
        headers.extend(self.labels.seen.as_ref().map(|seen| (Seen::HEADER, seen.to_string())));
        let checkout = self.labels.checkout.as_ref().map(serde_json::to_string).transpose()?;
        let checkout = checkout.map(|json| utf8_percent_encode(&json, IN_JSON_HEADER).to_string());
        headers.extend(checkout.map(|json| (CheckoutState::HEADER, json)));
        let (is_local, mut pauses) = (self.config.url.is_none(), RETRY_DELAYS.iter());
        loop {
            let connection = self.connect()?;
            let outcome = connection.send(method, path, &headers, body, timeout);
            // A restarted daemon has a new pairing token.
            let has_restarted =
                is_local && outcome.as_ref().is_ok_and(|reply| reply.status() == 401);
            let outcome = outcome.and_then(read);
            let is_lost =
                outcome.as_ref().is_err_and(|error| !matches!(error, ureq::Error::Timeout(_)));
            let Some(pause) = pauses.next().filter(|_| has_restarted || is_lost) else {
                return outcome
                    .with_context(|| format!("cannot reach the server at {}", connection.url));
            };
            tracing::debug!("lost the server; connecting again");
            self.connection = None;
            std::thread::sleep(*pause);
        }
    }

    /// A REST call. `path` is under [`API`], and `body` is JSON or empty.
    pub(crate) fn call<T: DeserializeOwned>(
        &mut self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<T> {
        self.send(method, &format!("{API}{path}"), Vec::new(), body)?.parsed()
    }

    pub(crate) fn get<T: DeserializeOwned>(&mut self, path: &str) -> Result<T> {
        self.call("GET", path, &[])
    }

    pub(crate) fn post<T: DeserializeOwned>(&mut self, path: &str, body: &Value) -> Result<T> {
        self.call("POST", path, &serde_json::to_vec(body)?)
    }

    /// A REST write that takes effect once, even if another process makes it for the same `occasion`.
    pub(crate) fn post_once(
        &mut self,
        occasion: &Value,
        path: &str,
        body: &Value,
    ) -> Result<Value> {
        // The server refuses a key that comes with another request, so all of it is in the key.
        let labels = self.labels.by_header().map(|(_, label)| label);
        let key = SecretHash::of(&json!([occasion, labels, path, body]).to_string());
        let (headers, body) = (vec![(IDEMPOTENCY_KEY, key.to_string())], body.to_string());
        self.exchange("POST", &format!("{API}{path}"), headers, body.as_bytes(), Reply::read)?
            .parsed()
    }
}

/// Makes text safe in a header or in a segment of a path.
pub(crate) fn encode(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
