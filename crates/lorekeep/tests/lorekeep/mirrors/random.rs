//! Two people edit, merge and are killed at random. They must end up the same, with no wording lost.

use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::person::{Person, team};

const STEPS: usize = 60;

#[test]
fn two_servers_converge_and_no_wording_is_lost() {
    let seeds = std::env::var("MIRROR_SEEDS").map_or(2, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        play(&mut Rng::with_seed(seed));
    }
}

fn play(dice: &mut Rng) {
    let (people, mut wordings) = (team(), Vec::new());
    for step in 0..STEPS {
        let (person, wording) = (&people[dice.usize(..2)], format!("wording {step} ends"));
        let (id, file) = (dice.choice(person.memories().into_keys()), dice.choice(person.files()));
        let is_used = match (dice.u32(..12), id, file) {
            (0..3, Some(id), _) => {
                person.revise(&id, json!({"content": wording}));
                true
            }
            (3..6, _, Some((path, text))) => {
                person.repo.write(&path, format!("{}\n{wording}\n", text.trim_end()));
                true
            }
            (6, Some(id), _) => {
                person.http.api("DELETE", &format!("/memories/{id}"), Value::Null);
                false
            }
            (7, _, Some((path, _))) => {
                // What a person deletes before any sync has seen it is not ours to keep.
                person.sync_with(&["--yes"]);
                _ = std::fs::remove_file(person.repo.root.join(path));
                false
            }
            (8, ..) => {
                person.repo.write(&format!("memory/note-{step}.md"), &wording);
                true
            }
            _ => !person.remember(&wording).is_empty(),
        };
        wordings.extend(is_used.then_some(wording));
        match dice.u32(..6) {
            0 => kill_during_sync(person, dice),
            1 => _ = person.sync_with(&["--yes"]),
            2 | 3 => merge(person, dice),
            _ => {}
        }
    }
    for person in people.iter().cycle().take(8) {
        merge(person, dice);
    }
    let [ana, bob] = &people;
    assert_eq!((ana.memories(), ana.files()), (bob.memories(), bob.files()));
    assert!(ana.is_clean() && bob.is_clean() && ana.files().len() == ana.memories().len());
    let export = |person: &Person| {
        person.http.open("GET", "/api/v1/export", b"").unwrap().body_mut().read_to_string().unwrap()
    };
    let kept = export(ana) + &export(bob);
    wordings.retain(|wording| !kept.contains(wording));
    assert!(wordings.is_empty() && !kept.contains("<<<<<<<"), "lost {wordings:?}");
}

fn kill_during_sync(person: &Person, dice: &mut Rng) {
    let mut sync = person.command(&["sync", "--yes"]).stdout(Stdio::null()).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(dice.u64(5..60)));
    _ = sync.kill();
    sync.wait().unwrap();
    if dice.bool() {
        person.server.kill_server();
        person.restart();
    }
}

/// Commits, merges the other's work, and settles each conflict by taking one side.
fn merge(person: &Person, dice: &mut Rng) {
    person.sync_with(&["--yes"]);
    person.repo.commit();
    person.repo.git("fetch --quiet other");
    person.repo.try_git("merge --quiet --no-commit other/main");
    for path in person.repo.git("diff --name-only --diff-filter=U").lines() {
        // The markers are in the file for this sync to find.
        person.sync_with(&["--yes"]);
        let side = if dice.bool() { "--ours" } else { "--theirs" };
        person.repo.try_git(&format!("checkout {side} -- {path}"));
    }
    person.repo.commit();
    person.sync_with(&["--yes"]);
}
