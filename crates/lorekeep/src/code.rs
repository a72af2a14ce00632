//! Tells the server about the working tree before a call, and checks the ties in the reply.
//!
//! Nothing here fails a call. If the repository cannot be read, the call is made as from any folder.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use lorekeep_checkout::{Checkout, Subject, nearest_file};
use lorekeep_server::budget::{Fit, ShowsMemories, checked, fitted};
use lorekeep_server::{Finished, Operation, Recipient};
use lorekeep_types::requests::{Remember, Report, ReportedCheck, Request, Revise};
use lorekeep_types::{
    CheckoutState, CodeCheck, Memory, MissingPath, Text, TiedNote, TiedNotes, limits, path,
};
use serde_json::Value;

use crate::client::{Client, encode};
use crate::folder::{DataFolder, create_private_folder};
use crate::place::Place;

/// Proxies refuse a header of 8 KB.
const MAX_STATE_BYTES: usize = 6000;
/// The notes of one reply that are not checked within this time go unmarked.
const CHECK_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_HISTORIES: usize = 100;

/// The code in a client's folder, as it is during one call.
pub(crate) struct Code<'a> {
    place: &'a Place,
    checkout: Option<Checkout>,
    timeout: Duration,
    /// These have yet to be reported.
    checks: RefCell<Vec<ReportedCheck>>,
}

impl<'a> Code<'a> {
    pub(crate) fn of(place: &'a Place, data: &DataFolder) -> Self {
        let located = place.repository.as_ref().zip(place.folder.as_ref());
        let checkout = located.and_then(|(git, folder)| {
            logged(create_private_folder(&data.histories()));
            logged(Checkout::open(&git.root, folder, &data.histories()))
        });
        Self { place, checkout, timeout: CHECK_TIMEOUT, checks: RefCell::default() }
    }

    pub(crate) fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Does now what the first check would have to, and drops the lists of working trees long unused.
    pub(crate) fn prepare(&self, data: &DataFolder) {
        self.checkout.iter().for_each(Checkout::prepare);
        let mut files =
            Vec::from_iter(fs::read_dir(data.histories()).into_iter().flatten().flatten());
        files.sort_by_cached_key(|file| file.metadata().and_then(|own| own.modified()).ok());
        for file in files.iter().rev().skip(MAX_HISTORIES) {
            logged(fs::remove_file(file.path()).map_err(Into::into));
        }
    }

    /// Sets what the client's next calls say of the working tree, for an operation with these arguments.
    pub(crate) fn describe(&self, client: &mut Client, operation: &Operation, arguments: &Value) {
        let state = match operation.id {
            "remember" => Remember::parse(arguments.clone())
                .map_or_else(|_| self.for_any_write(), |save| self.for_save(&save.text())),
            "revise" => Revise::parse(arguments.clone())
                .ok()
                .and_then(|revise| self.for_revision(client, revise)),
            "end_session" | "undelete" => self.for_any_write(),
            _ if operation.finish.is_some() => self.for_read(arguments["path"].as_str()),
            _ => None,
        };
        set_state(client, state);
    }

    /// For a write whose texts are not read here. Their files are looked up in the commit when they are checked.
    pub(crate) fn describe_any_write(&self, client: &mut Client) {
        set_state(client, self.for_any_write());
    }

    pub(crate) fn describe_read(&self, client: &mut Client, path: Option<&str>) {
        set_state(client, self.for_read(path));
    }

    fn for_any_write(&self) -> Option<CheckoutState> {
        logged(self.checkout.as_ref()?.state_for_any_write())
    }

    fn for_read(&self, path: Option<&str>) -> Option<CheckoutState> {
        let checkout = self.checkout.as_ref()?;
        let former = path.and_then(|path| logged(checkout.former_names(path)));
        let (former_paths, former_folders) = former.unwrap_or_default();
        Some(CheckoutState {
            tie: Some(checkout.position()),
            former_paths,
            former_folders,
            missing: None,
        })
    }

    fn for_save(&self, text: &Text) -> Option<CheckoutState> {
        self.for_subject(&Subject {
            path: text.path.as_deref(),
            text: &text.naming_code(),
            known: Vec::new(),
        })
    }

    fn for_subject(&self, subject: &Subject<'_>) -> Option<CheckoutState> {
        match &self.checkout {
            Some(checkout) => logged(checkout.state_for(subject)).or_else(|| self.for_any_write()),
            None => {
                let missing = missing_outside_git(self.place.folder.as_ref()?, subject.path?)?;
                Some(CheckoutState { missing: Some(missing), ..CheckoutState::default() })
            }
        }
    }

    /// A revision gives only what changes, so the rest of the memory is read first.
    fn for_revision(&self, client: &mut Client, revise: Revise) -> Option<CheckoutState> {
        let (Some(checkout), true) = (&self.checkout, revise.confirms()) else {
            return self.for_any_write().or_else(|| {
                self.for_subject(&Subject {
                    path: revise.changes.path.as_deref(),
                    ..Subject::default()
                })
            });
        };
        let Some(Memory { id, mut text, at, tie, .. }) =
            logged(client.get(&format!("/memories/{}", revise.id)))
        else {
            return self.for_any_write();
        };
        let before = TiedNote {
            id,
            path: text.path.clone(),
            text: text.naming_code(),
            at,
            is_from_here: true,
            tie: tie.map(|tie| *tie),
        };
        let keeps_its_words =
            revise.content.as_ref().is_none_or(|content| *content == text.content);
        let known = if keeps_its_words { checkout.present_places(&before) } else { Vec::new() };
        let root = &self.place.repository.as_ref()?.root;
        let stored = text.path.take().map(|own| root.join(own).to_string_lossy().into_owned());
        text.title = revise.changes.title.or(text.title);
        text.content = revise.content.unwrap_or(text.content);
        self.for_subject(&Subject {
            path: revise.changes.path.or(stored).as_deref(),
            text: &text.naming_code(),
            known,
        })
    }

    /// Checks the ties in an operation's reply, unless it can have none.
    pub(crate) fn finish(
        &self,
        operation: &Operation,
        arguments: Value,
        reply: Value,
        recipient: Recipient,
    ) -> Option<Finished> {
        let finish = operation.finish.filter(|_| self.checkout.is_some())?;
        logged(finish(arguments, reply, recipient, &self.checker()).map_err(Into::into))
    }

    /// Checks the ties in a reply that was asked for with a budget of so many tokens.
    pub(crate) fn checked<T: Fit + ShowsMemories + Clone>(&self, reply: T, tokens: usize) -> T {
        checked(reply, |reply| fitted(reply, Some(tokens)), &self.checker())
    }

    fn checker(&self) -> impl Fn(&TiedNote) -> Option<CodeCheck> {
        let deadline = Instant::now() + self.timeout;
        move |note| if Instant::now() < deadline { self.check(note) } else { None }
    }

    fn check(&self, note: &TiedNote) -> Option<CodeCheck> {
        let check = self.checkout.as_ref()?.check(note)?;
        let reported = ReportedCheck { id: note.id.clone(), at: note.at, check: check.clone() };
        self.checks.borrow_mut().push(reported);
        Some(check)
    }

    /// Tells the server what the agent was shown, if anything, and what the checks so far have found.
    pub(crate) fn report(&self, client: &mut Client, shown: Option<Report>) {
        let mut report = Report { checks: self.checks.take(), ..shown.unwrap_or_default() };
        report.checks.truncate(limits::BATCH);
        report.memories.truncate(limits::BATCH);
        if report != Report::default() {
            client.report("/reports", &report);
        }
    }

    /// Checks every note of the folder's project, however long that takes.
    pub(crate) fn check_all(&self, client: &mut Client) -> Result<Vec<(TiedNote, CodeCheck)>> {
        let (mut all, mut cursor) = (Vec::new(), Some(String::new()));
        self.describe_read(client, None);
        // With no project, the server would list the notes of all.
        while let Some(after) = cursor.filter(|_| client.labels.project.is_some()) {
            let page: TiedNotes =
                client.get(&format!("/ties?limit=200&cursor={}", encode(&after)))?;
            for note in page.notes {
                let check = match &self.checkout {
                    Some(_) => self.check(&note),
                    None => note
                        .path
                        .clone()
                        .map(|path| CodeCheck { path: Some(path), ..CodeCheck::default() }),
                };
                all.extend(check.filter(|check| check.path.is_some()).map(|check| (note, check)));
            }
            self.report(client, None);
            cursor = page.next_cursor;
        }
        Ok(all)
    }
}

/// The files that are named last are left out of a tie that is too long for a header.
fn set_state(client: &mut Client, mut state: Option<CheckoutState>) {
    let size = |state: &CheckoutState| {
        serde_json::to_string(state).map_or(0, |json| {
            json.chars().map(|c| if c.is_ascii() { 1 } else { 3 * c.len_utf8() }).sum()
        })
    };
    while let Some(own) = state.as_mut().filter(|own| size(own) > MAX_STATE_BYTES) {
        let file = own.tie.as_mut().and_then(|tie| tie.files.as_mut()?.pop());
        if file.is_none() && own.former_folders.pop().or_else(|| own.former_paths.pop()).is_none() {
            state = None;
        }
    }
    client.labels.checkout = state.map(Box::new);
}

/// Only the server knows which folder above this one is the project's top, so each is tried.
fn missing_outside_git(folder: &Path, given: &str) -> Option<MissingPath> {
    let path = path::normal(given);
    let below = path::from_top(given, "", &[path::normal(&folder.to_string_lossy())]);
    let is_missing =
        !path::is_absolute(&below) && folder.ancestors().all(|top| !top.join(&path).exists());
    is_missing.then(|| MissingPath::Nearest(nearest_file(folder, &below)))
}

fn logged<T>(outcome: Result<T>) -> Option<T> {
    outcome
        .inspect_err(|error| {
            tracing::debug!(error = format!("{error:#}"), "the code goes unchecked")
        })
        .ok()
}
