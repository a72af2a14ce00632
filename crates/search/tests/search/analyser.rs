use lorekeep_search::text::{Query, TermCounts};
use proptest::prelude::*;

fn shared(query: &str, text: &str) -> (usize, usize) {
    let (terms, counts) = (Query::parse(query).terms(), TermCounts::of([text]));
    (terms.iter().filter(|term| counts.count(**term) > 0).count(), terms.len())
}

#[test]
fn other_spellings_of_a_word_match_in_full() {
    let pairs = [
        ("cafe", "Le Café"),
        ("café", "cafe\u{301}"),
        ("STRASSE", "Straße"),
        ("archiving", "archived"),
        ("книга", "много книг"),
        ("parse_order_id", "call parseOrderId()"),
        ("parseOrderId", "PARSE-ORDER-ID"),
        ("order", "parseOrderId"),
        ("postgresql", "PostgreSQL"),
        ("redis.go", "see services/cart/redis.go."),
        ("mira", "Mira’s flat"),
        ("京都", "明日は京都でredisの会議"),
        ("redis", "明日は京都でredisの会議"),
        ("猫", "我的猫很可爱"),
        ("ทีมรับ", "ทีมรับของแพนเธอร์ส"),
        ("서울", "서울에서 만나요"),
        ("ＡＰＩ", "api"),
        ("🚀", "ship it 🚀"),
    ];
    for (query, text) in pairs {
        let (found, all) = shared(query, text);
        assert!(all > 0 && found == all, "{query} in {text}: {found} of {all}");
    }
}

#[test]
fn the_exact_spelling_matches_more_than_its_lookalike() {
    for (query, exact, lookalike) in
        [("C++", "in C++", "in C"), ("C#", "C#", "C++"), ("1.2", "1.2", "12 or 2.1")]
    {
        assert!(shared(query, exact).0 > shared(query, lookalike).0, "{query}");
    }
}

#[test]
fn stop_words_and_punctuation_count_only_when_alone() {
    assert_eq!(shared("what is the port?", "what is the time?"), (0, 1));
    assert_eq!(shared("NOT", "do not"), (1, 1));
    assert_eq!(shared("(", "f(x)"), (1, 1));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn counts_survive_storage(text in "\\PC{0,80}") {
        let counts = TermCounts::of([text.as_str()]);
        prop_assert_eq!(TermCounts::from_bytes(&counts.to_bytes()), Some(counts));
    }
}
