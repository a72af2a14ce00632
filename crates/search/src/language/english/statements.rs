//! The words by which `facts` reads English statements. Commas separate the phrases of a list,
//! and `/` the forms of a word in a phrase.

use lorekeep_types::Kind;

use crate::language::definition::Words;

// Any clause.

/// With one of these, a sentence holds only sometimes, or is not the writer's own word.
pub(crate) const HEDGES: Words = "if unless when whenever once while whether except otherwise \
    would wouldn't i'd could might may maybe perhaps probably possibly apparently allegedly \
    reportedly supposedly seems seem wish hope suppose imagine pretend think thought guess said \
    says claims claimed told asked should false untrue wrong wrongly myth e.g example";
/// These stand for something that is said elsewhere.
pub(crate) const POINTERS: Words = "it it's its this that that's these those they they're them \
    their there there's here he she him his her you you're your yours i i'm i've me we we're us \
    one ones same other others another such both either latter former what how why where who which \
    so too something anything everything nothing things stuff now";
pub(crate) const DETERMINERS: Words = "the a an all every each our any some no";
pub(crate) const PREPOSITIONS: Words = "of in on at to for from by with as through under behind \
    after before between within into over against via per";
/// These change nothing in a statement.
pub(crate) const ADVERBS: Words = "really also just absolutely definitely totally truly actually \
    still now currently always usually generally strongly much do does";
pub(crate) const TRAILING_ADVERBS: Words = "too now anymore nowadays lately also only";
pub(crate) const TRAILING_PHRASES: &[&str] =
    &["a lot", "so much", "very much", "as well", "these days", "any more"];
pub(crate) const DENIALS: Words = "not don't doesn't never";
pub(crate) const AUXILIARIES: Words = "is are was were has have can will must like";
pub(crate) const CLAUSE_SUBJECTS: Words = "i i'm i've it it's they they're we he she that that's \
    there there's you";
pub(crate) const CONJUNCTIONS: Words = "because but so cause cuz though although";
/// After a comma, these show that no list goes on.
pub(crate) const LIST_ENDERS: Words = "with which so not but because using especially including";
/// What these authors say of themselves is no part of anyone's persona.
pub(crate) const MACHINES: Words = "assistant system tool function ai bot model";

// Statements about things.

/// A verb that is as often a noun has only its form with an `s`.
pub(crate) const THING_VERBS: &[&str] = &[
    "listens/listen on/at",
    "runs/run on/at/in/every/from",
    "lives/live in/at/on/under",
    "moved/migrated/switched/upgraded/relocated to/from",
    "expires/expire after/in/on",
    "times out after",
    "defaults to",
    "depends/depend/relies/rely on",
    "belongs/belong/points/reports/talks/connects/deploys/writes to",
    "comes/come/reads from",
    "starts/start/begins/ends at/on",
    "uses/use/requires/require/owns/own/maintains/leads/manages/supports/contains/contain/holds/lasts/last\
     /runs/serves/hosts/provides/costs/takes/stores/sends/exposes/handles/includes/include/has/have",
];
/// After "is", these are followed by a preposition, as a regular participle is.
pub(crate) const PARTICIPLES: Words = "built kept held sent run set written read done made paid \
    valid available responsible";
/// After "has", these make a tense and not a possession.
pub(crate) const PERFECT_PARTICIPLES: Words = "been to gone become got left taken given seen come \
    grown";
/// These show that the word before them is a noun, as in "build runs failed".
pub(crate) const PAST_VERBS: Words = "failed passed stopped started broke crashed";
/// A sentence that opens with one of these tells someone what to do.
pub(crate) const IMPERATIVES: Words = "use keep make run check set put add call ask see note \
    remember ensure assume treat wrap avoid prefer do don't never always let get give take write \
    read try look please change update remove delete mark verify confirm test say tell stop start \
    send move";
/// A subject with one of these is a clause, or picks out nothing.
pub(crate) const NOT_IN_A_SUBJECT: Words = "and or but not only just then than because since is \
    are was were be been can can't cannot must will won't did didn't had to my currently recently \
    actually today tomorrow yesterday nobody someone anyone everyone none most many few several \
    more less first last next new old rest remainder rule point reason problem idea plan goal \
    result answer question fix cause catch trick exception reverse";
pub(crate) const SUBJECT_DETERMINERS: Words = "the a an all every each our";
pub(crate) const OPINIONS: Words = "different fine good bad great ok okay nice important hard easy \
    true right wrong better worse enough done going being getting";

// Statements about people.

/// What must follow a verb.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Complement {
    /// The object is something in general, like "hiking", and not what is at hand, like "the colours".
    Liked,
    Name,
    Role,
    Any,
}

/// This predicate says only that "works at" has ended.
pub(crate) const LEFT: &str = "left";
/// Each verb comes with the predicate that it stands for.
pub(crate) const PERSON_VERBS: &[(&str, &str, Complement)] = &[
    ("like/likes/love/loves/enjoy/enjoys/adore/adores", "likes", Complement::Liked),
    ("am/is a fan of", "likes", Complement::Liked),
    ("am/is a big/huge/massive fan of", "likes", Complement::Liked),
    ("am/is passionate about", "likes", Complement::Liked),
    ("dislike/dislikes/hate/hates/detest/detests", "dislikes", Complement::Liked),
    ("can't/cannot stand", "dislikes", Complement::Liked),
    ("prefer/prefers/favours/favors", "prefers", Complement::Liked),
    ("avoid/avoids", "avoids", Complement::Liked),
    ("am/is allergic to", "is allergic to", Complement::Any),
    ("live/lives in", "lives in", Complement::Name),
    ("have/has lived in", "lives in", Complement::Name),
    ("am/is living/based in", "lives in", Complement::Name),
    ("moved/relocated to", "moved to", Complement::Name),
    ("have/has moved/relocated to", "moved to", Complement::Name),
    ("am/is from", "is from", Complement::Name),
    ("was born in", "was born in", Complement::Name),
    ("work/works at", "works at", Complement::Name),
    ("work/works for", "works for", Complement::Name),
    ("left/quit", LEFT, Complement::Name),
    ("am/is working at", "works at", Complement::Name),
    ("work/works as", "works as", Complement::Role),
    ("am/is working as", "works as", Complement::Role),
    ("speak/speaks", "speaks", Complement::Name),
    ("am/is married to", "is married to", Complement::Name),
];
/// These may open a note that leaves out its subject.
pub(crate) const BARE_VERBS: Words = "prefers likes loves enjoys dislikes hates";
/// A clause may open with these before it comes to its subject.
pub(crate) const OPENERS: Words = "yeah yes yep yup oh well and but so also actually honestly \
    personally plus btw anyway lately nowadays now currently recently yesterday today finally \
    sadly luckily";
pub(crate) const QUANTIFIERS: Words = "everyone nobody someone people some most many no not and or";
pub(crate) const AFTER_A_NAME: Words = "and but now with in last this as for because recently \
    anymore from";
/// One can move to these without moving house.
pub(crate) const NOT_PLACES: Words = "engineering marketing sales finance support product design \
    legal operations research security management vim neovim emacs helix zed cursor linux windows \
    mac android firefox chrome python rust go java kotlin postgres docker kubernetes slack teams \
    notion obsidian";
/// In conversation, liking these is about the moment and is no taste.
pub(crate) const IN_PASSING: Words = "to not being having seeing hearing getting all my our his \
    her idea thought sound look feeling way option approach plan version alternative solution \
    suggestion proposal choice number";
pub(crate) const TRAITS: Words = "vegan vegetarian pescatarian teetotal left-handed colourblind \
    colorblind";
/// A person has one of each of these.
pub(crate) const ATTRIBUTES: Words = "name birthday timezone pronouns email editor shell";
pub(crate) const KIN: Words = "wife husband partner sister brother mother mum mom father dad son \
    daughter manager boss";
/// A preference that opens with one of these is an instruction.
pub(crate) const ORDERS: Words = "always never don't do keep write ask put make run add name \
    format answer reply respond explain call commit sign include leave style indent wrap check \
    squash";
pub(crate) const ORDER_VERBS: &[(&str, &str)] = &[
    ("use/prefer", "prefers"),
    ("always use/prefer", "prefers"),
    ("avoid", "avoids"),
    ("don't/never use", "avoids"),
    ("do not use", "avoids"),
];

// Comparing claims, by the stems of their words.

/// The stems of each family speak of the same matter as its first.
pub(crate) const FAMILIES: &[Words] = &[
    "like love enjoy ador prefer dislik hate avoid",
    "live move reloc base locat resid",
    "use switch migrat upgrad",
    "favourit favorit",
];
/// Each predicate comes with the others that mean the same.
pub(crate) const SAME_PREDICATES: &[(&str, &str)] = &[
    ("live in", "move to,reloc to,is base in,is locat in,resid in"),
    ("use", "switch to,migrat to,upgrad to"),
    ("like", "love,enjoy"),
    ("dislik", "hate"),
];

// Suggestions.

pub(crate) const BEFORE_A_PERSON: Words = "met ask asked told tell thanks thank hey hi hello dear \
    dr mr mrs ms prof friend colleague sister brother wife husband partner son daughter manager";
/// A person follows these and "with" or "to".
pub(crate) const MEETINGS: Words = "met meet meeting spoke talked talk chatted lunch dinner paired \
    call married";
pub(crate) const AFTER_A_PERSON: Words = "said told asked thinks thought prefers likes loves \
    dislikes hates agreed suggested mentioned approved reviewed met joined";
pub(crate) const NOT_NAMES: Words = "user everyone nobody someone people yeah wow oh";
/// The first kind of which a text has a cue is suggested.
pub(crate) const KIND_CUES: &[(Kind, &str)] = &[
    (Kind::Task, "todo,remember to,we need to,i need to,still need to"),
    (
        Kind::Decision,
        "decision,we decided,decided to,we chose,we agreed,we settled on,we went with",
    ),
    (Kind::Issue, "bug,fails with,failed with,crashes with,crashes when,fails when"),
    (Kind::Procedure, "runbook,how to,steps to"),
];
