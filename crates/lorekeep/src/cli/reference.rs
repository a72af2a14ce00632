//! Keeps the references and the grouped help in step with the command line.

use clap::{Arg, Command};
use itertools::Itertools;
use lorekeep_testkit::{cell, keep_reference};

use super::grammar;
use super::help::TASKS;
use crate::config::SETTINGS;

fn row(argument: &Arg) -> String {
    let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    let choices = argument.get_possible_values();
    if !choices.is_empty() && argument.get_action().takes_values() {
        let names = choices.iter().map(|choice| choice.get_name()).join(", ");
        help += &format!(" [one of: {names}]");
    }
    format!("| `{argument}` | {} |\n", cell(help.trim()))
}

fn sections(command: &mut Command) -> String {
    let mut page = String::new();
    let shown = command.get_subcommands_mut().filter(|command| !command.is_hide_set());
    for command in shown.filter(|command| command.get_name() != "help") {
        let is_own = |argument: &&Arg| {
            !argument.is_global_set()
                && !argument.is_hide_set()
                && !matches!(argument.get_long(), Some("help" | "json"))
        };
        let rows: String = command.get_arguments().filter(is_own).map(row).collect();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        page += &format!("\n## `{}`\n\n{}.\n", command.get_bin_name().unwrap(), cell(&about));
        if !rows.is_empty() {
            page += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
        }
        page += &sections(command);
    }
    page
}

#[test]
fn the_reference_of_commands_is_current() {
    let mut grammar = grammar();
    grammar.build();
    let lead = "# Commands\n\nAll take the [settings](settings.md) as flags, and those that print data take `--json`.\n";
    keep_reference("commands.md", &(lead.to_owned() + &sections(&mut grammar)));
}

#[test]
fn the_reference_of_settings_is_current() {
    let rows = SETTINGS.iter().map(|setting| {
        format!("| `{}` | {} | {} |\n", setting.name, setting.value_name, cell(setting.help))
    });
    let lead = "# Settings\n\n[Running a server](../server.md#settings) says where they are read from.\n\n| Setting | Value | Meaning |\n|---|---|---|\n";
    keep_reference("settings.md", &(lead.to_owned() + &String::from_iter(rows)));
}

#[test]
fn each_command_that_is_not_hidden_is_under_one_task() {
    let grammar = grammar();
    let shown = grammar.get_subcommands().filter(|command| !command.is_hide_set());
    let listed = TASKS.iter().flat_map(|(_, commands)| commands.split(", "));
    itertools::assert_equal(listed.sorted(), shown.map(Command::get_name).sorted());
}
