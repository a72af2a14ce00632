//! Ties notes to the code in a git working tree, and later says what has become of that code.
//!
//! It runs in the clients, only reads the repository, and never runs `git`. From the top down, each
//! module uses only those below it:
//!
//! | Module | Its job |
//! |---|---|
//! | `check` | Compares a note's tie with the working tree |
//! | `finding`, `timeline`, `target` | For one file or symbol: whether a difference counts, when it came, and how large it is |
//! | `tie`, `dating` | Make a tie: for a save, and for a note that has only a date |
//! | `paths`, `naming` | Look for a path that is not there, and for the files and symbols that a text names |
//! | `branches`, `moves` | Whether a branch is merged, and where a file went |
//! | `folder_history` | Whether a file in a mirror was edited, or another commit was checked out |
//! | `checkout` | One look at a working tree, with what has been read of it so far |
//! | `history`, `worktree` | The commits that lead to HEAD, and the files on disk |
//! | `git`, `rename_cache`, `identity` | The repository's objects, what was found in them, and what it is called |
//! | `mentions`, `symbols`, `lines` | Names in a note, definitions in source, and comparisons of text |

mod branches;
mod check;
mod checkout;
mod dating;
mod finding;
mod folder_history;
mod git;
mod history;
mod identity;
mod lines;
mod mentions;
mod moves;
mod naming;
mod paths;
mod rename_cache;
mod symbols;
mod target;
mod tie;
mod timeline;
mod worktree;

pub use checkout::Checkout;
pub use folder_history::{FolderHistory, Sighting};
pub use identity::{Repository, path_text};
pub use paths::nearest_file;
pub use tie::Subject;
