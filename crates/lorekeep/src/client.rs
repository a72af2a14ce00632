//! Calls the server, local or remote, for the bridge and the CLI.

use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use lorekeep_engine::{SecretHash, random_bits};
use lorekeep_server::API;
use lorekeep_types::{BatchSaved, CheckoutState, Labels, Object, Seen, Zone};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use crate::config::Config;
use crate::connection::{Connection, Reply, Unreachable, is_a_gateway_error};
use crate::daemon::{self, Reason};
use crate::folder::DataFolder;
use crate::offline::{Kept, LastBriefing, Outbox};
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

/// Nobody waits for a report, so one that takes longer than this is given up.
const REPORT_TIMEOUT: Duration = Duration::from_millis(250);

/// For this long after a remote server could not be reached, a call to it is tried only once.
const RECENT_FAILURE: Duration = Duration::from_secs(30);

type Headers = Vec<(String, String)>;

/// Finds the server, starts it if need be, and finds it again after a restart.
pub(crate) struct Client {
    config: Config,
    /// These are sent with each call.
    pub(crate) labels: Labels,
    connection: Option<Connection>,
    timeout: Duration,
    /// No call to a remote server goes on past this.
    deadline: Option<Instant>,
    failed_at: Option<Instant>,
    may_start_server: bool,
}

impl Client {
    /// Calls as the client `name`. It is in no project until it enters a place.
    pub(crate) fn named(config: Config, name: &str) -> Self {
        let (user, device) = config.identity(true);
        let timezone = config.timezone.clone();
        let labels =
            Labels { client: Some(name.to_owned()), user, device, timezone, ..Labels::default() };
        Self {
            config,
            labels,
            connection: None,
            timeout: CALL_TIMEOUT,
            deadline: None,
            failed_at: None,
            may_start_server: true,
        }
    }

    /// This client works on the store as a whole, so it waits longer.
    pub(crate) fn for_transfer(config: Config) -> Self {
        Self { timeout: TRANSFER_TIMEOUT, ..Self::new(config) }
    }

    /// This client syncs linked folders, which is no agent's work.
    pub(crate) fn for_links(config: Config) -> Self {
        let mut client = Self::named(config, "link");
        client.labels.is_unlogged = true;
        client
    }

    pub(crate) fn new(config: Config) -> Self {
        Self::named(config, "cli")
    }

    /// This client syncs linked folders in the local server's own process, so it must never start another.
    pub(crate) fn within_server(mut config: Config) -> Self {
        config.url = None;
        Self { may_start_server: false, ..Self::for_links(config) }
    }

    /// This client gives up on a remote server in time to do without it.
    pub(crate) fn with_deadline(self, deadline: Instant) -> Self {
        Self { deadline: self.config.url.is_some().then_some(deadline), ..self }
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

    /// People paste the address that they gave their MCP client.
    pub(crate) fn remote_url(&self) -> Option<&str> {
        Some(self.config.url.as_ref()?.trim_end_matches("/mcp"))
    }

    /// What is kept for a remote server belongs to one token, since another may stand for someone else.
    pub(crate) fn token_hash(&self) -> Option<String> {
        Some(SecretHash::of(self.remote_url().and(self.config.token.as_ref())?).file_name())
    }

    /// A local server is started when it is needed, so only a remote one has an outbox.
    pub(crate) fn outbox(&self) -> Option<Outbox> {
        Some(Outbox::new(self.folder(), self.remote_url()?, &self.token_hash()?))
    }

    /// Returns the place for the briefing on a project, or else on the folder's, if the server is remote.
    pub(crate) fn last_briefing(&self, project: Option<&str>) -> Option<LastBriefing> {
        let of_folder = json!([self.labels.project, self.labels.name]);
        let key =
            json!([self.remote_url()?, self.config.token, project.map_or(of_folder, Value::from)]);
        Some(LastBriefing::new(self.folder(), &key.to_string()))
    }

    pub(crate) fn connect(&mut self) -> Result<&Connection> {
        let connection = match (self.connection.take(), self.remote_url(), &self.config.token) {
            (Some(connection), ..) => connection,
            (None, Some(url), Some(token)) => Connection::new(url, token, false),
            _ if !self.may_start_server => {
                daemon::running(self.folder()).context("the server does not run")?.connection()
            }
            _ => daemon::ensure(&self.config, Reason::Needed)?.0.connection(),
        };
        Ok(self.connection.insert(connection))
    }

    /// Sends what waits in the outbox.
    pub(crate) fn deliver(&mut self) -> Result<()> {
        self.outbox().map_or(Ok(()), |outbox| outbox.deliver(self.connect()?, || CALL_TIMEOUT))
    }

    /// One call, however many tries it takes.
    pub(crate) fn send(
        &mut self,
        method: &str,
        path: &str,
        more: Vec<(&str, String)>,
        body: &[u8],
    ) -> Result<Reply> {
        let key = (method != "GET").then(new_key).transpose()?;
        let headers = self.headers(more, key)?;
        self.exchange(method, path, &headers, body, Reply::read)
    }

    /// Posts a write that can wait. If a remote server cannot be reached, the error is [`Kept`]. The write
    /// takes effect once, even if another process makes it for the same `occasion`.
    pub(crate) fn save(
        &mut self,
        path: &str,
        more: Vec<(&str, String)>,
        body: &[u8],
        occasion: Option<&Value>,
    ) -> Result<Reply> {
        // The server refuses a key that comes with another request, so all of it is in the key.
        let request = json!([
            occasion,
            self.labels.by_header().map(|(_, label)| label),
            path,
            String::from_utf8_lossy(body)
        ]);
        let key = occasion
            .map_or_else(new_key, |_| Ok(SecretHash::of(&request.to_string()).to_string()))?;
        let headers = self.headers(more, Some(key))?;
        let kept = self.outbox().map(|outbox| outbox.add(path, &headers, body));
        // A full disk here is no reason to keep a save from a server that is there.
        let kept = kept.and_then(|kept| {
            kept.inspect_err(|error| tracing::warn!(%error, "cannot keep a save")).ok()
        });
        match (self.exchange("POST", path, &headers, body, Reply::read), kept) {
            (Err(error), Some(_)) => Err(error.context(Kept)),
            (outcome, kept) => kept.map_or(Ok(()), |kept| kept.finish()).and(outcome),
        }
    }

    /// `path` is under [`API`].
    pub(crate) fn download(&mut self, path: &str) -> Result<impl Read + use<>> {
        let headers = self.headers(Vec::new(), None)?;
        let response = self.exchange("GET", &format!("{API}{path}"), &headers, &[], Ok)?;
        ensure!(response.status() == 200, Reply::read(response)?.problem());
        Ok(response.into_body().into_reader())
    }

    fn headers(
        &mut self,
        mut headers: Vec<(&str, String)>,
        key: Option<String>,
    ) -> Result<Headers> {
        let labels = self.labels.by_header().into_iter();
        headers.extend(labels.filter_map(|(name, label)| Some((name, encode(label.as_ref()?)))));
        headers.push((Zone::HEADER, self.labels.timezone.name().to_owned()));
        headers.extend(self.labels.is_unlogged.then(|| (Labels::LOG_HEADER, "off".to_owned())));
        headers.extend(self.labels.seen.as_ref().map(|seen| (Seen::HEADER, seen.to_string())));
        let checkout = self.labels.checkout.as_ref().map(serde_json::to_string).transpose()?;
        let checkout = checkout.map(|json| utf8_percent_encode(&json, IN_JSON_HEADER).to_string());
        headers.extend(checkout.map(|json| (CheckoutState::HEADER, json)));
        headers.extend(key.map(|key| (IDEMPOTENCY_KEY, key)));
        Ok(headers.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// What waits in the outbox goes first, so that a recall finds it. A reply that is cut off while `read`
    /// takes it in is asked for again.
    fn exchange<T>(
        &mut self,
        method: &str,
        path: &str,
        headers: &Headers,
        body: &[u8],
        read: fn(Response<Body>) -> Result<T, ureq::Error>,
    ) -> Result<T> {
        let (limit, deadline, is_local) = (self.timeout, self.deadline, self.config.url.is_none());
        let timeout = || {
            deadline.map_or(limit, |deadline| deadline.saturating_duration_since(Instant::now()))
        };
        if let Some(outbox) = self.outbox() {
            outbox.deliver(self.connect()?, timeout)?;
        }
        let is_hurried = deadline.is_some()
            || self.failed_at.take().is_some_and(|time| time.elapsed() < RECENT_FAILURE);
        let mut pauses =
            RETRY_DELAYS.iter().filter(|pause| is_local || !is_hurried || pause.is_zero());
        loop {
            let connection = self.connect()?;
            let (outcome, unreachable) = (
                connection.send(method, path, headers, body, timeout()),
                Unreachable(connection.url.clone()),
            );
            let status = outcome.as_ref().map_or(0, |reply| reply.status().as_u16());
            if !is_local && is_a_gateway_error(status) {
                return Err(anyhow!(outcome.and_then(Reply::read)?.problem()).context(unreachable));
            }
            // A restarted daemon has a new pairing token.
            let (has_restarted, outcome) = (is_local && status == 401, outcome.and_then(read));
            let is_lost =
                outcome.as_ref().is_err_and(|error| !matches!(error, ureq::Error::Timeout(_)));
            let Some(pause) = pauses.next().filter(|_| has_restarted || is_lost) else {
                self.failed_at = outcome.is_err().then(Instant::now);
                return outcome.context(unreachable);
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

    /// Posts what the server may as well do without. It is tried once, and not after a call that failed.
    pub(crate) fn report(&mut self, path: &str, body: &impl Serialize) {
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = left.map_or(REPORT_TIMEOUT, |left| left.min(REPORT_TIMEOUT));
        let mut send = || -> Result<Value> {
            let headers = self.headers(Vec::new(), None)?;
            ensure!(self.failed_at.is_none(), "the last call did not get through");
            let (path, body) = (format!("{API}{path}"), serde_json::to_vec(body)?);
            let reply = self.connect()?.send("POST", &path, &headers, &body, timeout);
            Reply::read(reply?)?.parsed()
        };
        if let Err(error) = send() {
            tracing::debug!(error = format!("{error:#}"), path, "a report was not taken");
        }
    }

    /// Saves memories as [`Self::save`] does. A batch does not wait for the model.
    pub(crate) fn save_batch(
        &mut self,
        memories: &[Value],
        occasion: Option<&Value>,
    ) -> Result<BatchSaved> {
        let body = json!({"memories": memories}).to_string();
        self.save(&format!("{API}/memories/batch"), Vec::new(), body.as_bytes(), occasion)?.parsed()
    }
}

fn new_key() -> Result<String> {
    Ok(format!("{:016x}{:016x}", random_bits()?, random_bits()?))
}

/// Makes text safe in a header or in a segment of a path.
pub(crate) fn encode(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// Writes arguments as a query string, with its question mark if there are any.
pub(crate) fn query_string(arguments: &Object) -> String {
    let pairs = arguments.iter().map(|(name, value)| format!("{name}={}", encode_value(value)));
    String::from_iter(
        pairs
            .enumerate()
            .map(|(index, pair)| format!("{}{pair}", if index == 0 { '?' } else { '&' })),
    )
}

pub(crate) fn encode_value(value: &Value) -> String {
    encode(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}
