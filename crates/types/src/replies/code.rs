//! Replies about the code that memories are tied to. The server sends the ties, and a client in a
//! working tree checks them.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::choice::choice;
use crate::{Hit, MemoryId, Tie};

choice! {
    /// The later a state is listed, the more it matters.
    #[derive(Default, PartialOrd, Ord)]
    CodeState {
        Current = "current",
        /// This checkout cannot tell.
        #[default]
        Unknown = "unknown",
        Changed = "changed",
        Moved = "moved",
        Gone = "gone",
    }
}

replies! {
    /// What is known of the code that a memory is about.
    #[serde(untagged)]
    pub enum Code {
        Unchecked(Box<TiedNote>),
        Checked(Box<CodeCheck>),
    }

    /// All that a client needs to check one memory.
    pub struct TiedNote {
        pub id: MemoryId,
        pub path: Option<String>,
        /// The start of its title and content. It is long if the tie does not list the files.
        pub text: String,
        /// When it was last said.
        #[schemars(with = "Time")]
        pub at: Timestamp,
        /// It was saved on the caller's device, or on one that gave no name.
        pub is_from_here: bool,
        /// With no tie, it is checked against the commit of its date.
        pub tie: Option<Tie>,
    }

    pub struct TiedNotes {
        /// Latest first.
        pub notes: Vec<TiedNote>,
        pub next_cursor: Option<String>,
    }

    /// The result of checking a memory against one working tree.
    #[derive(Default)]
    pub struct CodeCheck {
        pub state: CodeState,
        /// The file or folder that is in that state, as it was named when the memory was tied.
        pub path: Option<String>,
        /// The symbol in that file, if only it counts.
        pub symbol: Option<String>,
        pub moved_to: Option<String>,
        pub edit: Option<CodeEdit>,
        /// The time of the commit that first changed, moved or removed it.
        #[schemars(with = "Option<Time>")]
        pub since: Option<Timestamp>,
        /// No commit has done that yet.
        pub is_uncommitted: bool,
        /// Its `path` is gone, or else all that it names. It is then left out of briefings.
        pub is_obsolete: bool,
        /// The branch that it is from, unless that is merged into this checkout.
        pub unmerged_branch: Option<String>,
    }

    pub struct Findings {
        /// What agents are shown most comes first.
        pub findings: Vec<Finding>,
        /// This also counts those beyond the limit.
        pub total: u64,
    }

    /// The last checkout to check a memory found its code changed, moved or gone.
    pub struct Finding {
        pub memory: Hit,
        /// What the memory was tied to.
        pub tie: Option<Tie>,
        pub check: CodeCheck,
        #[schemars(with = "Time")]
        pub found_at: Timestamp,
        /// These three say which checkout that was.
        pub device: Option<String>,
        pub branch: Option<String>,
        pub commit: Option<String>,
    }

    /// How much a file or a symbol has changed. Blank lines are not counted.
    pub struct CodeEdit {
        pub lines_before: usize,
        pub lines_now: usize,
        /// Null if git does not have the earlier text.
        pub added: Option<usize>,
        pub removed: Option<usize>,
    }
}

impl Code {
    pub fn checked(&self) -> Option<&CodeCheck> {
        match self {
            Self::Unchecked(_) => None,
            Self::Checked(check) => Some(check),
        }
    }
}

impl CodeCheck {
    /// Whether someone should look at the memory again.
    pub fn is_flagged(&self) -> bool {
        self.state >= CodeState::Changed
    }
}
