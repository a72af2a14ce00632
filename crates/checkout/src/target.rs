//! One file or symbol that a note is tied to, and how it compares with what is there now.

use anyhow::Result;
use lorekeep_types::{CodeCheck, CodeEdit, CodeState, Fingerprint, Tie, TiedFile, TiedSymbol};

use crate::checkout::Checkout;
use crate::history::History;
use crate::lines::{fingerprint, only_in};
use crate::symbols::{definition, is_used};
use crate::worktree::Content;

/// What a note saw is looked for in this many versions of a file.
pub(crate) const MAX_VERSIONS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) checkout: &'a Checkout,
    pub(crate) tie: &'a Tie,
    pub(crate) file: &'a TiedFile,
    /// Without one, the whole file counts.
    pub(crate) symbol: Option<&'a TiedSymbol>,
}

impl Target<'_> {
    pub(crate) fn tied_version(&self) -> Option<&Fingerprint> {
        self.symbol.map(|symbol| &symbol.version).or(self.file.version.as_ref())
    }

    /// Git has the file as the note saw it only if it was ever committed or staged so.
    pub(crate) fn tied_source(&self) -> Result<Option<Vec<u8>>> {
        let git = &self.checkout.git;
        self.file.blob.as_deref().and_then(|id| git.known(id)).map_or(Ok(None), |id| git.blob(id))
    }

    pub(crate) fn is_from_this_worktree(&self) -> bool {
        self.tie.worktree == self.checkout.id
    }

    fn part_of(&self, source: &[u8]) -> Option<Vec<u8>> {
        self.symbol.map_or_else(|| Some(source.to_vec()), |symbol| definition(source, &symbol.name))
    }

    pub(crate) fn version_in(&self, content: &Content) -> Option<Fingerprint> {
        Some(fingerprint(&self.part_of(content.bytes()?)?))
    }

    pub(crate) fn is_unchanged_in(&self, content: &Content) -> bool {
        self.tied_version().is_none_or(|tied| self.version_in(content).as_ref() == Some(tied))
    }

    /// Looks from one commit towards another for one that has the target as the note saw it.
    pub(crate) fn first_as_tied(
        &self,
        history: &History,
        range: (usize, usize),
    ) -> Result<Option<usize>> {
        for (index, entry) in
            history.versions(&self.checkout.git, &self.file.path, range, MAX_VERSIONS)?
        {
            if self.is_unchanged_in(&self.checkout.content_of(entry)?) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub(crate) fn result(&self, state: CodeState) -> CodeCheck {
        let symbol = self.symbol.map(|symbol| symbol.name.clone());
        CodeCheck { state, path: Some(self.file.path.clone()), symbol, ..CodeCheck::default() }
    }

    /// Takes the target to be at `path` now. It must have moved or changed.
    pub(crate) fn compared_with(&self, path: &str) -> Result<CodeCheck> {
        let Some(content) = self.checkout.read(path)? else {
            return Ok(self.result(CodeState::Gone));
        };
        let part = content.bytes().and_then(|source| self.part_of(source));
        if let Some((symbol, source)) = self.symbol.zip(content.bytes())
            && part.is_none()
            && !is_used(source, &symbol.name)
        {
            return Ok(self.result(CodeState::Gone));
        }
        let mut edit = None;
        if let Some((tied, new)) =
            self.tied_version().zip(part).filter(|_| !self.is_unchanged_in(&content))
        {
            let old = self.tied_source()?.and_then(|source| self.part_of(&source));
            edit = Some(CodeEdit {
                lines_before: tied.lines,
                lines_now: fingerprint(&new).lines,
                added: old.as_ref().map(|old| only_in(&new, old).len()),
                removed: old.as_ref().map(|old| only_in(old, &new).len()),
            });
        }
        let moved_to = (path != self.file.path).then(|| path.to_owned());
        let state = if moved_to.is_some() { CodeState::Moved } else { CodeState::Changed };
        Ok(CodeCheck { moved_to, edit, ..self.result(state) })
    }
}
