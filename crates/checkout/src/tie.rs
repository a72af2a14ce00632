//! Makes the tie for a note that is being saved or confirmed.

use anyhow::Result;
use gix::bstr::ByteSlice;
use gix::objs::{Kind, compute_hash};
use itertools::Itertools;
use lorekeep_types::{CheckoutState, MissingPath, Tie, TiedFile};

use crate::checkout::Checkout;
use crate::git::Entry;
use crate::lines::fingerprint;
use crate::naming::{MAX_FILES, Named, named_in};
use crate::worktree::Content;

/// What a note says that may name code.
#[derive(Default)]
pub struct Subject<'a> {
    /// It is read as the server reads a call's `path`.
    pub path: Option<&'a str>,
    pub text: &'a str,
    /// The text is known to mean these files and symbols, though it may name them by places that they have left.
    pub known: Vec<(String, Option<String>)>,
}

impl Checkout {
    /// Describes the working tree for a write whose text is not known. The files are then looked up later.
    pub fn state_for_any_write(&self) -> Result<CheckoutState> {
        let tie = Tie { work: self.branch_work(&[])?, ..self.position() };
        Ok(CheckoutState { tie: Some(tie), ..CheckoutState::default() })
    }

    pub fn state_for(&self, subject: &Subject<'_>) -> Result<CheckoutState> {
        let path = subject.path.map(|given| self.stored_path(given));
        let missing = path.as_deref().map_or(Ok(None), |path| self.missing(path))?;
        let path =
            if let Some(MissingPath::MovedTo(new)) = &missing { Some(new.clone()) } else { path };
        let (mut named, symbols) = named_in(self, path.as_deref(), subject.text)?;

        let distinct =
            symbols.iter().filter(|symbol| symbol.is_distinct).map(|symbol| symbol.name.as_str());
        let near = named.first().map_or(&self.folder, |first| &first.file.path);
        let defined = self.defining_files(&distinct.collect_vec(), near)?.into_iter();
        let defined = defined.map(|(symbol, path)| (path, Some(symbol.to_owned())));
        for (path, symbol) in defined.chain(subject.known.iter().cloned()) {
            if named.len() < MAX_FILES && named.iter().all(|known| known.file.path != path) {
                named.extend(self.read(&path)?.map(|content| Named::new(path.clone(), content)));
            }
            if let Some((file, symbol)) =
                named.iter_mut().find(|known| known.file.path == path).zip(symbol)
            {
                file.add_symbol(&symbol);
            }
        }

        let files: Vec<_> = named.into_iter().map(|named| self.with_blob(named)).try_collect()?;
        let tie = Tie { work: self.branch_work(&files)?, files: Some(files), ..self.position() };
        Ok(CheckoutState { tie: Some(tie), missing, ..CheckoutState::default() })
    }

    fn with_blob(&self, Named { file, content }: Named) -> Result<TiedFile> {
        let committed = self.in_head(&file.path)?;
        let Content::File(bytes) = content else {
            return Ok(TiedFile { is_uncommitted: committed.is_none(), ..file });
        };
        let mut blob = committed.and_then(Entry::blob);
        if blob.map_or(Ok(None), |id| self.git.blob(id))?.map(|own| fingerprint(&own))
            != file.version
        {
            blob = None;
        }
        // A commit will most likely store it with Unix line endings.
        let as_committed =
            || compute_hash(self.git.repo.object_hash(), Kind::Blob, &bytes.replace("\r\n", "\n"));
        let id = blob.map_or_else(as_committed, Ok)?;
        Ok(TiedFile { is_uncommitted: blob.is_none(), blob: Some(id.to_string()), ..file })
    }
}
