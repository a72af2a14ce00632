//! Seeded histories of edits, renames and deletions, against a plain record of what was done.

use fastrand::Rng;

use crate::fixture::Tree;

#[test]
fn every_note_gets_the_state_that_its_file_is_in() {
    for seed in 0..3 {
        let (mut rng, paths) =
            (Rng::with_seed(seed), Vec::from_iter((0..12).map(|n| format!("d{}/f{n}.rs", n % 3))));
        let tree = Tree::with(&Vec::from_iter(paths.iter().map(String::as_str)));
        // Each file has its path and a count of its edits, and each note the file as it saw it.
        let (mut files, mut notes) =
            (Vec::from_iter(paths.into_iter().map(|path| (Some(path), 0))), Vec::new());
        for step in 0..40 {
            let index = rng.usize(..files.len());
            let (Some(path), edits) = files[index].clone() else { continue };
            notes.push((tree.note_on(&path), index, files[index].clone()));
            match rng.usize(..8) {
                0 => {
                    files[index].0 =
                        std::fs::remove_file(tree.root.join(&path)).map(|()| None).unwrap()
                }
                1..4 => tree.rename(
                    &path,
                    files[index].0.insert(format!("d{}/g{step}.rs", rng.usize(..5))),
                ),
                _ => {
                    tree.edit(&path, &format!(", {edits});"), &format!(", {edits} + {step});"));
                    files[index].1 += 1;
                }
            }
            tree.commit();
        }
        let checkout = tree.open();
        for (note, index, (path, edits)) in notes {
            let (check, (now, edits_now)) = (checkout.check(&note).unwrap(), &files[index]);
            let expected = match now {
                None => "gone",
                _ if *now != path => "moved",
                _ if *edits_now != edits => "changed",
                _ => "current",
            };
            assert_eq!(
                (check.state.to_string().as_str(), check.moved_to),
                (expected, now.clone().filter(|_| *now != path)),
                "seed {seed}"
            );
            let added = check.edit.and_then(|edit| edit.added).unwrap_or(0);
            assert!(now.is_none() || added == edits_now - edits, "seed {seed}: {path:?}");
            if let Some((now, path)) = now.as_ref().zip(path).filter(|(now, path)| *now != path) {
                assert!(
                    checkout.former_names(now).unwrap().0.contains(&path),
                    "seed {seed}: {path}"
                );
            }
        }
    }
}
