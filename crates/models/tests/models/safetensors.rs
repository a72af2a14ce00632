//! The models whose networks we build ourselves.

use lorekeep_models::{EmbedderChoice, Hub, Purpose, Reranker};
use lorekeep_testkit::model_dir;

use crate::local::cosine;

#[test]
fn the_reranker_gives_the_logits_on_its_model_card() {
    let reranker = Reranker::load(&Hub::new(model_dir().into()), &|_| {}).unwrap();
    let score = |passage: &str| reranker.score("How many people live in Berlin?", passage).unwrap();
    let population = "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.";
    assert!((score(population) - 8.607).abs() < 0.01, "{}", score(population));
    assert!((score("Berlin is well known for its museums.") + 4.320).abs() < 0.01);
    assert!(reranker.score(&"why ".repeat(900), &"because ".repeat(900)).is_ok());
}

#[test]
fn the_former_multilingual_model_reads_across_languages() {
    assert_reads_what_the_english_model_cannot(EmbedderChoice::FormerMultilingual);
}

#[test]
#[ignore = "needs Granite"]
fn granite_reads_across_languages() {
    assert_reads_what_the_english_model_cannot(EmbedderChoice::Multilingual);
}

fn assert_reads_what_the_english_model_cannot(choice: EmbedderChoice) {
    let texts = [
        "The train leaves at noon",
        "Поезд отправляется в полдень",
        "火车中午出发",
        "รถไฟออกตอนเที่ยง",
        "I like onion soup",
    ];
    let embed = |choice: EmbedderChoice| {
        choice
            .load(&Hub::new(model_dir().into()), &|_| {})
            .unwrap()
            .embed(&texts, Purpose::Query)
            .unwrap()
    };
    let (english, multilingual) = (embed(EmbedderChoice::English), embed(choice));
    for other in 1..4 {
        let (same, different) = (
            cosine(&multilingual[0], &multilingual[other]),
            cosine(&multilingual[4], &multilingual[other]),
        );
        assert!(same > 0.5 && different < 0.3, "{other}: {same} {different}");
        assert_eq!((multilingual[other].legibility, english[other].legibility), (1.0, 0.0));
    }
}
