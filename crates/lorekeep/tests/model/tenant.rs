//! One writer, with projects, tokens and a model of its own. No other thread touches its data, so a
//! seed decides all that it does and all that it must see, however the threads interleave.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::checks::reads::{READS, all_pages};
use crate::checks::state::State;
use crate::checks::{assert_reply, items, maintenance, text};
use crate::client::{Call, Client, Reply, patiently};
use crate::faults::Faults;
use crate::generator::{Generator, WRITES};
use crate::operations::{GLOBAL, Id, Operation, Selection, Word};
use crate::plain::Scope::{Delete, Read, Write};
use crate::plain::{Model, Principal, Scope};
use crate::plan::Plan;

const STEPS_A_ROUND: usize = 60;
const USERS: [Word; 4] = ["mira", "mira", "mira", "noor"];
const SCOPES: [&[Scope]; 6] = [
    &[Read],
    &[Write],
    &[Read, Write],
    &[Read, Delete],
    &[Read, Write, Delete],
    &[Read, Write, Delete],
];
const TOKENS_KEPT: usize = 5;
/// A write to more memories than this is large, and is the more likely to meet a fault.
const LARGE: u64 = 100;
const CALLS_PRINTED: usize = 25;

pub(crate) struct Tenant<'a> {
    name: Word,
    /// One tenant alone writes global memories.
    has_global: bool,
    plan: &'a Plan,
    client: &'a Client<'a>,
    faults: &'a Faults<'a>,
    dice: Rng,
    model: Model,
    tokens: VecDeque<Principal>,
    /// The writes that succeeded. The next one's key comes from their number, so the key of a
    /// refused write is used again.
    done: Vec<(Principal, Call, Reply)>,
    /// How long each kind of write last took, by whether it was large.
    durations: HashMap<(&'static str, bool), Duration>,
    starts_seen: u64,
    log: RefCell<Vec<String>>,
}

impl<'a> Tenant<'a> {
    pub(crate) fn new(
        name: Word,
        has_global: bool,
        dice: Rng,
        plan: &'a Plan,
        client: &'a Client<'a>,
        faults: &'a Faults<'a>,
    ) -> Self {
        Self {
            name,
            has_global,
            plan,
            client,
            faults,
            dice,
            model: Model::default(),
            tokens: VecDeque::new(),
            done: Vec::new(),
            durations: HashMap::new(),
            starts_seen: client.server.starts(),
            log: RefCell::default(),
        }
    }

    /// Tokens outlive the projects that they were made for, which must not gain them others.
    pub(crate) fn issue_token(&mut self) {
        let live = self.model.projects.iter().filter(|project| project.is_live);
        let mut names: Vec<_> = live.map(|project| project.name.as_str()).collect();
        names.extend(self.has_global.then_some(GLOBAL));
        self.dice.shuffle(&mut names);
        names.truncate(self.dice.choice([0, 1, 2, 2, 3]).unwrap());
        let owner = Principal::owner();
        let homes = names.iter().map(|name| self.model.find_home(&owner, name).unwrap());
        let homes = (!names.is_empty()).then(|| homes.collect());
        let name = format!("{}-token-{}", self.name, self.dice.u32(..));
        let scopes = self.dice.choice(SCOPES).unwrap();
        let is_bound = self.dice.u32(..3) > 0;
        let token = self.client.issue_token(&name, scopes, &names, is_bound);
        let name = format!("token for {} in {names:?}", json!(scopes));
        self.tokens.push_front(Principal { name, token, is_bound, scopes, homes, ..owner });
        self.tokens.truncate(TOKENS_KEPT);
    }

    pub(crate) fn play_round(&mut self) {
        for _ in 0..STEPS_A_ROUND {
            self.step();
            let starts = self.client.server.starts();
            if std::mem::replace(&mut self.starts_seen, starts) != starts {
                for viewer in &self.client.viewers {
                    self.assert_state(&State::listed(self.name, viewer, self.client));
                }
            }
        }
    }

    /// Takes over what maintenance was free to do, and compares all the rest.
    pub(crate) fn assert_exports(&mut self, exports: &[Value]) {
        for _ in
            exports.iter().flat_map(|export| 0..maintenance::adopt_links(&mut self.model, export))
        {
            self.client.totals.count("supersessions by maintenance");
        }
        for (viewer, export) in self.client.viewers.iter().zip(exports) {
            self.assert_state(&State::exported(self.name, viewer, export));
        }
    }

    fn assert_state(&self, state: &State) {
        self.client.totals.count("states compared");
        state.compare(&self.model).unwrap_or_else(|why| panic!("{why}"));
    }

    /// The last calls, and the earlier ones that name an id which is in `failure`.
    pub(crate) fn history(&self, failure: &str) -> String {
        let log = self.log.borrow();
        let known = self.model.memories.iter().map(|memory| &memory.id).chain(&self.model.purged);
        let ids: Vec<_> =
            known.filter(|id| !id.is_empty() && failure.contains(*id)).take(3).collect();
        let lines = log.iter().enumerate().filter(|(number, line)| {
            number + CALLS_PRINTED >= log.len() || ids.iter().any(|id| line.contains(*id))
        });
        lines.map(|(number, line)| format!("{number:>5} {line}\n")).collect()
    }

    fn step(&mut self) {
        let token = self.dice.choice(&self.tokens).filter(|_| self.dice.u32(..3) == 0);
        let who = token.unwrap_or(&self.client.viewers[self.dice.usize(..2)]).clone();
        let who = Principal { user: self.dice.choice(USERS).unwrap(), ..who };
        let mut dice = self.dice.fork();
        let (model, tenant, has_global) = (&self.model, self.name, self.has_global);
        let mut generator = Generator { model, who: &who, dice: &mut dice, tenant, has_global };
        match self.dice.u32(..20) {
            0 if self.plan.has("resend") => self.resend(),
            0..7 => {
                let Some((_, check)) = weighted(READS, self.plan, &mut self.dice) else { return };
                check(&mut generator, &|call| self.send(&who, &call));
                self.client.totals.count("reads");
            }
            _ => {
                let Some((kind, make)) = weighted(WRITES, self.plan, &mut self.dice) else {
                    return;
                };
                if let Some(operation) = make(&mut generator) {
                    self.write(kind, &who, &operation);
                }
            }
        }
    }

    fn write(&mut self, kind: &'static str, who: &Principal, operation: &Operation) {
        let call = operation.call().with_key(format!("{}-{}", self.name, self.done.len()));
        let (after, is_large) = self.foresee(who, operation);
        let is_struck = self.dice.u32(..if is_large { 2 } else { 100 }) == 0;
        let (seed, is_slow_to_retry) = (self.dice.u64(..), self.dice.bool());
        let usual = Duration::from_millis(if is_large { 100 } else { 10 });
        let usual = self.durations.get(&(kind, is_large)).copied().unwrap_or(usual);

        let attempt = || {
            let start = Instant::now();
            self.client.try_send(who, &call).map(|reply| (reply, start.elapsed()))
        };
        let first = if is_struck { self.faults.during(usual, seed, attempt) } else { attempt() };
        let was_cut_off = first.is_err();
        let reply = match first {
            Ok((reply, duration)) => {
                self.durations.insert((kind, is_large), duration);
                self.note(who, &call, &summary(&reply));
                reply
            }
            Err(why) => {
                self.note(who, &call, &format!("cut off: {why}"));
                self.client.totals.count(if is_large {
                    "writes cut off, large"
                } else {
                    "writes cut off, small"
                });
                if let Some(after) = after.filter(|_| is_slow_to_retry) {
                    self.assert_all_or_nothing(operation, &after);
                }
                self.send(who, &call)
            }
        };

        let mut expected = self.model.apply(who, operation, &ids_in(&reply));
        if was_cut_off && matches!(operation, Operation::Import { .. }) {
            // Its first try may have stored a part, which the second counts as there already.
            expected = expected.map(|_| json!({}));
        }
        assert_reply(&expected, &reply);
        self.client.totals.count(match (&expected, is_large) {
            (Err(_), _) => "writes refused",
            (Ok(_), true) => "writes done, large",
            (Ok(_), false) => "writes done, small",
        });
        if expected.is_ok() {
            self.done.push((who.clone(), call, reply));
        }
    }

    /// The model as a stepwise write will leave it, and whether the write is large.
    fn foresee(&self, who: &Principal, operation: &Operation) -> (Option<Model>, bool) {
        let mut after = operation.is_stepwise().then(|| self.model.clone());
        let size = match (operation, &mut after) {
            (Operation::Batch(drafts), _) => drafts.len() as u64,
            (Operation::Import { notes, .. }, _) => notes.len() as u64,
            (Operation::Bulk { dry_run: true, .. }, _) | (_, None) => 0,
            (_, Some(after)) => {
                let reply = after.apply(who, operation, &[]).unwrap_or_default();
                reply["changed"].as_u64().or(reply["affected"].as_u64()).unwrap_or(0)
            }
        };
        (after, size > LARGE)
    }

    /// With no retry to help it, a stepwise write that was cut off ends up done or not begun.
    fn assert_all_or_nothing(&self, operation: &Operation, after: &Model) {
        if operation.hides_at_once() {
            // What is there before the write and not after it can only go, so two looks suffice.
            let (first, second) = (self.listed_ids(), self.listed_ids());
            let is_whole = [&self.model, after].map(live_ids).contains(&first);
            assert!(is_whole || first != second, "a deletion that was cut off shows in part");
        }
        patiently(|| {
            let states = Vec::from_iter(
                self.client
                    .viewers
                    .iter()
                    .map(|viewer| State::listed(self.name, viewer, self.client)),
            );
            let compare = |model| states.iter().try_for_each(|state| state.compare(model));
            compare(&self.model).or_else(|_| compare(after))
        });
    }

    fn listed_ids(&self) -> BTreeSet<Id> {
        let everything = Selection { project: Some("*".into()), ..Selection::default() };
        let (_, listed) =
            all_pages(&everything, &|call| self.client.send(&Principal::owner(), &call));
        let own = listed.iter().filter(|memory| text(&memory["content"]).starts_with(self.name));
        own.map(|memory| text(&memory["id"]).to_owned()).collect()
    }

    /// A write that is sent again, however much later, gets its first reply and changes nothing.
    /// Its key is of no use to another request.
    fn resend(&mut self) {
        let back = self.dice.usize(..self.done.len().clamp(1, 30));
        let is_altered = self.dice.u32(..4) == 0;
        let Some((who, call, first)) = self.done.iter().nth_back(back) else { return };
        // A dry run commits nothing, so a full disk can leave its key unused.
        if call.is_dry_run() {
            return;
        }
        if is_altered {
            let other = json!({"content": format!("{} must not be saved", self.name)});
            let reply = self.send(who, &Call::new("POST", "/memories", other).with_key_of(call));
            assert!((400..500).contains(&reply.status), "a key served two requests");
        } else {
            // Near matches are sought after the commit, so a full disk can keep them from a retry.
            let mut first = first.body.clone();
            first.as_object_mut().unwrap().remove("similar");
            assert_reply(&Ok(first), &self.send(who, call));
        }
        self.client.totals.count("writes sent again");
    }

    fn send(&self, who: &Principal, call: &Call) -> Reply {
        let reply = self.client.send(who, call);
        self.note(who, call, &summary(&reply));
        reply
    }

    fn note(&self, who: &Principal, call: &Call, outcome: &str) {
        self.log.borrow_mut().push(format!("{who}: {call} -> {outcome}"));
    }
}

fn weighted<T: Copy>(
    table: &[(&'static str, u32, T)],
    plan: &Plan,
    dice: &mut Rng,
) -> Option<(&'static str, T)> {
    let rows = table.iter().filter(|(name, ..)| plan.has(name));
    let lots = rows.flat_map(|(name, weight, item)| (0..*weight).map(|_| (*name, *item)));
    dice.choice(lots.collect::<Vec<_>>())
}

fn live_ids(model: &Model) -> BTreeSet<Id> {
    let live =
        model.memories.iter().filter(|it| it.state() == "live" && it.now().private_to.is_none());
    live.map(|memory| memory.id.clone()).collect()
}

fn ids_in(reply: &Reply) -> Vec<Id> {
    let results = items(&reply.body["results"]).iter().chain([&reply.body]);
    results.filter_map(|result| result["id"].as_str().map(str::to_owned)).collect()
}

fn summary(reply: &Reply) -> String {
    let ids: Vec<_> = ids_in(reply).into_iter().take(6).collect();
    format!("{} {}{}", reply.status, ids.join(" "), text(&reply.body["error"]["message"]))
}
