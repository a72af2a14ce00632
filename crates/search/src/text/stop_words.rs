//! English words that say nothing about a subject. They are indexed like any other, but a query
//! uses them only when it has nothing else.

use std::collections::HashSet;
use std::sync::LazyLock;

const WORDS: &str = "a about after again all also am an and any are arent as at be because been \
    before being both but by can cant could couldnt did didnt do does doesnt doing dont during each \
    for from had hadnt has hasnt have havent having he her here hers herself him himself his how i \
    if in into is isnt it its itself just me might more most much must my myself no nor not of on \
    or other our ours ourselves shall she should shouldnt so some such than that the their theirs \
    them themselves then there these they this those through to too until us very was wasnt we were \
    werent what when where whether which while who whom whose why will with wont would wouldnt you \
    your yours yourself";

pub(crate) fn is_stop_word(folded: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    SET.contains(folded)
}

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == word.as_bytes())
}
