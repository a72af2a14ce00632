//! Calls the server, local or remote, for the bridge and the CLI.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use lorekeep_server::API;
use lorekeep_types::{Error, Labels};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Request, Response};
use ureq::{Agent, Body};

use crate::config::Config;
use crate::daemon::{self, Reason, Record};

const CALL_PATIENCE: Duration = Duration::from_secs(120);
/// For a backup or an export, which takes as long as the store is large.
const TRANSFER_PATIENCE: Duration = Duration::from_hours(12);
/// Before each further try. A call that did arrive is safe to send again: a repeated save is the
/// same memory, a second session or backup does no harm, and a token whose reply was lost is refused by name and can be rotated.
const PAUSES: [Duration; 4] = [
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
    fn read(mut response: Response<Body>) -> Result<Self> {
        let body = response.body_mut().with_config().limit(u64::MAX).read_to_vec();
        Ok(Self {
            status: response.status().as_u16(),
            body: body.context("the server's reply was cut off")?,
        })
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

/// One server, with the token for it.
pub(crate) struct Connection {
    agent: Agent,
    pub(crate) url: String,
    token: String,
}

impl Connection {
    fn new(url: &str, token: &str, is_local: bool) -> Self {
        // A redirect would drop the token and the body, and fail less clearly.
        let config = lorekeep_models::agent_config(url).max_redirects(0);
        let config = if is_local { config.proxy(None) } else { config };
        Self { agent: config.build().new_agent(), url: url.to_owned(), token: token.to_owned() }
    }

    pub(crate) fn to_local(record: &Record) -> Self {
        Self::new(&record.url, &record.pairing_token, true)
    }

    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, String)],
        body: &[u8],
        patience: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json");
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let request = self
            .agent
            .configure_request(request.body(body)?)
            .timeout_global(Some(patience))
            .build();
        self.agent.run(request)
    }
}

/// Finds the server, starts it if need be, and finds it again after a restart.
pub(crate) struct Client {
    config: Config,
    /// What is sent with each call.
    pub(crate) labels: Labels,
    connection: Option<Connection>,
    patience: Duration,
}

impl Client {
    pub(crate) fn new(config: Config) -> Self {
        let (user, device) = config.identity(true);
        let labels = Labels {
            client: Some("cli".to_owned()),
            user,
            device,
            ..crate::project::of_current_folder()
        };
        Self { config, labels, connection: None, patience: CALL_PATIENCE }
    }

    /// For work on the store as a whole, wherever it is run from.
    pub(crate) fn for_transfer(config: Config) -> Self {
        let mut client = Self { patience: TRANSFER_PATIENCE, ..Self::new(config) };
        client.labels.project = None;
        client
    }

    pub(crate) fn connect(&mut self) -> Result<&Connection> {
        let connection = match (self.connection.take(), &self.config.url, &self.config.token) {
            (Some(connection), ..) => connection,
            // People paste the address that they gave their MCP client.
            (None, Some(url), Some(token)) => {
                Connection::new(url.trim_end_matches("/mcp"), token, false)
            }
            _ => Connection::to_local(&daemon::ensure(&self.config, Reason::Needed)?.0),
        };
        Ok(self.connection.insert(connection))
    }

    pub(crate) fn send(
        &mut self,
        method: &str,
        path: &str,
        headers: Vec<(&str, String)>,
        body: &[u8],
    ) -> Result<Reply> {
        Reply::read(self.open(method, path, headers, body)?)
    }

    /// `path` is under [`API`].
    pub(crate) fn download(&mut self, path: &str) -> Result<impl Read + use<>> {
        let response = self.open("GET", &format!("{API}{path}"), Vec::new(), &[])?;
        if response.status() != 200 {
            bail!(Reply::read(response)?.problem());
        }
        Ok(response.into_body().into_reader())
    }

    fn open(
        &mut self,
        method: &str,
        path: &str,
        mut headers: Vec<(&str, String)>,
        body: &[u8],
    ) -> Result<Response<Body>> {
        let patience = self.patience;
        let labels = self.labels.by_header().into_iter();
        headers.extend(labels.filter_map(|(name, label)| Some((name, encode(label.as_ref()?)))));
        let (is_local, mut pauses) = (self.config.url.is_none(), PAUSES.iter());
        loop {
            let connection = self.connect()?;
            let outcome = connection.send(method, path, &headers, body, patience);
            let has_restarted = match &outcome {
                // A restarted daemon has a new pairing token.
                Ok(reply) => reply.status() == 401 && is_local,
                Err(error) => !matches!(error, ureq::Error::Timeout(_)),
            };
            let Some(pause) = pauses.next().filter(|_| has_restarted) else {
                return outcome
                    .with_context(|| format!("cannot reach the server at {}", connection.url));
            };
            tracing::debug!("lost the server; connecting again");
            self.connection = None;
            std::thread::sleep(*pause);
        }
    }

    /// A REST call. `path` is under [`API`].
    pub(crate) fn call<T: DeserializeOwned>(
        &mut self,
        method: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T> {
        let body = body.map(serde_json::to_vec).transpose()?.unwrap_or_default();
        self.call_with(method, path, &body)
    }

    /// For a body that is JSON already.
    pub(crate) fn call_with<T: DeserializeOwned>(
        &mut self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<T> {
        let reply = self.send(method, &format!("{API}{path}"), Vec::new(), body)?;
        let parsed =
            (reply.status == 200).then(|| serde_json::from_slice(&reply.body).ok()).flatten();
        parsed.ok_or_else(|| anyhow!(reply.problem()))
    }
}

/// For a header or a segment of a path.
pub(crate) fn encode(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
