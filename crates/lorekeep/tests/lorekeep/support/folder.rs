use std::io::Write;
use std::ops::Deref;
use std::process::{Command, Stdio};

use lorekeep_testkit::{Repo, eventually};
use serde_json::{Value, json};

use super::{Bridge, Home, failure, first_id, succeed};

/// A git working tree in which the user, or their agent, runs Lorekeep.
pub(crate) struct Folder<'a> {
    pub(crate) home: &'a Home,
    pub(crate) repo: Repo,
}

impl Deref for Folder<'_> {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Home {
    /// Its one commit has these files.
    pub(crate) fn repository(&self, name: &str, paths: &[&str]) -> Folder<'_> {
        let repo = Repo::create(&self.path().join(name));
        repo.git(&format!("remote add origin git@example.com:acme/{name}.git"));
        paths.iter().for_each(|path| repo.write_source(path));
        repo.commit();
        Folder { home: self, repo }
    }
}

impl Folder<'_> {
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.home.command(arguments);
        command.current_dir(&self.root);
        command
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &[&str]) -> String {
        succeed(&mut self.command(arguments))
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[arguments, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub(crate) fn fail(&self, arguments: &[&str]) -> String {
        failure(&mut self.command(arguments))
    }

    /// Returns the new memory's id.
    #[track_caller]
    pub(crate) fn remember(&self, arguments: &[&str]) -> String {
        first_id(&self.run(&[&["remember"], arguments].concat())).to_owned()
    }

    pub(crate) fn agent(&self) -> Bridge {
        Bridge::spawn(&mut self.command(&["mcp"]))
    }

    /// `words` follow `lorekeep hook`. The event is of the conversation `one` unless it names another.
    #[track_caller]
    pub(crate) fn hook(&self, words: &str, name: &str, mut event: Value) -> Value {
        (event["hook_event_name"], event["cwd"]) = (name.into(), json!(self.root));
        event["session_id"] = event["session_id"].as_str().unwrap_or("one").into();
        let mut command =
            self.command(&Vec::from_iter(["hook"].into_iter().chain(words.split(' '))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // On a busy machine it may give up, as it must.
        eventually("the hook is in time", || {
            let mut child = command.spawn().unwrap();
            child.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
            let output = child.wait_with_output().unwrap();
            let is_late = String::from_utf8_lossy(&output.stderr).contains("gave up");
            (!is_late).then(|| serde_json::from_slice(&output.stdout).unwrap())
        })
    }
}

/// Finds the heading line of a memory in a reply.
#[track_caller]
pub(crate) fn heading<'a>(reply: &'a str, id: &str) -> &'a str {
    let line = reply.lines().find(|line| line.starts_with(&format!("[{id}]")));
    line.unwrap_or_else(|| panic!("{id} is not in: {reply}"))
}
