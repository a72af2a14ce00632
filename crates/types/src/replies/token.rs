//! Replies about tokens, users, sign-in links and the default caller.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Permission;
use crate::arguments::Time;

replies! {
    pub struct TokenInfo {
        pub name: String,
        pub scopes: Vec<Permission>,
        /// Null means every project.
        pub projects: Option<Vec<String>>,
        /// The user whom it stands for.
        #[serde(default)]
        pub user: Option<String>,
        /// It stands for whichever user a call names.
        #[serde(default)]
        pub any_user: bool,
        #[schemars(with = "Time")]
        pub created_at: Timestamp,
        #[schemars(with = "Option<Time>")]
        pub rotated_at: Option<Timestamp>,
        #[schemars(with = "Option<Time>")]
        pub expires: Option<Timestamp>,
    }

    /// A way to sign one browser in as the caller.
    pub struct SignInLink {
        /// Append this to the server's address. The link works once.
        pub path: String,
        #[schemars(with = "Time")]
        pub expires: Timestamp,
    }

    /// Who is taken to be calling when a connection does not say.
    #[derive(Default)]
    pub struct Defaults {
        pub user: Option<String>,
        pub device: Option<String>,
    }

    #[serde(transparent)]
    pub struct RevokedToken {
        pub info: TokenInfo,
    }

    pub struct Tokens {
        pub tokens: Vec<TokenInfo>,
    }

    pub struct UserInfo {
        pub name: String,
        /// The names of the tokens that are bound to them.
        pub tokens: Vec<String>,
        #[schemars(with = "Time")]
        pub created_at: Timestamp,
    }

    pub struct Users {
        /// Newest first.
        pub users: Vec<UserInfo>,
        pub next_cursor: Option<String>,
    }

    pub struct ErasedUser {
        pub user: String,
        pub tokens: usize,
        pub grants: usize,
        pub private_memories: u64,
        pub shared_memories: u64,
        /// The shared memories that they saved, and that stay.
        pub shared_memories_kept: u64,
    }
}

/// The only time that a token's secret is shown.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IssuedToken {
    pub token: String,
    #[serde(flatten)]
    pub info: TokenInfo,
}
