//! One server, with the token for it, and what it answers.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, anyhow};
use lorekeep_types::Error;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::{Request, Response};
use ureq::{Agent, Body};

/// As an error's context, this says that trying later may help.
#[derive(Debug)]
pub(crate) struct Unreachable(pub(crate) String);

impl fmt::Display for Unreachable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot reach the server at {}", self.0)
    }
}

/// A proxy answers with one of these while the server behind it is down.
pub(crate) fn is_a_gateway_error(status: u16) -> bool {
    matches!(status, 502..=504)
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
}

impl Reply {
    pub(crate) fn read(mut response: Response<Body>) -> Result<Self, ureq::Error> {
        let body = response.body_mut().with_config().limit(u64::MAX).read_to_vec()?;
        Ok(Self { status: response.status().as_u16(), body })
    }

    pub(crate) fn parsed<T: DeserializeOwned>(&self) -> Result<T> {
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

#[derive(Clone)]
pub(crate) struct Connection {
    agent: Agent,
    pub(crate) url: String,
    token: String,
}

impl Connection {
    pub(crate) fn new(url: &str, token: &str, is_local: bool) -> Self {
        // A redirect would drop the token and the body, and fail less clearly.
        let config = lorekeep_models::agent_config(url).max_redirects(0);
        let config = if is_local { config.proxy(None) } else { config };
        Self { agent: config.build().new_agent(), url: url.to_owned(), token: token.to_owned() }
    }

    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(String, String)],
        body: &[u8],
        timeout: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json");
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let request =
            self.agent.configure_request(request.body(body)?).timeout_global(Some(timeout)).build();
        self.agent.run(request)
    }
}
