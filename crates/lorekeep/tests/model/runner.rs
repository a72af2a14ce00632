//! Runs seed after seed, each on a fresh store and in rounds.
//!
//! In a round the tenants and the race for leaks run side by side. Between rounds maintenance may
//! run, and the whole store is compared with the models.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;
use lorekeep_testkit::TestDatabase;
use serde_json::json;

use crate::checks::leaks::Race;
use crate::client::{Call, Client, patiently};
use crate::faults::Faults;
use crate::plain::Principal;
use crate::plan::Plan;
use crate::server::Server;
use crate::tenant::Tenant;
use crate::totals::Totals;

const TENANTS: [&str; 3] = ["oak", "elm", "ash"];
const ROUNDS_IN_CI: usize = 4;
const ROUNDS_A_SEED: usize = 25;

pub(crate) fn run(plan: &Plan, new_database: fn() -> TestDatabase) {
    let (start, totals) = (Instant::now(), Totals::default());
    let is_over = |rounds| plan.duration.map_or(rounds >= ROUNDS_IN_CI, |it| start.elapsed() >= it);
    for seed in plan.first_seed.. {
        let mut server = Server::start(&plan.binary, new_database());
        let outcome =
            catch_unwind(AssertUnwindSafe(|| run_seed(plan, seed, &server, &totals, &is_over)));
        if outcome.is_err() {
            server.folder.disable_cleanup(true);
            eprintln!("The data folder is left at {}.", server.folder.path().display());
            eprintln!("The server's log ends with:\n{}\n\n{totals}", server.last_log_lines());
            panic!(
                "seed {seed} failed after {:.0?}; try scripts/model-test --seed {seed}",
                start.elapsed()
            );
        }
        totals.count("seeds");
        println!("seed {seed} agrees, at {:.0?} and {} kills", start.elapsed(), totals.of("kills"));
        if is_over(ROUNDS_A_SEED) {
            break;
        }
    }
    println!("{totals}");
}

fn run_seed(
    plan: &Plan,
    seed: u64,
    server: &Server,
    totals: &Totals,
    is_over: &dyn Fn(usize) -> bool,
) {
    let mut dice = Rng::with_seed(seed);
    let (client, faults) = (Client::new(server, totals), Faults::new(plan, server, totals));
    let race = Race::new(&client);
    let mut tenants = TENANTS
        .map(|name| Tenant::new(name, name == TENANTS[0], dice.fork(), plan, &client, &faults));
    for round in (0..ROUNDS_A_SEED).take_while(|round| !is_over(*round)) {
        let start = Instant::now();
        each(&mut tenants, |tenant| (0..2).for_each(|_| tenant.issue_token()));
        let mut race_dice = dice.fork();
        std::thread::scope(|scope| {
            if plan.has("leaks") {
                scope.spawn(|| race.play_round(round, &mut race_dice));
            }
            each(&mut tenants, Tenant::play_round);
        });
        if round % 2 == 1 && plan.has("maintenance") {
            maintain(&client, &faults, round, &mut dice);
        }
        let exports = Vec::from_iter(
            client.viewers.iter().map(|who| client.expect(who, &Call::get("/export"))),
        );
        each(&mut tenants, |tenant| tenant.assert_exports(&exports));
        std::thread::sleep(start.elapsed() * (100 - plan.load) / plan.load);
    }
    // The jobs of a killed server wait for their leases to end, which takes too long for CI.
    if plan.duration.is_some() {
        wait_for_jobs(&client);
    }
    for path in ["/check", "/audit/verify"] {
        client.expect(&Principal::owner(), &Call::get(path));
    }
}

/// Has all tenants do this side by side, and prints the last calls of one that fails.
fn each<'a>(tenants: &mut [Tenant<'a>], work: impl Fn(&mut Tenant<'a>) + Sync) {
    let work = &work;
    std::thread::scope(|scope| {
        for tenant in tenants {
            scope.spawn(move || {
                if let Err(failure) = catch_unwind(AssertUnwindSafe(|| work(tenant))) {
                    let message = failure.downcast_ref::<String>().map_or("", String::as_str);
                    eprintln!("The calls that led there:\n{}", tenant.history(message));
                    std::panic::resume_unwind(failure);
                }
            });
        }
    });
}

fn maintain(client: &Client, faults: &Faults, round: usize, dice: &mut Rng) {
    let call =
        Call::new("POST", "/maintenance", json!({})).with_key(format!("maintenance-{round}"));
    let work = || client.expect(&Principal::owner(), &call);
    if dice.u32(..3) == 0 {
        faults.during(Duration::from_millis(50), dice.u64(..), work);
    } else {
        work();
    }
    client.totals.count("maintenance runs");
}

/// No fault may lose a job, or leave one that cannot be done.
fn wait_for_jobs(client: &Client) {
    patiently(|| {
        let stats = client.expect(&Principal::owner(), &Call::get("/stats"));
        if stats["pending"] == 0 { Ok(()) } else { Err(format!("jobs are left: {stats}")) }
    });
}
