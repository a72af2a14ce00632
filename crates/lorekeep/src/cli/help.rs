//! Keeps `--help` to a screenful: the commands are grouped by task, and the settings have a page.

use clap::builder::StyledStr;
use clap::builder::styling::Style;
use clap::{Arg, Command};

use crate::config::SETTINGS;

const EXAMPLES: [&str; 3] = [
    "lorekeep setup                  # give the agents on this machine a memory",
    "lorekeep remember \"We deploy on Tuesdays\" --kind decision",
    "lorekeep recall when do we deploy",
];

pub(super) const TASKS: [(&str, &str); 11] = [
    ("Get started", "setup, init, ui, doctor, settings, completions"),
    ("Save and find", "remember, recall, list, inspect, revise, history"),
    ("Delete", "forget, undelete, purge, bulk"),
    ("Work in a project", "project, session, briefing, check, trust"),
    ("Follow files", "link, unlink, sync"),
    ("See connections", "relate, explore, entity"),
    ("Review", "insights, conflict, belief, reflection, activity, stats"),
    ("Maintain", "maintenance, policy, reindex, embeddings, llm"),
    ("Move data", "import, export, backup, restore, migrate"),
    ("Control access", "invite, join, user, token, grant, audit, key"),
    ("Run the server", "start, stop, status, serve, mcp, hook"),
];

pub(super) fn setting_flags() -> impl Iterator<Item = Arg> {
    SETTINGS.iter().map(|setting| {
        Arg::new(setting.name)
            .long(setting.flag())
            .value_name(setting.value_name)
            .help(setting.help)
            .help_heading("Settings (also LOREKEEP_<NAME>, or config.toml in the data folder)")
    })
}

pub(crate) fn settings_page() -> StyledStr {
    let page = Command::new("settings").args(setting_flags()).help_template("{all-args}");
    page.disable_help_flag(true).max_term_width(100).render_help()
}

pub(super) fn shortened(root: Command) -> Command {
    let (heading, name) = (Style::new().bold().underline(), Style::new().bold());
    let tasks = TASKS.map(|(task, commands)| format!("  {task:19}{name}{commands}{name:#}\n"));
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n\
         {heading}Examples:{heading:#}\n  {}\n\n\
         {heading}Commands:{heading:#}\n{}\n\
         `lorekeep COMMAND --help` explains a command. `--version` names the release.",
        EXAMPLES.join("\n  "),
        tasks.concat()
    );
    root.mut_args(|flag| flag.hide(true)).help_template(template)
}
