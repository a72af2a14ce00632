use lorekeep_search::facts::instructions::lasting_instructions;
use lorekeep_search::text::queries_in;
use proptest::prelude::*;

const LOG: &str = "2026-03-01T10:00:01Z pid=41 worker=3 addr=10.0.0.4:5432 code=111 ";
const QUESTION: &str = "which port does staging use?";

#[test]
fn a_question_is_found_wherever_it_stands_in_what_was_pasted() {
    let (lines, line) = (format!("{LOG}\n").repeat(20), LOG.repeat(20));
    for prompt in [
        format!("{lines}{QUESTION}"),
        format!("{QUESTION}\r\n{lines}"),
        format!("{lines}{QUESTION}\n{lines}"),
        format!("{line}{QUESTION}"),
        format!("```\nsome plain words in code\n```\n{QUESTION}"),
    ] {
        assert_eq!(queries_in(&prompt), [QUESTION], "{prompt}");
    }
    assert_eq!(queries_in(&format!("{lines}预发布环境用哪个端口？")), ["预发布环境用哪个端口？"]);
    assert!(
        queries_in(&format!("{}{QUESTION}", "The tide was high that day. ".repeat(30)))[0]
            .ends_with(QUESTION)
    );
    assert_eq!([queries_in("continue"), queries_in(&lines)], [[""; 0]; 2]);
}

#[test]
fn only_the_lasting_sentence_of_a_prompt_is_picked() {
    let lasting = "From now on, always write commit messages in English.";
    assert_eq!(lasting_instructions(&format!("Why does this test fail? {lasting}")), [lasting]);
    assert_eq!(lasting_instructions(&format!("{lasting}\n").repeat(20)), [""; 0]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_prompt_gives_a_few_short_queries(prompt in "(\\PC{0,12}[ \n?.]){0,200}") {
        let queries = queries_in(&prompt);
        prop_assert!(queries.len() <= 3 && queries.iter().all(|query| query.len() <= 400));
        prop_assert!(lasting_instructions(&prompt).iter().all(|sentence| prompt.contains(sentence)));
    }
}
