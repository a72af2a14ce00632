//! The arguments of a hook's command.

use clap::{Args, ValueEnum};

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct HookExtras {
    /// Add the memories that match each prompt well
    #[arg(long)]
    pub(crate) recall: bool,
    /// Save each prompt and answer
    #[arg(long)]
    pub(crate) capture: bool,
    /// Do not ask an agent that has worked and saved nothing for what it learned
    #[arg(long)]
    pub(crate) no_reminder: bool,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HookClient {
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
    Vscode,
}

impl HookClient {
    pub(crate) fn can_add_to_a_prompt(self) -> bool {
        !matches!(self, Self::Cursor | Self::Vscode)
    }
}

#[derive(Args, Clone, Copy)]
pub(crate) struct HookCall {
    pub(super) client: HookClient,
    #[command(flatten)]
    pub(super) extras: HookExtras,
    /// Do nothing if `setup` has given the agent hooks too
    #[arg(long)]
    pub(super) plugin: bool,
}
