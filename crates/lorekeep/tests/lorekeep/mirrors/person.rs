//! Someone with a server of their own, and a clone with a mirror in it.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use lorekeep_testkit::Repo;
use serde_json::{Value, json};

use crate::support::{Home, Http, TOKEN, succeed};

/// The commands take the server for a remote one, so that nothing syncs unless a test says so.
pub(super) struct Person {
    pub(super) repo: Repo,
    pub(super) http: Http,
    pub(super) server: Home,
    laptop: Home,
}

/// Returns two people, whose clones have each other as the remote `other`.
pub(super) fn team() -> [Person; 2] {
    let ana = Person::new("ana", |home| Repo::create(&home.path().join("oak")));
    ana.repo.write("README.md", "Oak");
    ana.repo.commit();
    let bob =
        Person::new("bob", |home| ana.repo.clone_to(&home.path().join("oak"), "--origin other"));
    ana.repo.git(&format!("remote add other {}", bob.repo.root.display()));
    [ana, bob]
}

impl Person {
    fn new(name: &str, repo: impl FnOnce(&Home) -> Repo) -> Self {
        let server = Home::new();
        let http = server.start().with("lorekeep-user", name);
        let laptop = Home::new()
            .with("LOREKEEP_URL", &http.url)
            .with("LOREKEEP_TOKEN", TOKEN)
            .with("LOREKEEP_USER", name);
        let person = Self { repo: repo(&laptop), http, server, laptop };
        person.link();
        person
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.laptop.command(arguments);
        command.current_dir(&self.repo.root);
        command
    }

    /// The server comes back at the address that the link has.
    pub(super) fn restart(&self) {
        self.server.run(&[
            "start",
            "--token",
            TOKEN,
            "--addr",
            self.http.url.trim_start_matches("http://"),
        ]);
    }

    pub(super) fn link(&self) {
        succeed(&mut self.command(&["link", "memory", "--mirror", "--project", "oak"]));
    }

    pub(super) fn sync(&self) -> Value {
        self.sync_with(&[])
    }

    #[track_caller]
    pub(super) fn sync_with(&self, flags: &[&str]) -> Value {
        let output = self.command(&[&["sync", "--json"], flags].concat()).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["links"][0].take()
    }

    /// Returns the new memory's id.
    pub(super) fn remember(&self, content: &str) -> String {
        self.save(json!({"content": content}))
    }

    pub(super) fn save(&self, mut memory: Value) -> String {
        memory.as_object_mut().unwrap().entry("project").or_insert("oak".into());
        self.http.api("POST", "/memories", memory)["id"].as_str().unwrap().to_owned()
    }

    pub(super) fn memory(&self, id: &str) -> Value {
        self.http.get(&format!("/memories/{id}"))
    }

    pub(super) fn revise(&self, id: &str, changes: Value) {
        self.http.api("PATCH", &format!("/memories/{id}"), changes);
    }

    /// The live memories, by id.
    pub(super) fn memories(&self) -> BTreeMap<String, String> {
        let all = self.http.get("/memories?project=*&limit=200")["memories"].take();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        all.as_array()
            .unwrap()
            .iter()
            .map(|own| (text(&own["id"]), text(&own["content"])))
            .collect()
    }

    pub(super) fn texts(&self) -> Vec<String> {
        let mut texts = Vec::from_iter(self.memories().into_values());
        texts.sort();
        texts
    }

    /// The mirror's files, by their paths from the repository's top.
    pub(super) fn files(&self) -> BTreeMap<String, String> {
        let files = fs::read_dir(self.repo.root.join("memory")).into_iter().flatten().flatten();
        let read = |file: fs::DirEntry| {
            Some((
                format!("memory/{}", file.file_name().display()),
                fs::read_to_string(file.path()).ok()?,
            ))
        };
        files.filter_map(read).filter(|(path, _)| path.ends_with(".md")).collect()
    }

    pub(super) fn file_of(&self, id: &str) -> String {
        self.files().into_keys().find(|path| path.contains(id)).unwrap()
    }

    pub(super) fn remove(&self, path: &str) {
        fs::remove_file(self.repo.root.join(path)).unwrap();
    }

    pub(super) fn publish(&self) {
        assert!(self.sync()["error"].is_null());
        self.repo.commit();
    }

    pub(super) fn pull(&self) -> Value {
        self.repo.git("pull --quiet --no-rebase other main");
        self.sync()
    }

    pub(super) fn is_clean(&self) -> bool {
        self.repo.git("status --porcelain").is_empty()
    }
}
