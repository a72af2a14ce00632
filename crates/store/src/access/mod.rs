//! Who may call, and the record of calls.
//!
//! `tokens`, `oauth` and `browsers` hold credentials, of which only hashes are kept. `audit` is the log
//! of writes, and `replies` keeps results for retries.

mod audit;
mod browsers;
mod oauth;
mod replies;
mod tokens;

pub use audit::StoredAuditEntry;
pub use browsers::{BrowserTokenKind, Credential};
pub use oauth::{GrantTerms, OAuthClient, OAuthTokenKind, StoredGrant};
pub use replies::IdempotencyKey;
pub use tokens::{TokenHash, TokenRecord};
