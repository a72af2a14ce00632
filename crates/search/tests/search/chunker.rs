use lorekeep_search::text::{chunks, window};
use lorekeep_types::Text;
use proptest::prelude::*;

fn passages(content: &str) -> Vec<&str> {
    let text = Text { content: content.into(), ..Text::default() };
    chunks(&text).into_iter().map(|chunk| &content[chunk.span]).collect()
}

#[test]
fn a_line_on_another_subject_stands_alone() {
    for billing in ["Invoices go out monthly. ", "Invoices go out monthly.\n"] {
        let content = format!("{}\nThe rear tyre is flat.", billing.repeat(50));
        let passages = passages(&content);
        assert_eq!(passages.last(), Some(&"The rear tyre is flat."));
        assert!(passages.len() < 5 && passages.iter().all(|passage| passage.ends_with('.')));
    }
}

#[test]
fn the_largest_text_of_mere_filler_is_chunked() {
    for filler in [" ", ")"] {
        assert!(passages(&format!("a.{}B", filler.repeat(262_000))).last().unwrap().ends_with('B'));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn chunks_are_bounded_and_hold_all_the_text(content in "([a-zé京]{1,9}[ .\n]{0,2}|x{300}){0,120}") {
        let passages = passages(&content);
        prop_assert!(passages.iter().all(|passage| (1..=600).contains(&passage.chars().count())));
        let visible = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(visible(&passages.concat()), visible(&content));
    }

    #[test]
    fn a_window_fits_its_size(text in "[a-zé京 ]{0,90}", focus in 0..300usize, bytes in 0..90usize) {
        prop_assert!(text[window(&text, focus, bytes)].len() <= bytes);
    }
}
