//! Syncs each linked folder whenever its files change, and a mirror also whenever its project does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use lorekeep_transfer::is_a_note;
use lorekeep_types::LinkMode;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::choices::Choices;
use super::mirror::revision;
use super::registry::Link;
use super::report::Report;
use super::scan::scan;
use super::sync::sync;
use crate::client::Client;

/// The list of links is read this often.
const LIST_INTERVAL: Duration = Duration::from_millis(500);
/// An editor saves a file in several steps, which should all be done before it is read.
const DEBOUNCE: Duration = Duration::from_millis(200);
/// The server is asked this often whether the project of a mirror has changed.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// Some file systems, such as those on a network, report no changes.
const RESCAN_INTERVAL: Duration = Duration::from_secs(60);

struct Watched {
    watcher: Option<RecommendedWatcher>,
    due_at: Instant,
    /// There are none before its first sync.
    warnings: Option<Vec<String>>,
    polled_at: Instant,
    revision: Option<u64>,
}

pub(crate) fn watch_in_background(client: Client) {
    let log = |report: &Report| {
        for warning in report.warnings() {
            tracing::warn!(folder = %report.folder.display(), warning, "a linked folder is not up to date");
        }
    };
    thread::spawn(move || watch(client, log));
}

/// `on_news` is given each report that has changes, or other warnings than the last.
pub(crate) fn watch(mut client: Client, on_news: impl Fn(&Report)) -> ! {
    let (sender, changes) = mpsc::channel::<PathBuf>();
    let mut all = HashMap::<PathBuf, Watched>::new();
    loop {
        let first = changes.recv_timeout(LIST_INTERVAL).inspect(|_| thread::sleep(DEBOUNCE));
        for folder in first.into_iter().chain(changes.try_iter()) {
            all.entry(folder).and_modify(|own| own.due_at = Instant::now());
        }
        let links = Link::own(&client).unwrap_or_default();
        all.retain(|folder, _| links.iter().any(|link| link.folder == *folder));
        for link in links {
            let new = || Watched {
                watcher: None,
                due_at: Instant::now(),
                warnings: None,
                polled_at: Instant::now(),
                revision: None,
            };
            let own = all.entry(link.folder.clone()).or_insert_with(new);
            if link.mode != LinkMode::Follow && own.polled_at.elapsed() > POLL_INTERVAL {
                let now = revision(&mut client, &link).unwrap_or(own.revision);
                if std::mem::replace(&mut own.revision, now) != now {
                    own.due_at = Instant::now();
                }
                own.polled_at = Instant::now();
            }
            if own.due_at > Instant::now() {
                continue;
            }
            // Folders come and go, so they are listed anew. The old watcher covers the time that this takes.
            own.watcher = watcher(&link, sender.clone())
                .inspect_err(|error| tracing::debug!(%error, "cannot watch"))
                .ok();
            let report = sync(&mut client, &link, Choices::default());
            let is_sound = own.watcher.is_some() && report.error.is_none();
            own.due_at = Instant::now() + if is_sound { RESCAN_INTERVAL } else { RETRY_INTERVAL };
            let before = own.warnings.replace(report.warnings());
            let has_news =
                report.has_changes() || before.as_deref().unwrap_or_default() != report.warnings();
            if has_news || before.is_none() {
                report.publish(&mut client, &link);
            }
            if has_news {
                on_news(&report);
            }
        }
    }
}

/// Each folder is watched by itself, since a recursive watch would include `.git` and all that is ignored.
fn watcher(link: &Link, sender: Sender<PathBuf>) -> Result<RecommendedWatcher> {
    let (linked, matters) = (link.folder.clone(), |path: &Path| is_a_note(path) || !path.is_file());
    let on_event = move |event: notify::Result<Event>| {
        if event
            .ok()
            .is_none_or(|event| event.need_rescan() || event.paths.iter().any(|path| matters(path)))
        {
            _ = sender.send(linked.clone());
        }
    };
    let mut watcher =
        RecommendedWatcher::new(on_event, Config::default().with_event_kinds(EventKindMask::CORE))?;
    let mut folders = scan(link)?.folders;
    // An editor replaces a file, which would end a watch on the file itself.
    folders.extend(link.folder.is_file().then(|| link.parent().to_owned()));
    folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
    Ok(watcher)
}
