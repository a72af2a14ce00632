//! Who may call, and the record of calls.
//!
//! `tokens`, `oauth` and `browsers` hold credentials, of which only hashes are kept. `audit` is the log
//! of writes, and `replies` keeps results for retries.

mod audit;
mod browsers;
mod oauth;
mod replies;
mod tokens;

pub use audit::StoredEntry;
pub use browsers::{Pass, Voucher};
pub use oauth::{Credential, GrantTerms, OAuthClient, StoredGrant};
pub use replies::CallKey;
pub use tokens::{TokenHash, TokenRecord};
