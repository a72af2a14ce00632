//! A client and a browser that go through OAuth by hand.

use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use super::Http;

pub(crate) const PASSWORD: &str = "correct horse battery";
pub(crate) const REDIRECT: &str = "http://localhost:6274/callback";
/// The pair in RFC 7636.
pub(crate) const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

type Fields<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub(crate) struct OAuth {
    pub(crate) http: Http,
    pub(crate) id: String,
}

/// `changes` take the place of the usual fields of their names.
fn encoded(usual: Fields<'_>, changes: Fields<'_>) -> String {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(kept.chain(changes)).finish()
}

impl OAuth {
    pub(crate) fn register(http: &Http, name: &str) -> Self {
        let http = http.without("authorization");
        let metadata = json!({"client_name": name, "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"});
        let (status, client) = http.send("POST", "/oauth/register", metadata.to_string());
        assert_eq!((status, &client["token_endpoint_auth_method"]), (201, &json!("none")));
        Self { http, id: client["client_id"].as_str().unwrap().to_owned() }
    }

    pub(crate) fn at(&self, http: &Http) -> Self {
        Self { http: http.without("authorization"), ..self.clone() }
    }

    fn request(&self) -> [(&str, &str); 7] {
        [
            ("client_id", &self.id),
            ("redirect_uri", REDIRECT),
            ("response_type", "code"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("state", "a \"b\"&c"),
            ("scope", "memory:read memory:write"),
        ]
    }

    pub(crate) fn page(&self, changes: Fields<'_>) -> Response<Body> {
        self.http
            .open("GET", &format!("/oauth/authorize?{}", encoded(&self.request(), changes)), b"")
            .unwrap()
    }

    pub(crate) fn consent(&self, changes: Fields<'_>) -> Response<Body> {
        let filled =
            [&self.request()[..], &[("username", "admin"), ("password", PASSWORD)]].concat();
        self.http.open("POST", "/oauth/authorize", encoded(&filled, changes).as_bytes()).unwrap()
    }

    #[track_caller]
    pub(crate) fn code(&self, changes: Fields<'_>) -> String {
        sent_back(&self.consent(changes))["code"].as_str().unwrap().to_owned()
    }

    pub(crate) fn redeem(&self, code: &str, changes: Fields<'_>) -> (u16, Value) {
        let usual = [
            ("grant_type", "authorization_code"),
            ("client_id", &self.id),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", REDIRECT),
        ];
        self.http.send("POST", "/oauth/token", encoded(&usual, changes))
    }

    pub(crate) fn refresh(&self, tokens: &Value) -> (u16, Value) {
        self.redeem(
            "",
            &[
                ("grant_type", "refresh_token"),
                ("refresh_token", tokens["refresh_token"].as_str().unwrap()),
            ],
        )
    }

    #[track_caller]
    pub(crate) fn tokens(&self, changes: Fields<'_>) -> Value {
        self.redeem(&self.code(changes), &[]).1
    }

    #[track_caller]
    pub(crate) fn caller(&self, tokens: &Value) -> Http {
        Http::new(&self.http.url, tokens["access_token"].as_str().unwrap())
    }
}

/// The fields with which the browser is sent back to the client.
#[track_caller]
pub(crate) fn sent_back(response: &Response<Body>) -> Value {
    assert_eq!(response.status(), 303);
    let query =
        response.headers()["location"].to_str().unwrap().strip_prefix(&format!("{REDIRECT}?"));
    form_urlencoded::parse(query.unwrap().as_bytes()).collect()
}
