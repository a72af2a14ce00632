//! Finds the folder that the client works in. Editors start a server in the home folder or in their own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use lorekeep_types::path;
use parking_lot::{Condvar, Mutex};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

const REQUEST_ID: &str = "lorekeep-roots";
/// A client that has not named its roots by then is taken to have none, until it does.
const ROOTS_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
struct State {
    has_roots: bool,
    requests: u32,
    is_waiting: bool,
    roots: Vec<PathBuf>,
}

/// The thread that reads stdin takes the client's answers, while the other waits for them.
#[derive(Default)]
pub(super) struct Workspace {
    state: Mutex<State>,
    answered: Condvar,
}

impl Workspace {
    /// Asks the client for its roots, if it has any and this message is the moment for that.
    pub(super) fn observe(&self, message: &Value) {
        let mut state = self.state.lock();
        let is_due = match message["method"].as_str().unwrap_or_default() {
            "initialize" => {
                let is_known = env::var_os("CLAUDE_PROJECT_DIR").is_some();
                state.has_roots =
                    !is_known && message["params"]["capabilities"]["roots"].is_object();
                false
            }
            "notifications/initialized" | "notifications/roots/list_changed" => true,
            _ => false,
        };
        if is_due && state.has_roots {
            (state.requests, state.is_waiting) = (state.requests + 1, true);
            let id = format!("{REQUEST_ID}-{}", state.requests);
            _ = writeln!(
                io::stdout(),
                "{}",
                json!({"jsonrpc": "2.0", "id": id, "method": "roots/list"})
            );
        }
    }

    /// Returns whether the message answers our request, and so is not for the server.
    pub(super) fn take_answer(&self, message: &[u8]) -> bool {
        let mut state = self.state.lock();
        let parsed = (state.requests > 0).then(|| serde_json::from_slice::<Value>(message).ok());
        let is_ours = |own: &Value| {
            own["method"].is_null()
                && own["id"].as_str().is_some_and(|id| id.starts_with(REQUEST_ID))
        };
        let Some(answer) = parsed.flatten().filter(is_ours) else { return false };
        let uris = answer["result"]["roots"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|root| root["uri"].as_str());
        state.roots =
            folders(uris.map(|uri| path::normal(&percent_decode_str(uri).decode_utf8_lossy())));
        state.is_waiting = false;
        self.answered.notify_all();
        true
    }

    /// Returns the folder that the client has named, if it has. Ours is kept if it lies in that.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        let mut state = self.state.lock();
        self.answered.wait_while_for(&mut state, |state| state.is_waiting, ROOTS_TIMEOUT);
        state.is_waiting = false;
        let mut roots = state.roots.clone();
        if roots.is_empty() {
            // Cursor joins the folders with commas, which a folder's name may hold too.
            let listed = env::var("WORKSPACE_FOLDER_PATHS").unwrap_or_default();
            roots = folders([listed.as_str()].into_iter().chain(listed.split(',').map(str::trim)));
        }
        let own = env::current_dir().and_then(fs::canonicalize).ok();
        own.filter(|own| roots.iter().any(|root| own.starts_with(root)))
            .or(roots.into_iter().next())
    }
}

fn folders(paths: impl Iterator<Item: AsRef<Path>>) -> Vec<PathBuf> {
    let absolute = paths.filter(|path| path.as_ref().is_absolute());
    absolute.filter_map(|path| fs::canonicalize(path).ok()).filter(|path| path.is_dir()).collect()
}
