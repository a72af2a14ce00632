use serde_json::Value;

use super::Request;
use crate::args::Args;
use crate::param::Shape;
use crate::{Param, Result};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Status {
    pub project: Option<String>,
}

impl Request for Status {
    const PARAMS: &'static [Param] =
        &[Param::new("project", Shape::Text, "Count only this project.")];

    fn parse(arguments: Value) -> Result<Self> {
        Ok(Self { project: Args::new(arguments, Self::PARAMS)?.name("project")? })
    }
}
