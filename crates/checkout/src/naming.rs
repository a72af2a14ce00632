//! Works out which files and symbols a note names, among the files on disk or those of a commit.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use gix::bstr::ByteSlice;
use itertools::Itertools;
use lorekeep_types::{TiedFile, TiedSymbol, path};

use crate::checkout::Checkout;
use crate::lines::fingerprint;
use crate::mentions::{self, SymbolMention, has_extension};
use crate::symbols::{can_define, definition, spellings};
use crate::worktree::{Content, is_inside};

pub(crate) const MAX_FILES: usize = 16;
const MAX_SYMBOLS: usize = 8;
/// A symbol is looked for in at most this many files and bytes, the likeliest files first.
const MAX_SEARCHED_FILES: usize = 4000;
const MAX_SEARCHED_BYTES: usize = 32 << 20;
/// The files that these last commits changed are among the likeliest.
const RECENT_COMMITS: usize = 20;

/// The files that a note may be about.
pub(crate) trait Files {
    fn read(&self, path: &str) -> Result<Option<Content>>;
    /// Lists the ways to read a path that a note spells out, the likeliest first.
    fn spellings(&self, given: &str) -> Vec<String>;
    /// Lists the files whose paths end with these components.
    fn ending_with(&self, ending: &str) -> Result<Vec<String>>;
}

/// A file that a note names, with its content.
pub(crate) struct Named {
    pub(crate) file: TiedFile,
    pub(crate) content: Content,
}

impl Named {
    pub(crate) fn new(path: String, content: Content) -> Self {
        let version = content.bytes().map(fingerprint);
        Self { file: TiedFile { path, version, ..TiedFile::default() }, content }
    }

    /// Returns whether the file defines the symbol.
    pub(crate) fn add_symbol(&mut self, symbol: &str) -> bool {
        let source = self.content.bytes().filter(|_| can_define(&self.file.path));
        let defined = |name| Some((name, definition(source?, name)?));
        let Some((name, source)) = spellings(symbol).find_map(defined) else { return false };
        let (symbols, version) = (&mut self.file.symbols, fingerprint(&source));
        if symbols.len() < MAX_SYMBOLS && symbols.iter().all(|known| known.version != version) {
            symbols.push(TiedSymbol { name: name.to_owned(), version });
        }
        true
    }
}

pub(crate) fn ends_with(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// `subject` is the note's own path. Also returns the symbols that none of the files defines.
pub(crate) fn named_in(
    files: &impl Files,
    subject: Option<&str>,
    text: &str,
) -> Result<(Vec<Named>, Vec<SymbolMention>)> {
    let mut named = Vec::new();
    if let Some(path) = subject.filter(|path| is_inside(path))
        && let Some(content) = files.read(path)?
    {
        named.push(Named::new(path.to_owned(), content));
        named[0].file.is_subject = true;
    }
    let mut spelled = Vec::new();
    for mention in mentions::paths(text) {
        let ending = path::normal(mention);
        if !named.iter().any(|known| ends_with(&known.file.path, &ending)) {
            let Some(found) = find(files, mention, subject)? else { continue };
            if named.len() < MAX_FILES
                && named.iter().all(|known| known.file.path != found.file.path)
            {
                named.push(found);
            }
        }
        // A word in backticks may be both a folder and a function.
        spelled.extend(mention.contains(['/', '\\', '.']).then_some(mention));
    }
    let mut symbols = mentions::symbols(text, &spelled);
    symbols.retain(|symbol| !named.iter_mut().any(|file| file.add_symbol(&symbol.name)));
    Ok((named, symbols))
}

fn find(files: &impl Files, mention: &str, subject: Option<&str>) -> Result<Option<Named>> {
    let ending = path::normal(mention);
    let beside_subject = subject.into_iter().flat_map(|own| path::ancestors(own).take(2));
    let beside_subject = beside_subject.map(|folder| path::joined(folder, &ending));
    for path in
        files.spellings(mention).into_iter().chain(beside_subject).filter(|path| is_inside(path))
    {
        if let Some(content) = files.read(&path)? {
            return Ok(Some(Named::new(path, content)));
        }
    }
    if !has_extension(&ending) || !is_inside(&ending) || ending.contains(' ') {
        return Ok(None);
    }
    // A name that several files have is tied to none of them.
    let Ok([path]) = <[String; 1]>::try_from(files.ending_with(&ending)?) else { return Ok(None) };
    Ok(files.read(&path)?.map(|content| Named::new(path, content)))
}

impl Files for Checkout {
    fn read(&self, path: &str) -> Result<Option<Content>> {
        Self::read(self, path)
    }

    fn spellings(&self, given: &str) -> Vec<String> {
        vec![self.stored_path(given), path::normal(given)]
    }

    fn ending_with(&self, ending: &str) -> Result<Vec<String>> {
        Ok(self.paths()?.filter(|path| ends_with(path, ending)).map(str::to_owned).collect())
    }
}

impl Checkout {
    /// Finds the file that defines each of the symbols, if exactly one does. The search begins `near` a path.
    pub(crate) fn defining_files<'a>(
        &self,
        symbols: &[&'a str],
        near: &str,
    ) -> Result<Vec<(&'a str, String)>> {
        if symbols.is_empty() {
            return Ok(Vec::new());
        }
        let mut paths = self.files()?.iter().filter(|file| can_define(&file.path)).collect_vec();
        if paths.len() > MAX_SEARCHED_FILES {
            let earlier = self
                .head
                .and_then(|head| self.git.first_parents(head.id).take(RECENT_COMMITS).last());
            let recent = earlier
                .zip(self.head)
                .map(|(earlier, head)| self.git.changes(&earlier, &head))
                .transpose()?;
            let recent =
                recent.iter().flat_map(|changes| changes.added.iter().chain(&changes.modified));
            let recent: HashSet<_> = recent.map(|(path, _)| path).collect();
            paths.sort_by_cached_key(|file| {
                let nearness =
                    file.path.split('/').zip(near.split('/')).take_while(|(a, b)| a == b).count();
                Reverse((file.is_new || recent.contains(&file.path), nearness))
            });
        }
        let (mut found, mut bytes) = (Vec::new(), 0);
        for file in paths.into_iter().take(MAX_SEARCHED_FILES) {
            let Some(Content::File(source)) = self.worktree.read(&file.path).ok().flatten() else {
                continue;
            };
            for symbol in symbols {
                let (outer, name) = symbol.rsplit_once("::").unwrap_or(("", symbol));
                let is_possible = source.contains_str(name)
                    && (source.contains_str(outer) || file.path.contains(outer));
                if is_possible && spellings(symbol).any(|name| definition(&source, name).is_some())
                {
                    found.push((*symbol, file.path.clone()));
                }
            }
            bytes += source.len();
            if bytes > MAX_SEARCHED_BYTES {
                break;
            }
        }
        let counts = found.iter().map(|(symbol, _)| *symbol).counts();
        found.retain(|(symbol, _)| counts[symbol] == 1);
        Ok(found)
    }
}
