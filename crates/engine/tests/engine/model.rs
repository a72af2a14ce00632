//! Random operations, applied both to the engine and to a plain list of what it should hold.

use std::collections::BTreeSet;

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;

const WORDS: [&str; 4] = ["alder", "birch", "cedar", "hazel"];
const PROJECTS: [&str; 3] = ["global", "oak", "elm"];

#[derive(Debug, Clone, PartialEq)]
struct Version {
    word: &'static str,
    project: &'static str,
    tag: Option<&'static str>,
    is_expired: bool,
    supersedes: Option<usize>,
}

#[derive(Debug, Clone)]
struct Entry {
    id: Value,
    versions: Vec<Version>,
    is_trashed: bool,
    is_purged: bool,
}

impl Entry {
    fn now(&self) -> &Version {
        self.versions.last().unwrap()
    }

    fn is_out_of_reach(&self, project: &str) -> bool {
        let own = self.now().project;
        self.is_purged || (own != project && ![own, project].contains(&"global"))
    }

    fn is_live(&self) -> bool {
        !self.is_trashed && !self.is_purged
    }
}

/// A number picks among the memories saved so far.
#[derive(Debug, Clone)]
enum Step {
    Save(&'static str, &'static str),
    Reword(usize, &'static str),
    Move(usize, &'static str),
    Tag(usize, &'static str),
    Expire(usize),
    Supersede(usize, usize),
    Restore(usize, usize),
    Forget(usize),
    Purge(usize),
    MergeOakIntoElm,
    Restart,
}

fn step() -> impl Strategy<Value = Step> {
    let (word, project, pick) = (
        || prop::sample::select(&WORDS[..]),
        || prop::sample::select(&PROJECTS[..]),
        || 0..12usize,
    );
    prop_oneof![
        6 => (word(), project()).prop_map(|(word, project)| Step::Save(word, project)),
        3 => (pick(), word()).prop_map(|(n, word)| Step::Reword(n, word)),
        2 => (pick(), project()).prop_map(|(n, project)| Step::Move(n, project)),
        2 => (pick(), prop::sample::select(&["red", "blue"][..])).prop_map(|(n, tag)| Step::Tag(n, tag)),
        1 => pick().prop_map(Step::Expire),
        3 => (pick(), pick()).prop_map(|(n, other)| Step::Supersede(n, other)),
        3 => (pick(), 0..4usize).prop_map(|(n, version)| Step::Restore(n, version)),
        2 => pick().prop_map(Step::Forget),
        1 => pick().prop_map(Step::Purge),
        1 => Just(Step::MergeOakIntoElm),
        1 => Just(Step::Restart),
    ]
}

#[derive(Debug, Clone, Default)]
struct Model(Vec<Entry>);

impl Model {
    fn save(&mut self, fixture: &Fixture, word: &'static str, project: &'static str) {
        let saved = fixture.call("remember", json!({"content": word, "project": project}));
        let is_same = |entry: &&mut Entry| {
            entry.is_live() && (entry.now().word, entry.now().project) == (word, project)
        };
        let Some(entry) = self.0.iter_mut().find(is_same) else {
            assert_eq!(saved["status"], "created");
            let versions =
                vec![Version { word, project, tag: None, is_expired: false, supersedes: None }];
            return self.0.push(Entry {
                id: saved["id"].clone(),
                versions,
                is_trashed: false,
                is_purged: false,
            });
        };
        assert_eq!((&saved["id"], &saved["status"]), (&entry.id, &json!("exists")));
        if entry.now().is_expired {
            entry.versions.push(Version { is_expired: false, ..entry.now().clone() });
        }
    }

    /// `next` is `None` for a version that does not exist.
    fn revise(&mut self, fixture: &Fixture, n: usize, mut change: Value, next: Option<Version>) {
        let entry = &self.0[n];
        change["id"] = entry.id.clone();
        let is_allowed = |next: &Version| {
            let is_new_link = next.supersedes != entry.now().supersedes;
            let mut chain = std::iter::successors(next.supersedes, |at| {
                Some(&self.0[*at]).filter(|entry| !entry.is_purged && *at != n)?.now().supersedes
            });
            let is_there = !entry.is_purged && (!entry.is_trashed || change["restore"].is_number());
            let is_out_of_reach =
                next.supersedes.is_some_and(|old| self.0[old].is_out_of_reach(next.project));
            let is_badly_linked = (is_new_link && is_out_of_reach) || chain.any(|at| at == n);
            is_there && !is_badly_linked
        };
        let (next, outcome) = (next.filter(is_allowed), fixture.try_call("revise", change));
        assert_eq!(outcome.is_ok(), next.is_some(), "{outcome:?}");
        let entry = &mut self.0[n];
        if let Some(next) = next.filter(|next| entry.is_trashed || next != entry.now()) {
            entry.versions.push(next);
            entry.is_trashed = false;
        }
    }

    fn apply(&mut self, fixture: &Fixture, step: &Step) {
        let count = self.0.len();
        let now = |n: &usize| self.0[n % count].now().clone();
        let (n, change, next) = match step {
            Step::Save(word, project) => return self.save(fixture, word, project),
            _ if count == 0 => return,
            Step::Reword(n, word) => {
                (n, json!({"content": word}), Some(Version { word, ..now(n) }))
            }
            Step::Move(n, project) => {
                (n, json!({"project": project}), Some(Version { project, ..now(n) }))
            }
            Step::Tag(n, tag) => {
                (n, json!({"tags": [tag]}), Some(Version { tag: Some(tag), ..now(n) }))
            }
            Step::Expire(n) => {
                (n, json!({"expires": "2020-01-01"}), Some(Version { is_expired: true, ..now(n) }))
            }
            Step::Supersede(n, old) => (
                n,
                json!({"supersedes": self.0[old % count].id}),
                Some(Version { supersedes: Some(old % count), ..now(n) }),
            ),
            Step::Restore(n, index) => {
                let mut past = self.0[n % count].versions.get(*index).cloned();
                if let Some(past) =
                    past.as_mut().filter(|past| past.supersedes != now(n).supersedes)
                {
                    past.supersedes.take_if(|old| self.0[*old].is_purged);
                }
                (n, json!({"restore": index + 1}), past)
            }
            Step::Forget(n) | Step::Purge(n) => {
                let (entry, purges) = (&mut self.0[n % count], matches!(step, Step::Purge(_)));
                let outcome = fixture
                    .try_call(if purges { "purge" } else { "forget" }, json!({"id": entry.id}));
                assert_eq!(outcome.is_ok(), !entry.is_purged);
                entry.is_trashed = true;
                entry.is_purged |= purges;
                return;
            }
            Step::MergeOakIntoElm | Step::Restart => return,
        };
        self.revise(fixture, n % count, change, next);
    }

    fn found(&self, project: &str, is_wanted: impl Fn(&Version) -> bool) -> BTreeSet<String> {
        let is_found = |entry: &&Entry| {
            let version = entry.now();
            entry.is_live()
                && !version.is_expired
                && is_wanted(version)
                && [project, "global"].contains(&version.project)
        };
        self.0
            .iter()
            .filter(is_found)
            .map(|entry| format!("{} {}", entry.id, entry.now().word))
            .collect()
    }

    fn check_recall(&self, fixture: &Fixture, as_of: Option<Timestamp>) {
        for project in PROJECTS {
            let recalled = |mut request: Value| {
                (request["project"], request["as_of"], request["limit"]) =
                    (project.into(), json!(as_of), 200.into());
                let hits = fixture.recall(request).hits.into_iter();
                hits.map(|hit| format!("{} {}", json!(hit.id), hit.excerpt))
                    .collect::<BTreeSet<_>>()
            };
            assert_eq!(recalled(json!({})), self.found(project, |_| true));
            assert_eq!(
                recalled(json!({"tags": "red"})),
                self.found(project, |version| version.tag == Some("red"))
            );
            for word in WORDS {
                let phrase = json!({"query": format!("\"{word}\"")});
                assert_eq!(
                    recalled(phrase),
                    self.found(project, |version| version.word == word),
                    "{word} in {project}"
                );
            }
        }
    }

    fn check_records(&self, fixture: &Fixture) {
        for entry in &self.0 {
            let versions = fixture.try_call("versions", json!({"id": entry.id})).ok();
            let words = entry.versions.iter().map(|version| version.word.to_owned()).collect();
            assert_eq!(
                versions.map(|versions| each(&versions, "content")),
                (!entry.is_purged).then_some(words)
            );
        }
        let count = |test: fn(&&Entry) -> bool| self.0.iter().filter(test).count() as u64;
        let stats = fixture.stats();
        assert_eq!(stats.memories, count(|entry| entry.is_live()));
        assert_eq!(stats.trashed, count(|entry| entry.is_trashed && !entry.is_purged));
        for hit in fixture.recall(json!({"limit": 200})).hits {
            let replaces_it = |entry: &Entry| {
                let old = entry.now().supersedes.map(|old| &self.0[old].id);
                entry.is_live() && !entry.now().is_expired && old == Some(&json!(hit.id))
            };
            assert_eq!(hit.superseded, self.0.iter().any(replaces_it));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(4), failure_persistence: None, max_shrink_iters: 100, ..Default::default() })]

    #[test]
    fn the_store_holds_what_the_model_does_now_and_at_every_earlier_time(steps in prop::collection::vec(step(), 10..50)) {
        let (mut fixture, mut model, mut past) = (Fixture::keyword_only(), Model::default(), Vec::new());
        fixture.call("create_project", json!({"name": "oak"}));
        fixture.call("create_project", json!({"name": "elm"}));
        for (number, step) in steps.iter().enumerate() {
            model.apply(&fixture, step);
            if let Step::Restart = step {
                fixture = fixture.restart(None);
            }
            if let Step::MergeOakIntoElm = step {
                fixture.call("merge_project", json!({"project": "oak", "into": "elm"}));
                fixture.call("create_project", json!({"name": "oak", "take_over": true}));
                let models = past.iter_mut().map(|(_, model)| model).chain([&mut model]);
                let versions = models.flat_map(|model: &mut Model| &mut model.0).flat_map(|entry| &mut entry.versions);
                versions.filter(|version| version.project == "oak").for_each(|version| version.project = "elm");
            }
            model.check_records(&fixture);
            if number % 6 == 0 {
                model.check_recall(&fixture, None);
                past.push((fixture.now(), model.clone()));
            }
        }
        model.check_recall(&fixture, None);
        for (time, mut then) in past {
            // A purge reaches into the past.
            then.0.iter_mut().zip(&model.0).for_each(|(then, now)| then.is_purged = now.is_purged);
            then.check_recall(&fixture, Some(time));
        }
    }
}
