//! Commands, flags and settings, as `--help` lists them.

use std::ffi::OsString;
use std::process::Command;

use regex::Regex;

use super::record::{Item, Surface};
use crate::support::Home;

/// One command or argument of a help page.
struct Entry<'a> {
    heading: &'a str,
    /// Such as `-n, --limit <NUMBER>`.
    form: &'a str,
    help: String,
}

/// The help does not list these, though they keep working.
const FORMER_NAMES: [&str; 1] = ["maintain"];

/// Adds the command that these words name, and all below it.
pub(super) fn add(surface: &mut Surface, home: &Home, words: &[&str]) {
    // The flag of a setting would be refused if the command did not take it.
    let page = home.run(&[words, &["--log", "info", "--help"]].concat());
    let key = [&["command"], words, &["takes"]].concat().join(" ");
    let usage = page.lines().find(|line| line.starts_with("Usage:")).unwrap();
    surface.add(&key, "arguments");
    surface.add(&format!("{key} settings"), "flags");
    if words.is_empty() {
        return add_root(surface, home, &page);
    }
    let mut position = 0;
    for entry in entries(&page) {
        match entry.heading {
            "Commands:" if entry.form == "help" => {}
            "Commands:" => add(surface, home, &[words, &[entry.form]].concat()),
            "Arguments:" => {
                position += 1;
                let item = Item { required: entry.form.starts_with('<'), ..entry.item() };
                surface.0.insert(format!("{key} #{position}"), item);
            }
            _ => {
                for flag in entry.flags().filter(|flag| !["-h", "--help"].contains(flag)) {
                    let required = usage.split(' ').any(|word| word == flag);
                    surface.0.insert(format!("{key} {flag}"), Item { required, ..entry.item() });
                }
            }
        }
    }
}

fn add_root(surface: &mut Surface, home: &Home, page: &str) {
    let tasks = entries(page).into_iter().filter(|entry| entry.heading == "Commands:");
    let listed = Vec::from_iter(tasks.map(|task| task.help));
    for name in listed.iter().flat_map(|names| names.split(", ")).chain(FORMER_NAMES) {
        add(surface, home, &[name]);
    }
    for flag in ["-V", "--version"] {
        home.run(&[flag]);
        surface.add(&format!("command takes {flag}"), "switch");
    }
    entries(&home.run(&["settings"])).iter().for_each(|entry| add_setting(surface, home, entry));
}

fn entries(page: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut heading) = (Vec::<Entry<'_>>::new(), "");
    for line in page.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim();
        match line.len() - line.trim_start().len() {
            0 => heading = text,
            2..=6 => {
                let (form, help) = text.split_once("  ").unwrap_or((text, ""));
                entries.push(Entry { heading, form, help: help.trim().to_owned() });
            }
            _ => entries.last_mut().into_iter().for_each(|last| last.help += &format!(" {text}")),
        }
    }
    entries
}

impl Entry<'_> {
    /// The words of a note such as `[aliases: --tag]`.
    fn noted(&self, label: &str) -> impl Iterator<Item = &str> {
        let note = Regex::new(&format!(r"\[(?:{label}): ([^\]]+)\]")).unwrap();
        let words = note.captures(&self.help).and_then(|found| found.get(1));
        words.into_iter().flat_map(|words| words.as_str().split(", "))
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        let own = self.form.split([' ', ',', '[']).filter(|word| word.starts_with('-'));
        own.chain(self.noted("alias|aliases"))
    }

    fn item(&self) -> Item {
        let value = self.form.split(['<', '>']).nth(1);
        let types: &[&str] = match value {
            None if self.form.starts_with('-') => &["switch"],
            Some("BOOL") if self.form.contains("[=") => &["switch", "bool"],
            Some("BOOL") => &["bool"],
            Some("NUMBER") => &["number"],
            Some("TIME") => &["time"],
            Some("JSON") => &["json"],
            Some("A,B") => &["list"],
            _ => &["text"],
        };
        Item {
            types: types.iter().map(ToString::to_string).collect(),
            choices: self.noted("one of|possible values").map(str::to_owned).collect(),
            ..Item::default()
        }
    }
}

/// The variable and the line in `config.toml` count as read if a wrong value is refused by name.
fn add_setting(surface: &mut Surface, home: &Home, entry: &Entry<'_>) {
    let flag = entry.flags().next().unwrap();
    let name = flag.trim_start_matches('-').replace('-', "_");
    let variable = format!("LOREKEEP_{}", name.to_uppercase());
    let says = |command: &mut Command, words: String| {
        String::from_utf8_lossy(&command.output().unwrap().stderr).contains(&words)
    };
    #[cfg(unix)]
    let not_text: OsString = std::os::unix::ffi::OsStringExt::from_vec(vec![0xFF]);
    #[cfg(windows)]
    let not_text: OsString = std::os::windows::ffi::OsStringExt::from_wide(&[0xD800]);
    let is_a_variable = says(
        home.command(&["status"]).env(&variable, not_text),
        format!("{variable} is not valid"),
    );
    home.write_config(format!("{name} = 0.5"));
    let is_in_file = says(&mut home.command(&["status"]), format!("{name} must be"));
    home.write_config("");
    for (way, is_read) in [(flag, true), (&variable, is_a_variable), ("config.toml", is_in_file)] {
        if is_read {
            surface.0.insert(format!("setting {name} from {way}"), entry.item());
        }
    }
}
