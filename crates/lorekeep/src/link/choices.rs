//! What the user has allowed one sync to do.

/// This many deletions need consent if they are also over a quarter of the files.
const MASS_DELETION: usize = 10;

#[derive(Clone, Copy, Default)]
pub(crate) struct Choices {
    pub(crate) allows_mass_deletion: bool,
    /// Every file is sent again, for a store that may have lost some, as by a restore.
    pub(crate) sends_all: bool,
}

impl Choices {
    pub(super) fn allows_deleting(self, count: usize, of: usize) -> bool {
        let is_mass = count > 1 && count == of || count >= MASS_DELETION && count * 4 > of;
        self.allows_mass_deletion || !is_mass
    }
}
