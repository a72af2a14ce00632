use jiff::Timestamp;

use crate::args::Args;
use crate::choice::choice;
use crate::memory::check_metadata;
use crate::param::Shape;
use crate::time::Edge;
use crate::{Choice, Error, Kind, Object, Param, Result, Scope, Tier, details};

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

/// Conditions that a memory must all meet.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filters {
    /// Empty means any.
    pub kinds: Vec<Kind>,
    /// Tags, and fields such as the source or the user.
    pub values: Vec<(Facet, String)>,
    pub metadata: Object,
    pub details: Vec<(&'static str, String)>,
    pub about: Vec<String>,
    pub scope: Option<Scope>,
    pub tier: Option<Tier>,
    pub pinned: Option<bool>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

const FIELDS: [(Facet, &str); 8] = [
    (Facet::Source, "Only from this source."),
    (Facet::Author, "Only what this author said."),
    (Facet::Thread, "Only from this conversation."),
    (Facet::User, "Only what this user saved."),
    (Facet::Device, "Only what was saved from this device."),
    (Facet::Client, "Only what this client saved."),
    (Facet::Token, "Only what was saved with the token of this name."),
    (Facet::Session, "Only what was saved in this session."),
];

impl Filters {
    pub(super) fn params() -> Vec<Param> {
        let mut params = vec![
            Param::new("kind", Shape::OneOf(Kind::NAMES), "Only this kind.").bare(),
            Param::new("tags", Shape::List, "Only memories with all of these."),
            Param::new("metadata", Shape::Object, "Only memories with these values."),
            Param::new("details", Shape::Object, r#"Such as {"status":"open"}."#),
            Param::new("since", Shape::Time, "From this date (2026-03-14 or RFC 3339)."),
            Param::new("until", Shape::Time, "Up to and including this date."),
            Param::new("about", Shape::List, "Only memories linked to all these entities.")
                .unlisted(),
            Param::new("scope", Shape::OneOf(Scope::NAMES), "Only this scope.").unlisted(),
            Param::new("tier", Shape::OneOf(Tier::NAMES), "Only this tier.").unlisted(),
            Param::new("pinned", Shape::Flag, "Only pinned memories, or only others.").unlisted(),
        ];
        params.extend(FIELDS.map(|(facet, help)| Param::text(facet.name(), help).unlisted()));
        params
    }

    pub(super) fn read(args: &mut Args) -> Result<Self> {
        let tags = args.names("tags")?.unwrap_or_default();
        let mut values: Vec<_> = tags.into_iter().map(|tag| (Facet::Tag, tag)).collect();
        for (facet, _) in FIELDS {
            values.extend(args.name(facet.name())?.map(|value| (facet, value)));
        }
        let filters = Self {
            kinds: args.choices("kind")?.unwrap_or_default(),
            values,
            metadata: args.object("metadata")?.unwrap_or_default(),
            details: details::filter(&args.object("details")?.unwrap_or_default())?,
            about: args.names("about")?.unwrap_or_default(),
            scope: args.choice("scope")?,
            tier: args.choice("tier")?,
            pinned: args.maybe_flag("pinned")?,
            since: args.time("since", Edge::Start)?,
            until: args.time("until", Edge::End)?,
        };
        check_metadata("metadata", &filters.metadata)?;
        if let (Some(since), Some(until)) = (filters.since, filters.until)
            && since > until
        {
            return Err(Error::invalid(format!(
                "since ({since}) is after until ({until:.0}), so nothing could match. Swap them."
            )));
        }
        Ok(filters)
    }
}
