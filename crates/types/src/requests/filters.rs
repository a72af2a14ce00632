//! The arguments that narrow a recall, a list or a bulk change.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::Time;
use crate::arguments::rules::{bare, each_field, end_of_period, shown_as_one, unlimited, unlisted};
use crate::choice::choice;
use crate::{Error, Kind, Object, Result, Scope, Tier, details};

choice! {
    /// Something that memories can be counted by.
    Facet {
        Kind = "kind",
        Tier = "tier",
        Date = "date",
        Month = "month",
        Tag = "tag",
        Source = "source",
        Author = "author",
        Thread = "thread",
        User = "user",
        Device = "device",
        Client = "client",
        Token = "token",
        Session = "session",
    }
}

/// A memory must meet all of these conditions. An empty list is no condition.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Filters {
    /// Only this kind.
    #[serde(rename = "kind")]
    #[schemars(transform = shown_as_one, transform = bare)]
    pub kinds: Vec<Kind>,
    /// Only memories with all of these.
    #[schemars(transform = bare)]
    pub tags: Vec<String>,
    /// Only memories with these values.
    #[schemars(transform = bare)]
    pub metadata: Object,
    /// Such as {"status":"open"}.
    #[schemars(transform = unlimited)]
    pub details: Object,
    /// From this date (2026-03-14 or RFC 3339).
    #[schemars(with = "Option<Time>")]
    #[schemars(transform = bare)]
    pub since: Option<Timestamp>,
    /// Up to and including this date.
    #[schemars(with = "Option<Time>", transform = end_of_period)]
    #[schemars(transform = bare)]
    pub until: Option<Timestamp>,
    /// Only memories linked to all these entities.
    #[schemars(transform = unlisted)]
    pub about: Vec<String>,
    /// Only this scope.
    #[schemars(transform = unlisted)]
    pub scope: Option<Scope>,
    /// Only this tier.
    #[schemars(transform = unlisted)]
    pub tier: Option<Tier>,
    /// Only pinned memories, or only others.
    #[schemars(transform = unlisted)]
    pub pinned: Option<bool>,
    #[serde(flatten)]
    pub origin: OriginFilters,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(transform = each_field(unlisted))]
pub struct OriginFilters {
    /// Only from this source.
    source: Option<String>,
    /// Only what this author said.
    author: Option<String>,
    /// Only from this conversation.
    thread: Option<String>,
    /// Only what this user saved.
    user: Option<String>,
    /// Only what was saved from this device.
    device: Option<String>,
    /// Only what this client saved.
    client: Option<String>,
    /// Only what was saved with the token of this name.
    token: Option<String>,
    /// Only what was saved in this session.
    session: Option<String>,
}

impl Filters {
    /// Lists the tags and the other facets that a memory must have.
    pub fn facets(&self) -> impl Iterator<Item = (Facet, &str)> {
        let OriginFilters { source, author, thread, user, device, client, token, session } =
            &self.origin;
        let others = [
            (Facet::Source, source),
            (Facet::Author, author),
            (Facet::Thread, thread),
            (Facet::User, user),
            (Facet::Device, device),
            (Facet::Client, client),
            (Facet::Token, token),
            (Facet::Session, session),
        ];
        let others =
            others.into_iter().filter_map(|(facet, value)| Some((facet, value.as_deref()?)));
        self.tags.iter().map(|tag| (Facet::Tag, tag.as_str())).chain(others)
    }

    /// Lists the names and values of the details that a memory must have.
    pub fn details(&self) -> impl Iterator<Item = (&str, &str)> {
        self.details.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
    }

    pub(super) fn validate(&mut self) -> Result<()> {
        self.details = details::filter(&self.details)?;
        match self.since.zip(self.until) {
            Some((since, until)) if since > until => Err(Error::invalid(format!(
                "since ({since}) is after until ({until:.0}), so nothing could match. Swap them."
            ))),
            _ => Ok(()),
        }
    }
}
