//! Rate limits. Each replica counts for itself.

mod buckets;
mod logins;

use std::net::IpAddr;
use std::time::Duration;

use lorekeep_engine::{Principal, SecretHash};

use buckets::Buckets;
pub(crate) use buckets::{Wait, network_of};
use logins::Logins;

const MINUTE: Duration = Duration::from_secs(60);
/// One address may make this many requests a minute before it signs in.
const ANONYMOUS_RATE: u32 = 120;

pub(crate) struct Throttle {
    callers: Buckets<SecretHash>,
    /// These count the requests that have no valid token.
    pub(crate) refused: Buckets<IpAddr>,
    pub(crate) oauth: Buckets<IpAddr>,
    pub(crate) logins: Logins,
}

impl Throttle {
    /// With a `rate_limit` of 0, nothing is limited.
    pub(crate) fn new(rate_limit: u32) -> Self {
        Self {
            callers: Buckets::new(rate_limit, MINUTE),
            refused: Buckets::new(rate_limit.min(ANONYMOUS_RATE), MINUTE),
            oauth: Buckets::new(if rate_limit > 0 { ANONYMOUS_RATE } else { 0 }, MINUTE),
            logins: Logins::default(),
        }
    }

    pub(crate) fn admit(&self, who: &Principal) -> Result<(), Wait> {
        if who.is_paired() { Ok(()) } else { self.callers.take(who.identity()) }
    }
}
