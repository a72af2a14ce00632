//! Reads that race with writes. Memories move between the projects `open` and `secret`, while a
//! token for `open` alone reads in every way. It must never see one as it is in `secret`, nor
//! anything of the tenants'.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::text;
use crate::client::{Call, Client};
use crate::operations::Id;
use crate::plain::{Principal, Scope};

const TRIPS_A_ROUND: usize = 12;
/// This many reads start with each move.
const READERS: usize = 2;
/// A long query takes long to embed, so that moves fall within a recall.
const QUERY: &str = "Where is the lantern that we carried up from the harbour last night, when the \
    wind had put out all the others, and is it still lit, or did someone hang it by the door again?";

pub(crate) struct Race<'a> {
    client: &'a Client<'a>,
    reader: Principal,
    /// It stays in `open`, so a reader who sees nothing at all does not pass.
    resident: Id,
    travellers: Vec<Id>,
}

impl<'a> Race<'a> {
    pub(crate) fn new(client: &'a Client<'a>) -> Self {
        let save = |content: &str, project: &str| {
            let call =
                Call::new("POST", "/memories", json!({"content": content, "project": project}));
            text(&client.expect(&Principal::owner(), &call)["id"]).to_owned()
        };
        save("The secret lantern is in the cellar", "secret");
        let resident = save("A lantern hangs by the door", "open");
        let travellers =
            ["One lantern is lit", "The other lantern is out"].map(|it| save(it, "open"));
        let token = client.issue_token("reader", &[Scope::Read], &["open"], false);
        let reader = Principal { name: "reader".into(), token, ..Principal::owner() };
        Self { client, reader, resident, travellers: travellers.into() }
    }

    pub(crate) fn play_round(&self, round: usize, dice: &mut Rng) {
        for trip in 0..TRIPS_A_ROUND {
            for project in ["secret", "open"] {
                std::thread::scope(|scope| {
                    for mut dice in [(); READERS].map(|()| dice.fork()) {
                        scope.spawn(move || self.read(&mut dice));
                    }
                    std::thread::sleep(Duration::from_micros(dice.u64(..3000)));
                    self.move_to(project, trip % 4 == 3, format!("trip-{round}-{trip}-{project}"));
                });
            }
        }
    }

    /// The first traveller keeps its text and so its vectors. The second is reworded as it moves.
    fn move_to(&self, project: &str, is_second: bool, key: String) {
        let path = format!("/memories/{}", self.travellers[usize::from(is_second)]);
        let content = is_second.then(|| format!("The other lantern is in {project}"));
        let call = Call::new("PATCH", path, json!({"project": project, "content": content}));
        let moved = self.client.expect(&Principal::owner(), &call.with_key(key));
        assert_eq!(moved["project"], project);
    }

    fn read(&self, dice: &mut Rng) {
        let traveller = format!("/memories/{}", dice.choice(&self.travellers).unwrap());
        let search = |arguments| Call::new("POST", "/search", arguments);
        let (call, shows_resident) = match dice.u32(..16) {
            0 => (Call::get(traveller), false),
            1 => (Call::get(format!("{traveller}/inspect")), false),
            2 => (Call::new("GET", "/memories", json!({"project": "*", "state": "all"})), true),
            3 => (Call::new("GET", "/briefing", json!({"task": QUERY})), true),
            4 => (search(json!({"query": QUERY, "depth": "quick"})), true),
            5 => (search(json!({"project": "*"})), true),
            _ => (search(json!({"query": QUERY})), true),
        };
        let reply = self.client.send(&self.reader, &call);
        let shown = reply.body.to_string();
        if let Some(leaked) = find_leak(&reply.body) {
            panic!("a token for open alone was shown {leaked} by {call}");
        }
        let is_whole = match reply.status {
            200 => !shows_resident || shown.contains(&self.resident),
            status => !shows_resident && status == 404,
        };
        assert!(is_whole, "{call} gave {} {shown}", reply.status);
        self.client.totals.count("reads that raced with moves");
    }
}

/// An object that is of another project, or has a text that was only ever in `secret`.
fn find_leak(value: &Value) -> Option<&Value> {
    match value {
        Value::Array(items) => items.iter().find_map(find_leak),
        Value::Object(fields) => {
            let is_foreign =
                fields.contains_key("id") && fields.get("project").is_some_and(|it| it != "open");
            let is_leak = is_foreign || fields.values().any(|field| text(field).contains("secret"));
            if is_leak { Some(value) } else { fields.values().find_map(find_leak) }
        }
        _ => None,
    }
}
