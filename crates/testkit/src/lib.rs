//! What the tests of several crates share.
#![allow(clippy::unwrap_used)]

mod account;
mod chat;
mod cluster;
mod database;
mod git;
mod mock;
mod provider;
mod reference;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use chat::{chat_input, chat_response};
pub use cluster::{Cluster, Pooler};
pub use database::{TestDatabase, run_sql};
pub use git::Repo;
use lorekeep_models::{EmbedderChoice, Hub};
pub use mock::{Mock, Request, Response};
pub use provider::{CONTEXT_BYTES, any_model_response, inputs, provider, provider_response};
pub use reference::{cell, keep_reference};

/// A model directory that holds the real default model, downloaded once.
pub fn model_dir() -> &'static Path {
    static DIR: LazyLock<PathBuf> = LazyLock::new(|| {
        let in_target = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/models");
        let dir = std::env::var_os("LOREKEEP_MODEL_DIR").map_or_else(in_target, PathBuf::from);
        EmbedderChoice::English
            .load(&Hub::new(dir.clone()), &|_| {})
            .expect("the tests need the real model");
        dir
    });
    &DIR
}

/// Answers as Hugging Face does, with the real default model's files.
pub fn hub_response(request: &Request) -> Response {
    let read = || {
        let (_, revision_and_file) = request.path.split_once("/resolve/")?;
        let (_, file) = revision_and_file.split_once('/')?;
        std::fs::read(model_dir().join("all-MiniLM-L6-v2").join(file)).ok()
    };
    let Some(bytes) = read() else { return Response::new(404, "") };
    let start =
        |range: &str| range.strip_prefix("bytes=")?.strip_suffix('-')?.parse::<usize>().ok();
    match request.header("range").and_then(start) {
        Some(start) => Response::new(206, &bytes[start..]),
        None => Response::new(200, bytes),
    }
}

/// Polls until `look` gives something. The limit only ends a test that would hang.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
