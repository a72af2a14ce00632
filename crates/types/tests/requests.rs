//! Requests as agents really send them.

use lorekeep_types::requests::{
    Batch, BulkDelete, BulkTag, Forget, Inspect, List, NewToken, Recall, Remember, Request,
};
use lorekeep_types::{ErrorCode, Kind, MemoryId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn refusal<R: Request + std::fmt::Debug>(arguments: Value) -> String {
    R::parse(arguments).expect_err("should be refused").message
}

#[test]
fn loose_spellings_mean_the_same_as_strict_ones() {
    let strict = Recall::parse(json!({"tags": ["tea", "oolong"], "limit": 5, "kind": "decision"}));
    assert_eq!(strict.as_ref().unwrap().filters.kinds, [Kind::Decision]);
    for tags in
        [json!("tea, oolong"), json!(r#"["tea","oolong"]"#), json!(["tea", " oolong", "Tea", ""])]
    {
        let loose =
            json!({"tags": tags, "limit": "5", "kind": "Decision", "since": null, "project": ""});
        assert_eq!(Recall::parse(loose), strict);
    }
}

#[test]
fn content_is_kept_exactly_as_sent() {
    let content = "  \u{feff}two\r\nlines\0 \n";
    assert_eq!(Remember::parse(json!({"content": content})).unwrap().content, content);
}

#[test]
fn a_day_or_month_as_until_includes_all_of_it() {
    let range = |since: &str, until: &str| {
        let request = Recall::parse(json!({"since": since, "until": until})).unwrap();
        format!("{} {}", request.filters.since.unwrap(), request.filters.until.unwrap())
    };
    assert_eq!(
        range("2026-03-14", "2026-03-14"),
        "2026-03-14T00:00:00Z 2026-03-14T23:59:59.999999Z"
    );
    assert_eq!(range("2024-02", "2024-02"), "2024-02-01T00:00:00Z 2024-02-29T23:59:59.999999Z");
    assert_eq!(
        range("2026-03-14T09:30:00+02:00", "2026-03-14 12:00"),
        "2026-03-14T07:30:00Z 2026-03-14T12:00:00Z"
    );
    assert!(range("0001-01-01", "9999-12-31").contains(" 9999-12-30"));
}

#[test]
fn a_refusal_names_the_value_and_the_rule() {
    let cases = [
        (json!({}), vec!["content", "missing"]),
        (json!({"content": " \n"}), vec!["content", "empty"]),
        (json!({"content": ["a"]}), vec!["content must be a string", "a list"]),
        (json!({"contnet": "a"}), vec!["\"contnet\"", "Did you mean \"content\"?"]),
        (
            json!({"content": "a", "kind": "decison"}),
            vec!["\"decison\"", "fact, decision", "Did you mean"],
        ),
        (json!({"content": "a", "at": "03/04/2026"}), vec!["\"03/04/2026\"", "2026-03-14"]),
        (json!({"content": "a", "at": "2026-02-30"}), vec!["\"2026-02-30\""]),
        (json!({"content": "a", "importance": "NaN"}), vec!["0 to 1", "NaN"]),
        (json!({"content": "a", "pinned": "maybe"}), vec!["true or false", "maybe"]),
        (json!({"content": "a", "tags": ["a\nb"]}), vec!["tags", "one line"]),
        (json!({"content": "a", "metadata": [1]}), vec!["metadata", "JSON object"]),
        (json!("text"), vec!["JSON object"]),
    ];
    for (arguments, expected) in cases {
        let message = refusal::<Remember>(arguments);
        assert!(expected.iter().all(|part| message.contains(part)), "{message}");
    }
    assert!(refusal::<Recall>(json!({"limit": 201})).contains("1 to 200, not 201"));
    assert!(
        refusal::<Recall>(json!({"since": "2026-05-01", "until": "2026-04-01"})).contains("Swap")
    );
    for none in [json!([]), json!("")] {
        assert!(
            refusal::<NewToken>(json!({"name": "ci", "projects": none}))
                .contains("or leave it out")
        );
    }
}

#[test]
fn each_limit_admits_its_value_and_names_itself_past_it() {
    let nested = |depth: usize| (0..depth).fold(json!(1), |inner, _| json!({"a": inner}));
    let tags = |count: usize| json!((0..count).collect::<Vec<_>>());
    let cases = [
        ("content", json!("x".repeat(262_144)), json!("x".repeat(262_145)), "256 KiB"),
        ("tags", tags(64), tags(65), "limit is 64"),
        ("metadata", nested(32), nested(33), "limit is 32"),
        ("metadata", json!({"a": "x".repeat(65_528)}), json!({"a": "x".repeat(65_529)}), "64 KiB"),
    ];
    for (name, at_limit, past_limit, named) in cases {
        let with = |value| {
            let mut arguments = json!({"content": "a"});
            arguments[name] = value;
            arguments
        };
        assert!(Remember::parse(with(at_limit)).is_ok(), "{name}");
        assert!(refusal::<Remember>(with(past_limit)).contains(named), "{name}");
    }
    assert!(refusal::<Recall>(json!({"query": "x".repeat(8193)})).contains("8 KiB"));
    let error = Batch::parse(json!({"memories": vec![json!({"content": "a"}); 1001]})).unwrap_err();
    assert_eq!(error.code, ErrorCode::TooLarge);
}

#[test]
fn a_blank_filter_on_a_bulk_change_is_refused_by_name() {
    for name in List::params().iter().map(|param| param.name).take_while(|name| *name != "order") {
        let mut arguments = json!({"tags": "old"});
        arguments[name] = "".into();
        assert!(refusal::<BulkDelete>(arguments.clone()).starts_with(&format!("{name} is empty")));
        assert!(refusal::<BulkTag>(arguments).starts_with(&format!("{name} is empty")));
    }
    assert!(refusal::<BulkDelete>(json!({"details": {"status": null}})).contains("every memory"));
}

#[test]
fn a_bad_item_is_named_by_its_index() {
    let message = refusal::<Batch>(json!({"memories": [{"content": "a"}, {"content": ""}]}));
    assert!(message.starts_with("memories[1]: content"), "{message}");
}

#[test]
fn an_id_is_accepted_as_replies_show_it() {
    let id = MemoryId::from_random(u64::MAX / 3);
    assert_eq!(Inspect::parse(json!({"id": format!("[{id}]")})).unwrap().id, id);
    assert!(refusal::<Forget>(json!({"id": "../x"})).contains("8 to 26"));
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        ".{0,12}".prop_map(Value::from),
        "[0-9]{4}-[0-9é]{2}(-[0-9]{2})?".prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 8, 4, |inner| prop::collection::vec(inner, 0..4).prop_map(Value::from))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_value_is_read_or_refused_by_name(value in any_json()) {
        for param in Remember::params() {
            let mut arguments = json!({"content": "a"});
            arguments[param.name] = value.clone();
            if let Err(error) = Remember::parse(arguments) {
                prop_assert!(error.message.contains(param.name), "{error}");
            }
        }
        for param in Recall::params() {
            if let Err(error) = Recall::parse(json!({param.name: value})) {
                prop_assert!(error.message.contains(param.name), "{error}");
            }
        }
    }
}
