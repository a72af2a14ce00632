//! Client ID metadata documents: a client whose id is a URL describes itself there.

use std::net::IpAddr;
use std::time::Duration;

use axum::http::Uri;
use serde_json::Value;
use ureq::Agent;
use ureq::config::Config;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

use super::public_addresses::is_public;
use crate::options::redirects;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: u64 = 16 << 10;

pub(super) fn is_document(client_id: &str) -> bool {
    redirects::parsed(client_id).is_some_and(|url| {
        url.scheme_str() == Some("https")
            && url.path() != "/"
            && !url.path().split('/').any(|segment| matches!(segment, "." | ".."))
    })
}

/// This blocks. Anyone may read the reason for a failure, so it tells nothing of the network.
pub(super) fn fetch(url: &str) -> Result<Value, &'static str> {
    fetch_from(url, Guarded(is_public))
}

fn fetch_from(url: &str, resolver: Guarded) -> Result<Value, &'static str> {
    // A proxy would look the name up for itself.
    let config = Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(TIMEOUT))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    let agent = Agent::with_parts(config.build(), DefaultConnector::default(), resolver);
    let response = agent.get(url).header("accept", "application/json").call();
    let mut response = response.map_err(|_| "it could not be fetched from a public address")?;
    if response.status() != 200 {
        return Err("its server did not answer with status 200");
    }
    let document = response.body_mut().with_config().limit(MAX_BYTES).read_json::<Value>();
    let document = document.map_err(|_| "it is not JSON of at most 16 KiB")?;
    (document["client_id"] == url).then_some(document).ok_or("its client_id is not its own URL")
}

/// The connection goes to the very addresses that were checked, so a name cannot change in between.
#[derive(Debug)]
struct Guarded(fn(IpAddr) -> bool);

impl Resolver for Guarded {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        let are_allowed = addresses.iter().all(|address| self.0(address.ip()));
        are_allowed.then_some(addresses).ok_or(ureq::Error::HostNotFound)
    }
}

#[cfg(test)]
mod tests {
    use lorekeep_testkit::{Mock, Response};
    use serde_json::json;

    use super::*;

    fn client() -> Mock {
        Mock::new(|request| {
            let own = format!("http://{}{}", request.header("host").unwrap(), request.path);
            let document = |id: &str, name: &str| {
                Response::new(200, json!({"client_id": id, "client_name": name}).to_string())
            };
            match request.path.as_str() {
                "/moved" => Response::new(302, "").with_header("location", "/own"),
                "/large" => document(&own, &"x".repeat(20_000)),
                "/other" => document("https://other.test/client", "Other"),
                _ => document(&own, "Own"),
            }
        })
    }

    #[test]
    fn nothing_is_asked_of_loopback_by_address_or_by_name() {
        let mock = client();
        for url in [mock.url.clone(), mock.url.replace("127.0.0.1", "localhost")] {
            assert!(fetch(&format!("{url}/own")).unwrap_err().contains("public address"));
        }
        assert!(mock.requests().is_empty());
    }

    #[test]
    fn a_document_must_be_small_and_at_its_own_url() {
        let mock = client();
        let get = |path| fetch_from(&format!("{}{path}", mock.url), Guarded(|ip| ip.is_loopback()));
        assert_eq!(get("/own").unwrap()["client_name"], "Own");
        for (path, reason) in [("/moved", "200"), ("/large", "16 KiB"), ("/other", "own URL")] {
            assert!(get(path).unwrap_err().contains(reason), "{path}");
        }
        assert_eq!(mock.requests().len(), 4, "no redirect is followed");
        assert!(is_document("https://a.test/client.json"));
        let others =
            ["http://a.test/c", "https://a.test", "https://u@a.test/c", "https://a.test/../c"];
        assert!(!others.into_iter().any(is_document));
    }
}
