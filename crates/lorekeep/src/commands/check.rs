//! `check`: compares every note of the folder's project with its code.

use anyhow::Result;
use lorekeep_types::CodeState;

use super::here::enter_enabled;
use crate::client::Client;
use crate::code::Code;
use crate::findings::Findings;
use crate::output::{Format, print};

const ADVICE: &str = "`lorekeep revise ID --still-holds` ties a note afresh. The MCP prompt `check` has an agent go through them.";

pub(super) fn run(mut client: Client, shows_all: bool, format: Format) -> Result<()> {
    let place = enter_enabled(&mut client)?;
    let findings = Findings::new(Code::of(&place, client.folder()).check_all(&mut client)?);
    print(format, &findings, |findings| {
        let list =
            findings.text(|check| shows_all || check.state != CodeState::Current, usize::MAX);
        match (&place.repository, findings.has_flags()) {
            (None, _) => format!(
                "{list}\nThis folder is not in a git repository, so nothing can be checked."
            ),
            (_, true) => format!("{list}\n{ADVICE}"),
            _ => list,
        }
    })
}
