//! Who may reach the server, and how they sign in.

use std::net::IpAddr;

use anyhow::{Result, ensure};
use ipnet::IpNet;
use itertools::Itertools;
use lorekeep_server::{AllowedHosts, Options, Profile, Proxies};
use lorekeep_types::requests::NewToken;

use super::sources::Sources;
use super::values::{http_url, list, name, number, scopes, zone};

const RATE_LIMIT: u32 = 1200;

/// The local address is left empty, since it is known only once the server listens.
pub(super) fn server_options(sources: &Sources) -> Result<Options> {
    let mut allowed_hosts = sources.get("allowed_hosts", hosts)?.unwrap_or_default();
    let public_url = sources.get("public_url", http_url)?;
    let names_a_host = public_url.as_ref().is_none_or(|url| allowed_hosts.add(url));
    ensure!(names_a_host, "public_url must name one host, without wildcards");
    Ok(Options {
        allowed_hosts,
        // People paste the address that they give their MCP client.
        public_url: public_url.map(|url| url.trim_end_matches("/mcp").to_owned()),
        rate_limit: sources.get("rate_limit", number)?.unwrap_or(RATE_LIMIT),
        proxies: Proxies {
            trusted: sources.get("trusted_proxies", networks)?.unwrap_or_default(),
            signing_in: sources.get("auth_proxies", networks)?.unwrap_or_default(),
            scopes: sources.get("proxy_scopes", scopes)?.unwrap_or(NewToken::DEFAULT_SCOPES.into()),
        },
        redirects: sources.get("oauth_redirects", str::parse)?.unwrap_or_default(),
        profile: sources.get("profile", profile)?,
        timezone: sources.get("timezone", zone)?.unwrap_or_default(),
        ..Options::default()
    })
}

/// The owner's user name and password.
pub(super) fn login(sources: &Sources) -> Result<Option<(String, String)>> {
    let user = sources.get("login_user", name)?.unwrap_or_else(|| "admin".to_owned());
    Ok(sources.get("password", name)?.map(|password| (user, password)))
}

fn profile(name: &str) -> Result<&'static Profile, String> {
    let names = || lorekeep_profiles::all().map(|profile| profile.name).join(", ");
    lorekeep_profiles::named(name).ok_or_else(|| format!("must be one of {}", names()))
}

fn hosts(text: &str) -> Result<AllowedHosts, String> {
    let mut hosts = AllowedHosts::default();
    let are_valid = list(text).all(|entry| hosts.add(entry));
    let rule = "must be host names or addresses without wildcards, like nas.local";
    are_valid.then_some(hosts).ok_or_else(|| rule.to_owned())
}

fn networks(text: &str) -> Result<Vec<IpNet>, String> {
    let network = |entry: &str| {
        let network = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from));
        match network {
            Ok(network) if network.prefix_len() > 0 => Ok(network),
            Ok(_) => Err("must not cover every address, or anyone could pass for the proxy"),
            Err(_) => Err("must be addresses or networks, like 127.0.0.1 or 10.0.0.0/8"),
        }
    };
    list(text).map(network).collect::<Result<_, _>>().map_err(str::to_owned)
}
