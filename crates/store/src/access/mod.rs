//! Who may call, and the record of calls.
//!
//! `tokens`, `oauth` and `browsers` hold credentials, of which only hashes are kept, and `users` the people
//! whom they stand for. `audit` is the log of writes, and `replies` keeps results for retries.

mod audit;
mod browsers;
mod oauth;
mod replies;
mod tokens;
mod users;

pub use audit::StoredAuditEntry;
pub use browsers::{BrowserTokenKind, Credential};
pub use oauth::{Binding, GrantTerms, OAuthClient, OAuthTokenKind, StoredGrant};
pub use replies::IdempotencyKey;
pub use tokens::{TokenHash, TokenRecord};
pub use users::User;
