//! Structured logs, on stderr or in the daemon's file: the bridge's stdout belongs to the protocol.

use std::io::{IsTerminal, stderr};
use std::sync::Mutex;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::prelude::*;

use crate::config::Config;
use crate::daemon::LogFile;

pub(crate) fn start(config: &Config, as_daemon: bool) {
    // Only our own lines are logged, since libraries log whole messages with users' text in them.
    let ours = Targets::new().with_default(LevelFilter::OFF).with_target("lorekeep", config.log);
    let is_terminal = stderr().is_terminal();
    let output = if as_daemon {
        BoxMakeWriter::new(Mutex::new(LogFile::new(config.folder.log())))
    } else {
        BoxMakeWriter::new(stderr)
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(output)
        .with_target(false)
        .with_ansi(is_terminal)
        .log_internal_errors(false);
    let is_text = config.logs_as_text.unwrap_or(is_terminal);
    let lines = if is_text { lines.boxed() } else { lines.json().flatten_event(true).boxed() };
    tracing_subscriber::registry().with(lines).with(ours).init();
    // A panic's message may quote the text being worked on; its place is enough to find it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(place = panic.location().map(ToString::to_string), "a thread panicked");
    }));
}
