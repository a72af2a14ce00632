//! Shell completions, man pages and the list of settings.

use std::path::Path;

use anyhow::{Context, Result};
use clap_complete::Shell;

use crate::cli::{grammar, settings_page};
use crate::output::say;

pub(super) fn completions(shell: Shell) -> Result<()> {
    // The generator would panic if it wrote to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar(), "lorekeep", &mut script);
    say(String::from_utf8(script)?.trim_end())
}

pub(super) fn man_pages(folder: &Path) -> Result<()> {
    // The settings are on the first page only.
    let grammar = grammar().mut_args(|flag| flag.global(false));
    clap_mangen::generate_to(grammar, folder)
        .with_context(|| format!("cannot write to {}", folder.display()))
}

pub(super) fn settings() -> Result<()> {
    say(settings_page().to_string().trim_end())
}
