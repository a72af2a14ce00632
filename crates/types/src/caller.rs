//! What a caller may do, and what its connection says about it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::{CheckoutState, Seen, Tie, Zone};

choice! {
    /// One scope of a token.
    Permission {
        Read = "memory:read",
        Write = "memory:write",
        Delete = "memory:delete",
        Stats = "stats:read",
        Admin = "admin",
    }
}

/// Context that a client sends with a call. It grants nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    /// The identity of the caller's working folder: a git remote, a path, or a project's name.
    pub project: Option<String>,
    /// The top folder of its git worktree, if it is in one.
    pub root: Option<String>,
    /// Its working folder: absolute, or relative to the project's top.
    pub path: Option<String>,
    /// A hash that stays the same for one clone, whatever becomes of its remote or its folder.
    pub clone: Option<String>,
    /// The project that a `.lorekeep.toml` names. It comes with a clone, so it is only a request.
    pub name: Option<String>,
    /// The folder of that file from the worktree's top, unless it is the top.
    pub name_path: Option<String>,
    pub checkout: Option<Box<CheckoutState>>,
    pub client: Option<String>,
    pub user: Option<String>,
    /// The call must be this user's, or be refused. What it saves is private by default.
    pub for_user: Option<String>,
    pub device: Option<String>,
    pub timezone: Zone,
    /// All calls of one conversation have the same session.
    pub session: Option<String>,
    /// An agent's hooks and its bridge give the same conversation, and so share one log.
    pub conversation: Option<String>,
    /// The call stays out of the session logs, since it is no agent's or its client reports it.
    pub is_unlogged: bool,
    /// A write and its retries have the same key.
    pub idempotency_key: Option<String>,
    /// When a save was made, if it had to wait for the server.
    pub saved_at: Option<Timestamp>,
    /// What the conversation has been shown, if the client keeps track of that.
    pub seen: Option<Seen>,
    /// Where the call came from, as the server saw it. No header carries this.
    pub address: Option<std::net::IpAddr>,
    /// The address at which the caller's browser finds the server.
    pub server_url: String,
}

impl Labels {
    pub const FOR_USER_HEADER: &str = "lorekeep-for-user";
    pub const LOG_HEADER: &str = "lorekeep-log";
    pub const SAVED_AT_HEADER: &str = "lorekeep-saved-at";

    /// Returns the state of the caller's git working tree, if it is in one.
    pub fn tie(&self) -> Option<&Tie> {
        self.checkout.as_ref()?.tie.as_ref()
    }

    /// Pairs each label with the header that carries it, percent-encoded.
    pub fn by_header(&mut self) -> [(&'static str, &mut Option<String>); 11] {
        [
            ("lorekeep-project", &mut self.project),
            ("lorekeep-root", &mut self.root),
            ("lorekeep-path", &mut self.path),
            ("lorekeep-clone", &mut self.clone),
            ("lorekeep-name", &mut self.name),
            ("lorekeep-name-path", &mut self.name_path),
            ("lorekeep-client", &mut self.client),
            ("lorekeep-user", &mut self.user),
            ("lorekeep-device", &mut self.device),
            ("lorekeep-session", &mut self.session),
            ("lorekeep-conversation", &mut self.conversation),
        ]
    }
}

/// Who wrote something. Only `token` is vouched for; the rest is what the connection said.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Provenance {
    pub user: Option<String>,
    pub device: Option<String>,
    pub client: Option<String>,
    /// The token's name.
    pub token: Option<String>,
    /// The id of the session that was open.
    pub session: Option<String>,
}
