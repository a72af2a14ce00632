//! Where a browser may be sent with a code.

use std::str::FromStr;

use axum::http::Uri;

const LOOPBACK: &str = "loopback";
const KNOWN: [&str; 7] = [
    LOOPBACK,
    "https://claude.ai/api/mcp/auth_callback",
    "https://chatgpt.com/connector_platform_oauth_redirect",
    "https://chatgpt.com/connector/oauth/*",
    "https://vscode.dev/redirect",
    "cursor://anysphere.cursor-mcp/oauth/callback",
    "https://www.cursor.com/agents/mcp/oauth/callback",
];
const MAX_BYTES: usize = 512;

/// Each is `loopback` or a URL, in which a closing `/*` stands for one segment.
#[derive(Debug, Clone)]
pub struct Redirects(Vec<String>);

impl Default for Redirects {
    fn default() -> Self {
        Self(KNOWN.map(str::to_owned).into())
    }
}

impl FromStr for Redirects {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut entries = Vec::new();
        for entry in list.split([',', ' ']).filter(|entry| !entry.is_empty()) {
            let fixed = entry.strip_suffix("/*").unwrap_or(entry);
            if entry == "default" {
                entries.extend(Self::default().0);
            } else if entry == LOOPBACK || parsed(fixed).is_some() && !fixed.contains('*') {
                entries.push(entry.to_owned());
            } else {
                return Err("must be default, loopback, or whole URLs, which may end in /*".into());
            }
        }
        Ok(Self(entries))
    }
}

impl Redirects {
    pub(crate) fn allows(&self, uri: &str) -> bool {
        let is_a_segment = |rest: &str| {
            !rest.is_empty()
                && rest.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
        };
        let covers = |entry: &String| match entry.strip_suffix('*') {
            Some(start) => uri.strip_prefix(start).is_some_and(is_a_segment),
            None if entry == LOOPBACK => on_loopback(uri).is_some(),
            None => matches(entry, uri),
        };
        parsed(uri).is_some() && self.0.iter().any(covers)
    }
}

/// The match is exact, except for the port on loopback, which a program picks as it runs.
pub(crate) fn matches(registered: &str, given: &str) -> bool {
    registered == given
        || on_loopback(given).is_some_and(|own| on_loopback(registered) == Some(own))
}

/// Words a redirect for the consent page.
pub(crate) fn destination(uri: &str) -> String {
    let Some(parsed) = parsed(uri) else { return uri.to_owned() };
    match (parsed.scheme_str().unwrap_or_default(), parsed.host().unwrap_or_default()) {
        (_, host) if on_loopback(uri).is_some() => format!("a program on this computer ({host})"),
        ("https", host) => host.to_owned(),
        (scheme, host) => format!("{scheme}://{host}"),
    }
}

/// Accepts only a URL that every browser reads as we do.
pub(crate) fn parsed(uri: &str) -> Option<Uri> {
    let is_plain = uri.len() <= MAX_BYTES
        && uri.bytes().all(|byte| byte.is_ascii_graphic() && !b"#\\".contains(&byte));
    let parsed = uri.parse::<Uri>().ok().filter(|uri| is_plain && uri.scheme().is_some())?;
    let port = parsed.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
    (parsed.authority()?.as_str() == format!("{}{port}", parsed.host()?)).then_some(parsed)
}

/// Returns the host, the path and the query of a loopback URL.
fn on_loopback(uri: &str) -> Option<(String, String, Option<String>)> {
    let uri = parsed(uri).filter(|uri| uri.scheme_str() == Some("http"))?;
    let host = uri.host().filter(|host| ["localhost", "127.0.0.1", "[::1]"].contains(host))?;
    Some((host.to_owned(), uri.path().to_owned(), uri.query().map(str::to_owned)))
}

#[test]
fn only_listed_redirects_are_allowed() {
    let allowed = [
        "http://localhost:6274/oauth/callback",
        "http://127.0.0.1",
        "http://[::1]:1/?a=b",
        "https://chatgpt.com/connector/oauth/Ab-3_x",
        "https://www.cursor.com/agents/mcp/oauth/callback",
        "cursor://anysphere.cursor-mcp/oauth/callback",
    ];
    let refused = [
        "http://localhost.evil.test/",
        "http://localhost:80@evil.test/",
        "http://evil.test\\@localhost/",
        "http://localhost:evil.test/",
        "http://localhost/#fragment",
        "javascript://localhost/%0Aalert(1)",
        "https://claude.ai/api/mcp/auth_callback/../../x",
        "https://claude.ai/api/mcp/auth_callback?next=x",
        "https://chatgpt.com/connector/oauth/../x",
        "https://chatgpt.com/connector/oauth/",
        "loopback",
    ];
    allowed.iter().for_each(|uri| assert!(Redirects::default().allows(uri), "{uri}"));
    refused.iter().for_each(|uri| assert!(!Redirects::default().allows(uri), "{uri}"));
    assert!(matches("http://localhost/a", "http://localhost:5/a"));
    assert!(!matches("http://localhost/a", "http://localhost/b"));
    assert!(!matches("https://a.test/", "https://a.test:5/"));
    let malformed = ["https://*", "https://*.a.test/", "a.test"];
    assert!(malformed.iter().all(|list| list.parse::<Redirects>().is_err()));
}
