//! The names that this server answers to. Any other is a web page trying DNS rebinding.

use std::net::IpAddr;

use axum::http::Uri;
use axum::http::uri::Authority;

/// Loopback is always among them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AllowedHosts(Vec<String>);

impl AllowedHosts {
    /// Takes a name or an address, with or without a port or a scheme, and returns whether it is
    /// one.
    #[must_use]
    pub fn add(&mut self, entry: &str) -> bool {
        let host = match entry.parse::<IpAddr>() {
            Ok(address) => Some(address.to_string()),
            Err(_) => entry.parse::<Uri>().ok().and_then(|uri| uri.host().map(normal)),
        };
        let host = host.filter(|host| !host.is_empty() && !host.contains('*'));
        host.map(|host| self.0.push(host)).is_some()
    }

    pub(crate) fn allows_host(&self, header: &str) -> bool {
        !header.contains('@')
            && header.parse::<Authority>().is_ok_and(|authority| self.allows(authority.host()))
    }

    pub(crate) fn allows_origin(&self, header: &str) -> bool {
        header.split_once("://").is_some_and(|(scheme, host)| {
            matches!(scheme, "http" | "https") && self.allows_host(host)
        })
    }

    fn allows(&self, host: &str) -> bool {
        let host = normal(host);
        host == "localhost"
            || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
            || self.0.contains(&host)
    }
}

fn normal(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}
