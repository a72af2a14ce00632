//! A program written against a release keeps working: all that is in `tests/surface` is still offered.

mod calls;
mod commands;
mod compare;
mod declared;
mod record;
mod shapes;

use std::fs;
use std::path::Path;

use crate::support::oauth::PASSWORD;
use crate::support::{BINARY, Home, release_to_record};
use calls::Calls;
use record::Surface;

/// It is only asked from outside, so it may be of another version than this test.
fn surface_of(binary: &Path, script: &str) -> Surface {
    let [mut home, mut spare] =
        [Home::with_model().with("LOREKEEP_PASSWORD", PASSWORD), Home::new()];
    (home.binary, spare.binary) = (binary.to_owned(), binary.to_owned());
    let mut surface = Surface::default();
    commands::add(&mut surface, &spare, &[]);
    let http = home.start();
    home.wait_until_embedded();
    declared::add_routes(&mut surface, &http);
    lorekeep_profiles::all()
        .for_each(|profile| declared::add_profile(&mut surface, &http, profile.name));
    let (names, spare) = (Default::default(), &spare.start());
    Calls { surface: &mut surface, home: &home, http: &http, spare, names }.make_all(script);
    surface
}

#[test]
fn all_that_a_release_offered_is_still_offered() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/surface");
    let script = fs::read_to_string(folder.join("calls.txt")).unwrap();
    if let Some((name, binary)) = release_to_record() {
        let record = folder.join(format!("releases/{name}.txt"));
        assert!(!record.exists(), "{name} is recorded already");
        fs::write(record, surface_of(&binary, &script).to_string()).unwrap();
    }
    let now = surface_of(Path::new(BINARY), &script);
    let records = fs::read_dir(folder.join("releases")).unwrap().map(|file| file.unwrap().path());
    let records = Vec::from_iter(records);
    assert!(!records.is_empty());
    for record in records {
        let breaks = compare::breaks(&Surface::parse(&fs::read_to_string(&record).unwrap()), &now);
        assert!(breaks.is_empty(), "Against {}:\n{}", record.display(), breaks.join("\n"));
    }
}
