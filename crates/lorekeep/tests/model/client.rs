//! REST calls, which are sent again until they are answered.

use std::fmt;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;

use crate::plain::{Principal, Scope};
use crate::server::Server;
use crate::totals::Totals;

/// This only ends a run that would hang.
const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(crate) struct Call {
    method: &'static str,
    path: String,
    arguments: Value,
    key: Option<String>,
}

impl Call {
    pub(crate) fn new(method: &'static str, path: impl Into<String>, arguments: Value) -> Self {
        Self { method, path: path.into(), arguments: without_nulls(arguments), key: None }
    }

    pub(crate) fn get(path: impl Into<String>) -> Self {
        Self::new("GET", path, Value::Null)
    }

    pub(crate) fn with_key(self, key: String) -> Self {
        Self { key: Some(key), ..self }
    }

    pub(crate) fn with_key_of(self, other: &Self) -> Self {
        Self { key: other.key.clone(), ..self }
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.arguments["dry_run"] == true
    }

    /// The path with its query, and the body.
    fn encoded(&self) -> (String, String) {
        let Some(arguments) = self.arguments.as_object() else {
            return (self.path.clone(), String::new());
        };
        if !matches!(self.method, "GET" | "DELETE") {
            return (self.path.clone(), self.arguments.to_string());
        }
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(arguments.iter().map(|(name, value)| (name, text(value))));
        (format!("{}?{}", self.path, query.finish()), String::new())
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, body) = self.encoded();
        write!(f, "{} {path} {body:.400}", self.method)
    }
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(fields) => {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(name, value)| (name, without_nulls(value))).collect()
        }
        other => other,
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    /// An export comes as a list of its records.
    pub(crate) body: Value,
}

pub(crate) struct Client<'a> {
    pub(crate) server: &'a Server,
    pub(crate) totals: &'a Totals,
    /// Between them, these see all that is stored.
    pub(crate) viewers: Vec<Principal>,
    agent: Agent,
}

impl<'a> Client<'a> {
    pub(crate) fn new(server: &'a Server, totals: &'a Totals) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(TIMEOUT)).build().new_agent();
        let client = Self { server, totals, viewers: Vec::new(), agent };
        let token = client.issue_token("viewer", &[Scope::Admin], &[], true);
        let viewer = |user| Principal {
            name: "viewer".into(),
            token: token.clone(),
            user,
            is_bound: true,
            ..Principal::owner()
        };
        Self { viewers: vec![Principal::owner(), viewer("mira"), viewer("noor")], ..client }
    }

    /// Sends it once. The error says why there is no knowing whether it took effect.
    pub(crate) fn try_send(&self, who: &Principal, call: &Call) -> Result<Reply, String> {
        let (path, body) = call.encoded();
        let mut request = Request::builder()
            .method(call.method)
            .uri(format!("{}/api/v1{path}", self.server.url()))
            .header("authorization", format!("Bearer {}", who.token))
            .header("lorekeep-user", who.user);
        if let Some(key) = &call.key {
            request = request.header("idempotency-key", key);
        }
        let answer = self.agent.run(request.body(body).unwrap()).and_then(|mut response| {
            let text = response.body_mut().with_config().read_to_string()?;
            Ok((response.status().as_u16(), text))
        });
        let (status, text) = answer.map_err(|error| error.to_string())?;
        if status == 503 {
            self.totals.count(if call.key.is_some() { "failed writes" } else { "failed reads" });
            return Err(text);
        }
        let parse = |text: &str| {
            let parsed = text.parse::<Value>();
            parsed.unwrap_or_else(|error| panic!("{call} gave {status}, {error}: {text:.400}"))
        };
        let is_export = call.path == "/export" && status == 200;
        let body = if is_export { text.lines().map(parse).collect() } else { parse(&text) };
        Ok(Reply { status, body })
    }

    pub(crate) fn send(&self, who: &Principal, call: &Call) -> Reply {
        patiently(|| self.try_send(who, call).map_err(|why| format!("{call}: {why}")))
    }

    /// The body of a call that must succeed.
    #[track_caller]
    pub(crate) fn expect(&self, who: &Principal, call: &Call) -> Value {
        let Reply { status, body } = self.send(who, call);
        assert!(status == 200, "{who}: {call} gave {status} {body}");
        body
    }

    /// Returns its secret. With no projects, it covers all.
    pub(crate) fn issue_token(
        &self,
        name: &str,
        scopes: &[Scope],
        projects: &[&str],
        any_user: bool,
    ) -> String {
        let projects = Some(projects).filter(|projects| !projects.is_empty());
        let arguments =
            json!({"name": name, "scopes": scopes, "projects": projects, "any_user": any_user});
        let issued = self.expect(&Principal::owner(), &Call::new("POST", "/tokens", arguments));
        issued["token"].as_str().unwrap().to_owned()
    }
}

/// Tries until it succeeds, at ever longer intervals.
pub(crate) fn patiently<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(why) => assert!(start.elapsed() < TIMEOUT, "gave up waiting: {why}"),
        }
        let pause = start.elapsed() / 4;
        std::thread::sleep(pause.clamp(Duration::from_millis(20), Duration::from_secs(2)));
    }
}
