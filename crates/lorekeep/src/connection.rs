//! One server, with the token for it.

use std::time::Duration;

use ureq::http::{Request, Response};
use ureq::{Agent, Body};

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
        headers: &[(&str, String)],
        body: &[u8],
        timeout: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json");
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let request =
            self.agent.configure_request(request.body(body)?).timeout_global(Some(timeout)).build();
        self.agent.run(request)
    }
}
