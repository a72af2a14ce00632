//! The server's settings.

mod bounds;
mod hosts;
mod proxies;
pub(crate) mod redirects;

pub use bounds::Bounds;
pub use hosts::AllowedHosts;
pub(crate) use proxies::FORWARDED_USER;
pub use proxies::Proxies;
pub use redirects::Redirects;

use lorekeep_types::Zone;

use crate::Profile;

#[derive(Clone, Default)]
pub struct Options {
    pub allowed_hosts: AllowedHosts,
    /// Where a client on this machine finds the server. Neither URL ends in a slash.
    pub local_url: String,
    pub public_url: Option<String>,
    /// Requests a minute for each token; 0 for no limit.
    pub rate_limit: u32,
    pub proxies: Proxies,
    pub redirects: Redirects,
    pub bounds: Bounds,
    /// It applies to a caller who names none.
    pub timezone: Zone,
    /// This profile is served at its product's own paths, in place of our tools.
    pub profile: Option<&'static Profile>,
}

impl Options {
    /// Agents find the server at this address, which is also the issuer of its OAuth tokens.
    pub fn url(&self) -> &str {
        self.public_url.as_ref().unwrap_or(&self.local_url)
    }
}
