//! The messages that the bridge has accepted and not yet answered, and which of them were cancelled.

use std::collections::VecDeque;

use lorekeep_types::limits;
use parking_lot::{Condvar, Mutex};
use serde_json::Value;

/// Past either, stdin is not read on, and so a cancellation waits its turn.
const WAITING_BYTES: usize = 4 * limits::REQUEST_BYTES;
const WAITING_MESSAGES: usize = 10_000;

/// The requests of one message, which may be a batch.
struct Requests {
    ids: Vec<Value>,
    cancelled: Vec<Value>,
}

impl Requests {
    fn cancel(&mut self, id: &Value) {
        if self.ids.contains(id) && !self.cancelled.contains(id) {
            self.cancelled.push(id.clone());
        }
    }

    fn are_all_cancelled(&self) -> bool {
        !self.cancelled.is_empty() && self.ids.iter().all(|id| self.cancelled.contains(id))
    }
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(Vec<u8>, Requests)>,
    waiting_bytes: usize,
    /// The worker is answering these.
    current: Option<Requests>,
    has_lost_its_worker: bool,
}

impl State {
    fn is_full(&self) -> bool {
        self.waiting_bytes >= WAITING_BYTES || self.waiting.len() >= WAITING_MESSAGES
    }

    fn requests(&mut self) -> impl Iterator<Item = &mut Requests> {
        self.current.iter_mut().chain(self.waiting.iter_mut().map(|(_, requests)| requests))
    }
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

impl Queue {
    /// A cancellation takes effect at once, ahead of all that waits. False if nothing will answer.
    pub(super) fn accept(&self, message: Vec<u8>) -> bool {
        let (parts, is_a_batch) = match serde_json::from_slice(&message).unwrap_or_default() {
            Value::Array(parts) => (parts, true),
            one => (vec![one], false),
        };
        let (cancellations, others): (Vec<_>, Vec<_>) = parts
            .into_iter()
            .partition(|part| part["method"] == "notifications/cancelled" && part["id"].is_null());
        let ids = others.into_iter().map(|part| part["id"].clone()).filter(|id| !id.is_null());
        let mut own = Requests { ids: ids.collect(), cancelled: Vec::new() };
        let mut state = self.state.lock();
        for cancellation in &cancellations {
            let id = &cancellation["params"]["requestId"];
            state.requests().chain([&mut own]).for_each(|requests| requests.cancel(id));
        }
        // The server keeps no session, so it has no use for a cancellation.
        if is_a_batch || cancellations.is_empty() {
            self.changed
                .wait_while(&mut state, |state| state.is_full() && !state.has_lost_its_worker);
            state.waiting_bytes += message.len();
            state.waiting.push_back((message, own));
        }
        self.changed.notify_all();
        !state.has_lost_its_worker
    }

    /// Returns false if the worker has panicked.
    pub(super) fn wait_until_answered(&self) -> bool {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| {
            !state.has_lost_its_worker && state.requests().any(|owed| !owed.are_all_cancelled())
        });
        !state.has_lost_its_worker
    }

    pub(super) fn worker(&self) -> Worker<'_> {
        Worker(self)
    }
}

/// The thread that answers the messages holds this.
pub(super) struct Worker<'a>(&'a Queue);

impl Worker<'_> {
    /// Ends the work on the last message, and waits for the next that was not cancelled.
    pub(super) fn take(&self) -> Vec<u8> {
        let Queue { state, changed } = self.0;
        let mut state = state.lock();
        state.current = None;
        loop {
            changed.notify_all();
            let Some((message, requests)) = state.waiting.pop_front() else {
                changed.wait(&mut state);
                continue;
            };
            state.waiting_bytes -= message.len();
            if !requests.are_all_cancelled() {
                state.current = Some(requests);
                return message;
            }
        }
    }

    /// Drops the cancelled parts of the reply to the message that was last taken.
    pub(super) fn uncancelled(&self, mut reply: Value) -> Option<Value> {
        let state = self.0.state.lock();
        let requests = state.current.as_ref().filter(|requests| !requests.are_all_cancelled())?;
        if let Value::Array(replies) = &mut reply {
            replies.retain(|reply| !requests.cancelled.contains(&reply["id"]));
        }
        Some(reply)
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.0.state.lock().has_lost_its_worker = true;
        self.0.changed.notify_all();
    }
}
