//! A repository that the real git works on.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicI64, Ordering};

/// Noon on 1 January 2026. A repository's first commit is made then, and each other a day after the last.
const START: i64 = 1_767_268_800;

pub struct Repo {
    pub root: PathBuf,
    day: AtomicI64,
}

impl Repo {
    /// Takes a working tree that is there, whose next commit is on this day of the year.
    pub fn at(root: &Path, day: i64) -> Self {
        Self { root: root.canonicalize().unwrap(), day: AtomicI64::new(day - 1) }
    }

    pub fn create(root: &Path) -> Self {
        std::fs::create_dir_all(root).unwrap();
        let repo = Self::at(root, 1);
        repo.git("init --quiet --initial-branch=main");
        repo
    }

    /// `options` are those of `git clone`.
    pub fn clone_to(&self, root: &Path, options: &str) -> Self {
        self.git(&format!(
            "clone --quiet {options} file://{} {}",
            self.root.display(),
            root.display()
        ));
        Self::at(root, self.day.load(Ordering::Relaxed) + 1)
    }

    /// The arguments are split at spaces.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let output = self.try_git(arguments);
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Runs a command that may fail, such as a merge.
    pub fn try_git(&self, arguments: &str) -> Output {
        let date = format!("{} +0000", START + 86_400 * self.day.load(Ordering::Relaxed));
        let mut command = Command::new("git");
        command.current_dir(&self.root).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_AUTHOR_DATE", &date),
            ("GIT_COMMITTER_DATE", &date),
        ]);
        for setting in [
            "user.name=Test",
            "user.email=test@example.com",
            "core.editor=true",
            "protocol.file.allow=always",
        ] {
            command.args(["-c", setting]);
        }
        command.args(arguments.split_whitespace()).output().expect("the tests need git")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.root.join(path), content).unwrap();
    }

    /// Writes a file of twenty lines that no other file has.
    pub fn write_source(&self, path: &str) {
        let name = path.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        self.write(path, String::from_iter((0..20).map(|line| format!("call({name}, {line});\n"))));
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let content = std::fs::read_to_string(self.root.join(path)).unwrap();
        assert!(content.contains(old), "{path} lacks {old}");
        self.write(path, content.replace(old, new));
    }

    /// Moves a file or a folder without telling git.
    pub fn rename(&self, old: &str, new: &str) {
        std::fs::create_dir_all(self.root.join(new).parent().unwrap()).unwrap();
        std::fs::rename(self.root.join(old), self.root.join(new)).unwrap();
    }

    /// Commits all that is in the working tree.
    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --allow-empty --message=Work");
        self.day.fetch_add(1, Ordering::Relaxed);
    }
}
