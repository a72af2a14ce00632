//! What only PostgreSQL has. Each of these is run by `scripts/test`.

use std::collections::HashSet;

use lorekeep_search::keys::ChunkKey;
use lorekeep_search::rank::{Quantized, TokenSigns};
use lorekeep_store::{
    ChunkVectors, Filter, Location, PostgresUrl, PreparedText, ProjectKey, Result, Store,
    StoreError, Writer,
};
use lorekeep_testkit::{Cluster, TestDatabase, run_sql};
use lorekeep_types::{Kind, Memory};

use crate::{insert, memory, open, second};

fn open_url(url: &str) -> Result<Store> {
    Store::open(&Location::Postgres(url.parse().unwrap()), None)
}

fn refusal(url: &str) -> String {
    let message = open_url(url).err().expect("should be refused").to_string();
    assert!(!message.contains("hunter2"), "{message}");
    message
}

#[test]
fn a_url_is_refused_or_shown_without_its_password() {
    let shown = |url: &str| url.parse::<PostgresUrl>().map(|url| format!("{url} {url:?}"));
    assert_eq!(
        shown("postgresql://me:hunter%402@db/lk?sslmode=verify-full&pool_size=8").unwrap(),
        "db:5432/lk db:5432/lk"
    );
    let of_libpq = "gssencmode=disable&client_encoding=UTF8&keepalives_count=3&target_session_attrs=primary&ssl=true";
    assert_eq!(shown(&format!("postgres://db/lk?{of_libpq}")).unwrap(), "db:5432/lk db:5432/lk");
    for (url, cause) in [
        ("postgres://db/lk?password=hunter2&gssencmode=require", "cannot honour: gssencmode"),
        ("mysql://me:hunter2@db/lk", "must be like"),
        ("postgres://me:a@hunter2@db/lk", "%40"),
        ("postgres://me:a?hunter2@db/lk", "%3F"),
        ("postgres://me:hunter2@db:port/lk", "must be like"),
        ("postgres://me:hunter2@db/lk?sslmode=always", "sslmode"),
        ("postgres://me:hunter2@db/lk?sslmode=verify-ca", "sslrootcert"),
        ("postgres://me:hunter2@db/lk?pool_size=0", "pool_size"),
        ("postgres://me:hunter2@db/lk?colour=red", "colour"),
        ("postgres://db/lk?password=a&hunter2", "%26"),
    ] {
        let error = shown(url).unwrap_err();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn servers_that_start_together_migrate_once_and_refuse_a_newer_format() {
    let database = TestDatabase::postgres();
    let stores: Vec<_> = std::thread::scope(|scope| {
        let starts: Vec<_> = (0..6).map(|_| scope.spawn(|| open(&database).unwrap())).collect();
        starts.into_iter().map(|start| start.join().unwrap()).collect()
    });
    let alone = TestDatabase::postgres();
    open(&alone).unwrap();
    let migrations = |database: &TestDatabase| {
        run_sql(&database.url(), "SELECT COUNT(*) FROM lorekeep_format").unwrap()
    };
    assert_eq!(migrations(&database), migrations(&alone));
    assert_eq!(stores[0].other_servers().unwrap(), 5);
    run_sql(&database.url(), "INSERT INTO lorekeep_format VALUES (999)");
    assert!(matches!(open(&database), Err(StoreError::Newer { found: 999, .. })));
    assert!(matches!(
        stores[0].write(|writer| insert(writer, 1, "oak")),
        Err(StoreError::Newer { .. })
    ));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_failure_that_the_caller_ignores_still_fails_the_commit() {
    let database = TestDatabase::postgres();
    let store = open(&database).unwrap();
    let outcome = store.write(|writer| {
        insert(writer, 1, "oak")?;
        assert!(insert(writer, 1, "the same id").is_err());
        Ok::<_, StoreError>(())
    });
    assert!(outcome.is_err());
    store.write(|writer| insert(writer, 1, "elm")).unwrap();
}

/// Near one of forty centres, as texts on a few subjects are.
fn vector(number: u64) -> Quantized {
    let noise = |seed: u64, dimension: u64| {
        let bits = (seed << 16 | dimension).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((bits ^ bits >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32 / (1 << 23) as f32
            - 1.0
    };
    Quantized::new(
        &(0..128)
            .map(|dimension| noise(number % 40, dimension) + noise(1000 + number, dimension))
            .collect::<Vec<_>>(),
    )
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_indexes_are_used_and_a_selective_filter_still_gets_full_results() {
    let database = TestDatabase::postgres();
    check_indexes(&database.url());
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_with_an_old_pgvector_indexes_the_bits_as_numbers() {
    let cluster = Cluster::started();
    let url = format!("{}?options=-csearch_path%3Dpublic", cluster.url());
    run_sql(
        &url,
        "CREATE EXTENSION vector; UPDATE pg_extension SET extversion = '0.5.1' WHERE extname = 'vector'",
    );
    check_indexes(&url);
    assert!(run_sql(&url, "SELECT to_regclass('signs_as_numbers_128')").is_some());
}

fn check_indexes(url: &str) {
    const COUNT: u64 = 5000;
    let store = open_url(url).unwrap();
    let model = store.write(|writer| writer.adopt_model("test", second(1))).unwrap();
    let is_rare = |number: u64| number.is_multiple_of(199);
    let mut keys = Vec::new();
    let save = |writer: &Writer<'_>, number: u64| {
        let kind = if is_rare(number) { Kind::Task } else { Kind::Fact };
        let memory = Memory { kind, ..memory(number, &format!("note n{number}")) };
        let chunk =
            writer.insert(memory, ProjectKey::GLOBAL, &PreparedText::UNDER_LOCK)?.1.unwrap()[0];
        keys.push(chunk);
        writer.add_vectors(
            model,
            chunk,
            &ChunkVectors { vector: vector(number), tokens: TokenSigns::default() },
        )
    };
    store.write_each(0..COUNT, save).unwrap();
    store.scrub().unwrap();
    let nearest = |kinds: &[Kind], query: &Quantized, limit| -> HashSet<ChunkKey> {
        let filter = Filter { kinds: kinds.to_vec(), ..Filter::default() };
        let found =
            store.read(|reader| reader.candidates(&filter)?.nearest(model, query, limit)).unwrap();
        found.into_iter().take(limit).map(|(chunk, _)| chunk).collect()
    };
    let all: Vec<_> = (0..COUNT).map(vector).collect();
    let mut agreed = 0;
    for query in (COUNT..COUNT + 20).map(vector) {
        let mut exact: Vec<_> = all
            .iter()
            .zip(&keys)
            .map(|(other, key)| (other.cosine(&query).unwrap(), *key))
            .collect();
        exact.sort_by(|a, b| b.0.total_cmp(&a.0));
        let found = nearest(&[], &query, 100);
        agreed += exact[..10].iter().filter(|(_, key)| found.contains(key)).count();
    }
    assert!(agreed >= 196, "{agreed} of 200");
    let rare: HashSet<_> =
        (0..COUNT).filter(|number| is_rare(*number)).map(|number| keys[number as usize]).collect();
    assert_eq!(nearest(&[Kind::Task], &vector(7), 100), rare);
    let term = lorekeep_search::text::Query::parse("n4242").terms()[0];
    let postings =
        store.read(|reader| reader.candidates(&Filter::default())?.postings(term, 10)).unwrap();
    assert_eq!(postings.iter().map(|posting| posting.chunk).collect::<Vec<_>>(), [keys[4242]]);

    // A server counts a connection's scans when it closes.
    drop(store);
    let used = "SELECT COUNT(*) FROM pg_stat_user_indexes
        WHERE schemaname = current_schema() AND indexrelname ~ '^signs_as_|^live_chunks_by_term' AND idx_scan > 0";
    lorekeep_testkit::eventually("both indexes were used", || {
        run_sql(url, used).filter(|count| count == "2")
    });
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_explains_each_refusal_without_the_password() {
    let cluster = Cluster::create();
    let url = cluster.url();
    assert!(refusal(&url).contains("cannot be reached"));
    cluster.start();
    assert!(
        refusal(&url.replace("zebrafinch", "wrong")).contains("password authentication failed")
    );
    assert!(refusal(&format!("{url}2")).contains("\"postgres2\" does not exist. Create it"));
    assert!(refusal(&format!("{url}?sslmode=require")).contains("TLS"));

    run_sql(
        &url,
        &format!(
            "CREATE ROLE app LOGIN PASSWORD '{}'; CREATE TABLE memories (theirs TEXT)",
            Cluster::PASSWORD
        ),
    );
    let unprivileged = url.replace("owner", "app");
    assert!(refusal(&unprivileged).contains("run CREATE EXTENSION vector"));
    run_sql(
        &url,
        "CREATE EXTENSION vector; UPDATE pg_extension SET extversion = '0.4.4' WHERE extname = 'vector'",
    );
    assert!(refusal(&unprivileged).contains("is version 0.4.4"));
    run_sql(&url, "UPDATE pg_extension SET extversion = '0.10.0' WHERE extname = 'vector'");
    assert!(refusal(&unprivileged).contains("Make the user the database's owner"));
    run_sql(&url, "CREATE SCHEMA lorekeep AUTHORIZATION app");
    open_url(&unprivileged).unwrap().write(|writer| insert(writer, 1, "oak")).unwrap();
    assert_eq!(run_sql(&url, "SELECT COUNT(*) FROM public.memories").unwrap(), "0");
}

#[test]
#[ignore = "needs PostgreSQL's programs"]
fn own_server_is_reached_over_tls_and_checked_as_far_as_is_asked() {
    let issuer = || {
        let mut params = rcgen::CertificateParams::default();
        params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, "issuer");
        rcgen::CertifiedIssuer::self_signed(params, rcgen::KeyPair::generate().unwrap()).unwrap()
    };
    let (trusted, stranger, key) = (issuer(), issuer(), rcgen::KeyPair::generate().unwrap());
    let certificate = rcgen::CertificateParams::new(["localhost".to_owned()])
        .unwrap()
        .signed_by(&key, &trusted)
        .unwrap();
    let cluster = Cluster::create();
    cluster.write("data/server.crt", &certificate.pem());
    cluster.write("data/server.key", &key.serialize_pem());
    cluster.write("data/pg_hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256");
    cluster.configure("ssl = on");
    cluster.start();
    let [trusted, stranger] = [("trusted", trusted), ("stranger", stranger)]
        .map(|(name, issuer)| cluster.write(name, &issuer.pem()));
    let (trusted, stranger) = (trusted.display(), stranger.display());
    for (host, parameters, is_accepted) in [
        ("127.0.0.1", String::new(), true),
        ("127.0.0.1", "sslmode=require&channel_binding=require".to_owned(), true),
        ("127.0.0.1", "sslmode=disable".to_owned(), false),
        ("127.0.0.1", format!("sslmode=verify-ca&sslrootcert={trusted}"), true),
        ("127.0.0.1", format!("sslmode=verify-full&sslrootcert={trusted}"), false),
        ("localhost", format!("sslmode=verify-full&sslrootcert={trusted}"), true),
        ("localhost", format!("sslmode=require&sslrootcert={stranger}"), false),
        ("localhost", "sslmode=verify-full".to_owned(), false),
    ] {
        let outcome =
            open_url(&format!("{}?{parameters}", cluster.url().replace("127.0.0.1", host)));
        assert_eq!(outcome.is_ok(), is_accepted, "{host} {parameters}: {:?}", outcome.err());
    }
}
