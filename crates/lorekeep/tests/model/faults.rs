//! What goes wrong, by real means: the product has no hooks for this.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use fastrand::Rng;
use lorekeep_testkit::{TestDatabase, run_sql};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, kill_process, prlimit};

use crate::plan::Plan;
use crate::server::{Server, short_name};
use crate::totals::Totals;

/// A fault that lasts calls its third argument, which returns when it is to end.
type Inject = fn(&Server, &mut Rng, &dyn Fn());

const KILL: (&str, Inject) = ("kills", |server, dice, _| server.restart(dice.usize(..)));
const ON_SQLITE: &[(&str, Inject)] = &[KILL, ("full-disks", limit_file_size)];
const ON_POSTGRES: &[(&str, Inject)] = &[
    KILL,
    KILL,
    ("failing-commits", fail_commits),
    ("cut-connections", cut_connections),
    ("freezes", freeze),
];

const LONGEST_FAULT: Duration = Duration::from_secs(1);

pub(crate) struct Faults<'a> {
    server: &'a Server,
    totals: &'a Totals,
    kinds: Vec<(&'static str, Inject)>,
    under_way: Mutex<()>,
}

impl<'a> Faults<'a> {
    pub(crate) fn new(plan: &Plan, server: &'a Server, totals: &'a Totals) -> Self {
        let kinds = match server.database {
            TestDatabase::Sqlite(_) => ON_SQLITE,
            TestDatabase::Postgres(_) => {
                prepare_failing_commits(&server.database.url());
                ON_POSTGRES
            }
        };
        let kinds = kinds.iter().copied().filter(|(name, _)| plan.has(name)).collect();
        Self { server, totals, kinds, under_way: Mutex::default() }
    }

    /// Does `work`, with a fault at some moment of the time that it is expected to take.
    pub(crate) fn during<T>(&self, expected: Duration, seed: u64, work: impl FnOnce() -> T) -> T {
        let (working, work_ends) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut dice = Rng::with_seed(seed);
                _ = work_ends.recv_timeout(expected.mul_f64(dice.f64()));
                let (Some((name, inject)), Ok(_turn)) =
                    (dice.choice(&self.kinds), self.under_way.try_lock())
                else {
                    return;
                };
                let linger = Duration::from_millis(dice.u64(..150));
                self.totals.count(name);
                inject(self.server, &mut dice, &|| {
                    _ = work_ends.recv_timeout(LONGEST_FAULT);
                    std::thread::sleep(linger);
                });
            });
            let _until_done = working;
            work()
        })
    }
}

/// A limit within the write-ahead log lets some writes through, and cuts one short.
fn limit_file_size(server: &Server, dice: &mut Rng, last: &dyn Fn()) {
    let log = server.data_dir(0).join("lorekeep.db-wal");
    let within = if dice.bool() { log.metadata().map_or(0, |log| log.len()) } else { 0 };
    let usual = getrlimit(Resource::Fsize);
    let low = Rlimit { current: Some(dice.u64(..=within)), ..usual };
    prlimit(Some(server.pid(0)), Resource::Fsize, low).unwrap();
    last();
    prlimit(Some(server.pid(0)), Resource::Fsize, usual).unwrap();
}

/// The switch is a sequence, since every transaction sees its value at once.
const FAILING_COMMITS: &str = "
    CREATE SEQUENCE commits_fail MINVALUE 0;
    CREATE FUNCTION fail_commit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF (SELECT last_value FROM commits_fail) = 1 THEN RAISE disk_full; END IF;
        RETURN NULL;
    END $$";

/// One table at a time, so as not to deadlock with the server.
fn prepare_failing_commits(url: &str) {
    run_sql(url, FAILING_COMMITS);
    for table in ["audit", "memories", "projects", "jobs"] {
        let sql = format!(
            "CREATE CONSTRAINT TRIGGER failing AFTER INSERT OR UPDATE OR DELETE ON {table}
             INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail_commit()"
        );
        run_sql(url, &sql);
    }
}

fn fail_commits(server: &Server, _: &mut Rng, last: &dyn Fn()) {
    run_sql(&server.database.url(), "SELECT setval('commits_fail', 1)");
    last();
    run_sql(&server.database.url(), "SELECT setval('commits_fail', 0)");
}

fn cut_connections(server: &Server, _: &mut Rng, _: &dyn Fn()) {
    let TestDatabase::Postgres(schema) = &server.database else { unreachable!() };
    let sql = format!(
        "SELECT COUNT(pg_terminate_backend(pid)) FROM pg_stat_activity
         WHERE datname = current_database() AND strpos(application_name, '{}') > 0",
        short_name(schema)
    );
    run_sql(&server.database.url(), &sql);
}

fn freeze(server: &Server, dice: &mut Rng, last: &dyn Fn()) {
    let replica = server.pid(dice.usize(..));
    kill_process(replica, Signal::STOP).unwrap();
    last();
    kill_process(replica, Signal::CONT).unwrap();
}
