//! What a proxy may say of a request. Anyone can send its headers, so only the peer's address counts.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;
use lorekeep_types::Permission;

pub(crate) const FORWARDED_USER: &str = "x-forwarded-user";

#[derive(Debug, Clone, Default)]
pub struct Proxies {
    /// They say where a request came from.
    pub trusted: Vec<IpNet>,
    /// They also say who sent it.
    pub signing_in: Vec<IpNet>,
    /// A caller whom a proxy signs in gets these scopes.
    pub scopes: Vec<Permission>,
}

impl Proxies {
    pub(crate) fn is_proxy(&self, address: IpAddr) -> bool {
        self.signs_in(address) || self.trusted.iter().any(|network| network.contains(&address))
    }

    pub(crate) fn signs_in(&self, address: IpAddr) -> bool {
        self.signing_in.iter().any(|network| network.contains(&address))
    }

    /// Each proxy appends its own peer, so all that is left of the last stranger is that stranger's word.
    pub(crate) fn origin(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let values = headers.get_all("x-forwarded-for").into_iter();
        let mut hops = values.flat_map(|value| value.as_bytes().split(|byte| *byte == b',')).rev();
        let mut origin = peer;
        while self.is_proxy(origin)
            && let Some(hop) = hops.next().and_then(address)
        {
            origin = hop;
        }
        origin
    }
}

fn address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let with_port = || hop.parse().ok().as_ref().map(SocketAddr::ip);
    Some(hop.parse().ok().or_else(with_port)?.to_canonical())
}
