use lorekeep_models::{EmbedderChoice, Embedding, Hub, Purpose};
use lorekeep_testkit::model_dir;

fn embed(texts: &[&str]) -> Vec<Embedding> {
    let embedder = EmbedderChoice::English.load(&Hub::new(model_dir().into()), &|_| {}).unwrap();
    embedder.embed(texts, Purpose::Passage).unwrap()
}

pub(crate) fn cosine(a: &Embedding, b: &Embedding) -> f32 {
    a.vector.iter().zip(&b.vector).map(|(x, y)| x * y).sum()
}

#[test]
fn like_meanings_lie_close() {
    let [car, automobile, soup] = &embed(&["a fast car", "a quick automobile", "onion soup"])[..]
    else {
        panic!()
    };
    assert!((cosine(car, car) - 1.0).abs() < 1e-4);
    assert!(cosine(car, automobile) > 0.7 && cosine(car, soup) < 0.3);
}

#[test]
fn a_text_longer_than_the_window_is_read_to_its_end() {
    let text = format!("{}finch", "word ".repeat(700));
    let tokens = &embed(&[&text])[0].tokens;
    assert_eq!(tokens.len(), 701);
    assert_eq!(&text[tokens[700].span.clone()], "finch");
}

#[test]
fn text_with_no_tokens_still_has_a_vector() {
    assert!(embed(&["", "\u{200b}\0"]).iter().all(|embedding| embedding.vector.len() == 384));
}
