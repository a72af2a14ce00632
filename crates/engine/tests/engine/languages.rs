//! Keywords in other languages, and the move to the multilingual model.

use lorekeep_models::{EmbedderChoice, Hub};
use lorekeep_testkit::{Mock, eventually, hub_response};
use lorekeep_types::Health;

use crate::fixture::{Fixture, MULTILINGUAL};

const ENGLISH: [&str; 3] =
    ["Coffee beans are ordered on Monday", "The bicycle has a flat tyre", "Lunch is at noon"];
const RUSSIAN: &str = "Счета архивируются каждую пятницу";

#[test]
fn a_word_is_found_in_another_form_in_each_language_of_one_store() {
    let fixture = Fixture::keyword_only();
    let cases = [
        ("Häusern", "Das Haus an der Ecke wird im Herbst verkauft"),
        ("ejecutar", "Las migraciones se ejecutan antes de cada despliegue"),
        ("chevaux", "Le cheval de la voisine est dans le pré"),
        ("fattura", "Le fatture vengono archiviate alla fine di ogni mese"),
        ("kitaplar", "Bu kitapları geçen yıl bir arkadaşım için aldım"),
        ("счетов", RUSSIAN),
        ("fiets", "De fietsen staan in het gebouw"),
        ("ordering", ENGLISH[0]),
    ];
    fixture.save_all(cases.map(|(_, note)| note)).unwrap();
    for (query, note) in cases {
        let found = fixture.recall(query);
        assert_eq!(
            Vec::from_iter(found.hits.iter().map(|hit| (hit.excerpt.as_str(), hit.weak))),
            [(note, false)]
        );
        assert!(!found.notes.concat().contains("Read "), "{query}");
    }
    for query in ["Wo ist das Fahrrad mit der Klingel", "las bicicletas"] {
        assert_eq!(fixture.excerpts(query), [""; 0]);
    }
}

#[test]
fn a_word_that_languages_share_is_found_in_all_of_them() {
    let fixture = Fixture::keyword_only();
    fixture
        .save_all([
            "The server is slow",
            "Der Server steht in dem Keller",
            "Die Daten liegen auf den Servern",
        ])
        .unwrap();
    assert_eq!(fixture.excerpts("Server").len(), 3);
}

#[test]
fn a_store_moves_to_the_multilingual_model_when_another_language_turns_up_and_says_so_once() {
    let fixture = Fixture::with(Some(EmbedderChoice::Automatic));
    assert!(ENGLISH.iter().all(|note| fixture.save(*note).notes.is_empty()));
    assert_eq!(
        (fixture.stats().embedder.name, fixture.stats().next_embedder),
        (EmbedderChoice::English.name(), None)
    );
    assert!(fixture.save(RUSSIAN).notes.concat().contains("multilingual model"));
    assert!(fixture.save("Кофе закончился во вторник").notes.is_empty());
    eventually("the store has moved", || {
        let found = fixture.recall("a puncture on my bike");
        assert!(found.hits[0].excerpt == ENGLISH[1] && !found.keyword_only);
        (fixture.stats().embedder.name == MULTILINGUAL.name()).then_some(())
    });
    assert_eq!(fixture.excerpts("when are invoices archived")[0], RUSSIAN);

    let fixture = fixture.restart(Some(EmbedderChoice::Automatic));
    assert_eq!((fixture.stats().embedder.name, fixture.stats().pending), (MULTILINGUAL.name(), 0));
    let fixture = fixture.restart(Some(EmbedderChoice::English));
    assert!(fixture.save("Чай лежит на верхней полке").notes.is_empty());
    assert_eq!(
        (fixture.stats().embedder.name, fixture.stats().next_embedder),
        (EmbedderChoice::English.name(), None)
    );
}

#[test]
fn the_english_model_goes_on_answering_if_the_other_cannot_be_downloaded() {
    let (mock, folder) = (Mock::new(hub_response), tempfile::tempdir().unwrap());
    let hub = Hub { model_dir: folder.path().into(), endpoint: mock.url.clone(), token: None };
    let fixture = Fixture::with_hub(Some(EmbedderChoice::Automatic), hub);
    fixture.save_all(ENGLISH).unwrap();
    assert!(fixture.recall("Когда обед в столовой").notes.concat().contains("multilingual model"));
    eventually("the download fails", || {
        fixture.stats().next_embedder.filter(|next| matches!(next.health, Health::Failing { .. }))
    });
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts("a puncture on my bike")[0], ENGLISH[1]);
}

#[test]
fn a_store_that_is_set_to_the_multilingual_model_answers_with_its_own_all_through_the_move() {
    let fixture = Fixture::new();
    fixture.save_all(ENGLISH).unwrap();
    fixture.wait_until_embedded();
    let fixture = fixture.restart(Some(MULTILINGUAL));
    assert_answers_while_moving(&fixture, "a puncture on my bike", ENGLISH[1]);
    assert_eq!(fixture.stats().embedder.name, MULTILINGUAL.name());
}

#[test]
#[ignore = "needs Granite"]
fn granite_takes_over_from_the_former_multilingual_model_and_recalls_across_languages() {
    let Fixture { engine, database, .. } = {
        let fixture = Fixture::with(Some(EmbedderChoice::FormerMultilingual));
        fixture.save_all(ENGLISH.into_iter().chain([RUSSIAN])).unwrap();
        fixture.wait_until_embedded();
        fixture
    };
    drop(engine);
    let fixture =
        Fixture::set_up(database, |options| options.embedder = Some(EmbedderChoice::Multilingual));
    assert_answers_while_moving(&fixture, "when are invoices archived", RUSSIAN);
    assert_eq!(fixture.stats().embedder.name, EmbedderChoice::Multilingual.name());
    assert_eq!(fixture.excerpts("咖啡豆怎么订购")[0], ENGLISH[0]);
    assert!(fixture.recall("the mating habits of penguins").hits.iter().all(|hit| hit.weak));
}

fn assert_answers_while_moving(fixture: &Fixture, query: &str, answer: &str) {
    assert!(fixture.stats().next_embedder.is_some());
    eventually("the former model is ready", || {
        (fixture.stats().embedder.health == Health::Ready).then_some(())
    });
    eventually("the store has moved", || {
        let has_moved = fixture.stats().next_embedder.is_none();
        assert_eq!(fixture.excerpts(query)[0], answer);
        has_moved.then_some(())
    });
}

#[test]
fn sentences_in_other_languages_start_the_move_and_names_or_code_do_not() {
    let (mock, folder) = (Mock::new(hub_response), tempfile::tempdir().unwrap());
    let start = || {
        let hub = Hub { model_dir: folder.path().into(), endpoint: mock.url.clone(), token: None };
        let fixture = Fixture::with_hub(Some(EmbedderChoice::Automatic), hub);
        fixture.wait_until_embedded();
        fixture
    };
    let fixture = start();
    for text in [
        "François Müller phone number",
        "Ana de la Cruz y Juan del Rio approve releases",
        "Supported locales: en, de, es, la, el, un, da, et",
        "kubectl rollout restart nginx ingress sidecar",
        "The button is labelled 保存 in the Chinese build",
    ] {
        fixture.save(text);
        assert_eq!(fixture.stats().next_embedder, None, "{text}");
    }
    for text in [
        "Die Rechnungen werden jeden Freitag archiviert",
        "Kopie zapasowe są usuwane po trzydziestu dniach",
        "Ang mga resibo ay iniimbak tuwing Biyernes pagkatapos ng pulong ng koponan",
        "备份保留三十天",
    ] {
        assert!(
            start().save_all([text]).unwrap()[0].notes.concat().contains("multilingual model"),
            "{text}"
        );
    }
}
