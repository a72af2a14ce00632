use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Permission;
use crate::time::Time;

replies! {
    pub struct TokenInfo {
        pub name: String,
        pub scopes: Vec<Permission>,
        /// Null means every project.
        pub projects: Option<Vec<String>>,
        #[schemars(with = "Time")]
        pub created_at: Timestamp,
        #[schemars(with = "Option<Time>")]
        pub rotated_at: Option<Timestamp>,
        #[schemars(with = "Option<Time>")]
        pub expires: Option<Timestamp>,
    }

    pub struct Tokens {
        pub tokens: Vec<TokenInfo>,
    }
}

/// The only time that a token's secret is shown.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IssuedToken {
    pub token: String,
    #[serde(flatten)]
    pub info: TokenInfo,
}
