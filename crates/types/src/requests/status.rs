use serde_json::Value;

use super::{Facet, Request};
use crate::args::Args;
use crate::param::Shape;
use crate::{Param, Result};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Status {
    pub project: Option<String>,
    pub by: Vec<Facet>,
}

impl Request for Status {
    fn params() -> Vec<Param> {
        let by = "Also count by these: kind, tier, date, month, tag, source, author, thread, user, \
                  device, client, token, session.";
        vec![
            Param::text("project", "Give an overview of this one."),
            Param::new("by", Shape::List, by).unlisted(),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self { project: args.name("project")?, by: args.choices("by")?.unwrap_or_default() })
    }
}
