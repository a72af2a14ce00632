use lorekeep_search::facts::{claims, suggest};
use lorekeep_types::{Kind, Memory, MemoryId, Text};
use proptest::prelude::*;

fn memory(kind: Kind, content: &str) -> Memory {
    let author = (kind == Kind::Message).then(|| "Ana".to_owned());
    let text = Text { content: content.to_owned(), author, ..Text::default() };
    Memory {
        kind,
        ..Memory::new(MemoryId::from_random(1), text, "2026-06-10T12:00:00Z".parse().unwrap())
    }
}

/// Each as `subject | predicate | object`, with `!` before a denial and `~` before a trait.
fn read(kind: Kind, content: &str) -> String {
    let shown = claims(&memory(kind, content)).into_iter().map(|claim| {
        let marks = [(claim.is_denial, "!"), (claim.is_trait, "~")]
            .map(|(is_set, mark)| if is_set { mark } else { "" })
            .concat();
        let other = claim.instead_of.map(|other| format!(" | not {other}")).unwrap_or_default();
        format!("{marks}{} | {} | {}{other}", claim.subject, claim.predicate, claim.object)
    });
    shown.collect::<Vec<_>>().join("; ")
}

#[test]
fn plain_statements_are_read() {
    let cases = [
        (Kind::Fact, "Staging listens on 8081", "Staging | listens on | 8081"),
        (Kind::Fact, "Mira lives in Porto.", "Mira | lives in | Porto"),
        (Kind::Fact, "Actually Mira lives in Graz", "Mira | lives in | Graz"),
        (Kind::Fact, "Docker prefers IPv6", "Docker | prefers | IPv6"),
        (Kind::Fact, "User likes are stored in Redis", "User likes | are stored in | Redis"),
        (Kind::Fact, "Mira Holt moved to Graz in June.", "Mira Holt | moved to | Graz"),
        (Kind::Fact, "Mira no longer works at Acme.", "!Mira | works at | Acme"),
        (
            Kind::Fact,
            "The build cache is stored in `/var/cache/a b`, so keep it.",
            "build cache | is stored in | `/var/cache/a b`",
        ),
        (
            Kind::Fact,
            "Sessions last 2 hours and are signed with Ed25519.",
            "Sessions | last | 2 hours; Sessions | are signed with | Ed25519",
        ),
        (Kind::Fact, "The mailer does not use Redis.", "!mailer | use | Redis"),
        (
            Kind::Decision,
            "We use Pulumi instead of Terraform.",
            "we | use | Pulumi | not Terraform",
        ),
        (Kind::Fact, "- The default branch is trunk", "default branch | is | trunk"),
        (
            Kind::Fact,
            "The user's favourite editor is Helix.",
            "~user's favourite editor | is | Helix",
        ),
        (Kind::Fact, "My sister lives in Graz.", "user's sister | lives in | Graz"),
        (
            Kind::Fact,
            "I'm vegetarian and I live in Lyon.",
            "~user | is | vegetarian; ~user | lives in | Lyon",
        ),
        (
            Kind::Preference,
            "The user prefers tabs over spaces for Go.",
            "~user | prefers | tabs for Go | not spaces",
        ),
        (Kind::Preference, "Prefers short answers.", "~user | prefers | short answers"),
        (Kind::Preference, "Never use emoji in commits.", "~user | avoids | emoji in commits"),
        (
            Kind::Preference,
            "Always run the linter first.",
            "~user | asks: | always run the linter first",
        ),
        (Kind::Message, "Oh, I really love rowing, Ben!", "~Ana | likes | rowing"),
        (Kind::Message, "I don't like olives.", "~Ana | dislikes | olives"),
        (Kind::Message, "I don't like chess anymore.", "!~Ana | likes | chess"),
        (
            Kind::Message,
            "I enjoy jazz and old films, the music is great.",
            "~Ana | likes | jazz and old films",
        ),
    ];
    for (kind, content, expected) in cases {
        assert_eq!(read(kind, content), expected, "{content}");
    }
}

#[test]
fn what_is_not_plainly_stated_is_left_alone() {
    let notes = [
        "Does staging listen on 8081?",
        "If staging listens on 8081, restart it.",
        "Maybe Mira lives in Porto.",
        "Ben said Mira lives in Porto.",
        "Mira used to live in Porto.",
        "It runs on Node 20.",
        "Make sure tests are green.",
        "We changed a lot. The value is 15.",
        "Staging listens on 8081 but only at night.",
        "Tools like grep help.",
        "```\nStaging listens on 8081\n```",
        "> Mira lives in Porto",
        "The cache is different.",
        "User stores are sharded by region",
        "Data stores like Redis need backups",
        "Build runs failed twice today",
        "Allegedly Bob lives in Rome",
    ];
    let messages = [
        "I love it!",
        "yes I like approach 1, go ahead",
        "I love the colours.",
        "I love how calm you are.",
        "I'd love coffee.",
        "Life is a journey.",
        "I love making a warm, cosy home.",
    ];
    for (kind, contents) in [
        (Kind::Fact, &notes[..]),
        (Kind::Message, &messages),
        (Kind::Issue, &["Staging listens on 8081"]),
    ] {
        contents.iter().for_each(|content| assert_eq!(read(kind, content), "", "{content}"));
    }
    let mut reply = memory(Kind::Message, "I love helping people.");
    reply.text.author = Some("assistant".to_owned());
    assert_eq!(claims(&reply), []);
}

#[test]
fn a_time_at_the_end_is_when_it_holds() {
    let since = claims(&memory(Kind::Fact, "Mira has lived in Porto since 2019.")).remove(0);
    assert_eq!(
        (since.object.as_str(), since.from.unwrap().to_string()),
        ("Porto", "2019-01-01T00:00:00Z".to_owned())
    );
    let until =
        claims(&memory(Kind::Fact, "The trial runs on plan B2 until 1 March 2027.")).remove(0);
    assert_eq!(
        (until.object.as_str(), until.until.unwrap().strftime("%F").to_string()),
        ("plan B2", "2027-03-01".to_owned())
    );
}

#[test]
fn people_dates_a_kind_and_a_summary_are_suggested_only_on_good_grounds() {
    let content = "We decided to move billing to Stripe after a long trial. Yesterday I talked to Priya Nair, and Tom agreed. \
        The Ledger keeps running with Postgres until 2026-09-01, and nobody is to touch its tables in the meantime, whatever the dashboards say.";
    let suggested = suggest(&memory(Kind::Fact, content));
    assert_eq!(suggested.people, ["Priya Nair", "Tom"]);
    assert_eq!(suggested.dates, ["2026-06-09", "2026-09-01"]);
    assert_eq!(suggested.kind, Some(Kind::Decision));
    assert_eq!(
        suggested.summary.unwrap(),
        "We decided to move billing to Stripe after a long trial."
    );
    assert_eq!(suggest(&memory(Kind::Fact, "Staging listens on 8081")), Default::default());
    assert_eq!(suggest(&memory(Kind::Fact, "I prefer dark themes")).kind, Some(Kind::Preference));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_can_be_read_and_each_claim_quotes_it(
        words in prop::collection::vec(prop::sample::select(vec![
            "I", "I'm", "my", "The", "user", "user's", "Mira", "Mira’s", "is", "are", "a", "not", "no longer", "likes", "love",
            "prefers", "over", "lives in", "uses", "favourite", "vegan", "and", "for", "since", "until", "2019", "instead of",
            "use", "never", "signed with", "`", "(", ")", ",", ".", "-", "\n", "é", "京都", "too", "has",
        ]), 0..14),
        kind in prop::sample::select(vec![Kind::Fact, Kind::Preference, Kind::Message]),
    ) {
        let memory = memory(kind, &words.join(" "));
        suggest(&memory);
        for claim in claims(&memory) {
            prop_assert!(memory.text.content.get(claim.quote).is_some() && !claim.object.is_empty() && !claim.subject.is_empty());
        }
    }
}
