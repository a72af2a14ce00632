//! What a hook works with while it answers one event.

use anyhow::Result;

use super::event::Event;
use crate::client::Client;
use crate::conversation::Conversation;
use crate::output::report;
use crate::place::Place;

pub(super) struct Hook<'a> {
    pub(super) client: Client,
    pub(super) place: Place,
    pub(super) conversation: Option<Conversation>,
    pub(super) event: &'a Event,
}

/// For a step whose failure must not keep back the rest.
pub(super) fn reported<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(report).ok()
}
