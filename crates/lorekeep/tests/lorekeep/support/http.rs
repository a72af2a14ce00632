use serde_json::Value;
use ureq::http::{Request, Response};
use ureq::{Agent, Body};

use super::{text_of, tool_call};

#[derive(Clone)]
pub(crate) struct Http {
    pub(crate) url: String,
    agent: Agent,
    headers: Vec<(&'static str, String)>,
}

impl Http {
    pub(crate) fn new(url: &str, token: &str) -> Self {
        let agent = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .max_redirects(0)
            .build()
            .new_agent();
        Self {
            url: url.to_owned(),
            agent,
            headers: vec![("authorization", format!("Bearer {token}"))],
        }
    }

    pub(crate) fn without(&self, name: &str) -> Self {
        Self {
            headers: self.headers.iter().filter(|(known, _)| *known != name).cloned().collect(),
            ..self.clone()
        }
    }

    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut other = self.without(name);
        other.headers.push((name, value.to_owned()));
        other
    }

    pub(crate) fn open(
        &self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<Response<Body>, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        self.agent.run(
            self.headers
                .iter()
                .fold(request, |request, (name, value)| request.header(*name, value))
                .body(body)?,
        )
    }

    /// The status, and the body as JSON (null if it is not).
    #[track_caller]
    pub(crate) fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
        let mut response = self.open(method, path, body.as_ref()).unwrap();
        (response.status().as_u16(), response.body_mut().read_json().unwrap_or_default())
    }

    /// A REST call that must succeed.
    #[track_caller]
    pub(crate) fn api(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.send(
            method,
            &format!("/api/v1{path}"),
            if body.is_null() { String::new() } else { body.to_string() },
        );
        assert_eq!(status, 200, "{reply}");
        reply
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        self.api("GET", path, Value::Null)
    }

    #[track_caller]
    pub(crate) fn mcp(&self, message: Value) -> Value {
        self.send("POST", "/mcp", message.to_string()).1
    }

    #[track_caller]
    pub(crate) fn tool(&self, name: &str, arguments: Value) -> String {
        text_of(&self.mcp(tool_call(name, arguments)))
    }
}
