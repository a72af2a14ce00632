//! Paths of files and folders, as text: the server never opens one, and they may come from any
//! system. They are compared by whole components, and without regard to case.

/// Puts `/` between components, and drops `.`, inner `..` and a trailing separator. The folder that
/// a relative path starts from is the empty string.
pub fn normal(path: &str) -> String {
    let path = path.trim().replace('\\', "/");
    let (root, rest) = split_root(without_prefix(&path));
    let mut parts = Vec::new();
    for part in rest.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." {
            parts.push(part);
        } else if parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else if root.is_empty() {
            parts.push(part);
        }
    }
    root + &parts.join("/")
}

/// One spelling for each folder. Anything but an absolute path stays as it is.
pub fn identity(label: &str) -> String {
    match normal(label) {
        folder if is_on_windows(&folder) => normal(&folder.to_lowercase()),
        folder if is_absolute(&folder) => folder,
        _ => label.to_owned(),
    }
}

/// Strips the prefix of a `file:` URL, or of Windows's long form.
fn without_prefix(path: &str) -> &str {
    let path = path.strip_prefix("file://").or(path.strip_prefix("//?/")).unwrap_or(path);
    path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

fn split_root(path: &str) -> (String, &str) {
    if has_drive(path) {
        return (format!("{}/", path[..2].to_ascii_uppercase()), &path[2..]);
    }
    let root = ["//", "/", "~/"].into_iter().find(|root| path.starts_with(root)).unwrap_or("");
    (root.to_owned(), &path[root.len()..])
}

/// This and the functions below take normal paths.
pub fn is_absolute(path: &str) -> bool {
    !split_root(path).0.is_empty()
}

fn is_on_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with("//")
}

/// `path`, read as relative to `folder` unless it is absolute.
pub fn joined(folder: &str, path: &str) -> String {
    if folder.is_empty() || is_absolute(path) {
        return path.to_owned();
    }
    normal(&format!("{}/{path}", folder.trim_end_matches('/')))
}

/// Reads a path that was given in `folder`, which is relative to a project's top. The result is relative
/// to the top too, unless it lies outside all the `roots` at which that is.
pub fn from_top(given: &str, folder: &str, roots: &[String]) -> String {
    let path = normal(given);
    let top = |path: &str| path.split('/').next().map(str::to_lowercase);
    // In `packages/api`, both `src/db.rs` and `packages/api/src/db.rs` are usual.
    let is_from_top = !is_dotted(given) && top(&path) == top(folder);
    let whole = if is_from_top { path } else { joined(folder, &path) };
    let whole = match roots.first() {
        Some(root) if whole.starts_with("..") => joined(root, &whole),
        _ => whole,
    };
    roots.iter().find_map(|root| within(&whole, root)).map(str::to_owned).unwrap_or(whole)
}

/// A path that is given with `.` or `..` at its start can only be relative to the caller's folder.
pub fn is_dotted(given: &str) -> bool {
    matches!(given.split(['/', '\\']).next(), Some("." | ".."))
}

/// The last component.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// What is left of `path` below `folder`; `None` if it is neither that folder nor in it.
pub fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return (!is_absolute(path) && path.split('/').next() != Some("..")).then_some(path);
    }
    let mut rest = path;
    for expected in folder.trim_end_matches('/').split('/') {
        let (part, after) = rest.split_once('/').unwrap_or((rest, ""));
        if part.to_lowercase() != expected.to_lowercase() {
            return None;
        }
        rest = after;
    }
    Some(rest)
}

/// The path itself and then each folder above it, short of the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let root = path.len() - split_root(path).1.trim_start_matches('/').len();
    let ends = path.rmatch_indices('/').map(|(end, _)| end);
    [path.len()].into_iter().chain(ends).filter(move |end| *end > root).map(|end| &path[..end])
}

/// The relative paths that it ends with, longest first.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    let rest = split_root(path).1.trim_start_matches('/');
    let starts = rest.match_indices('/').map(|(separator, _)| separator + 1);
    [0].into_iter().chain(starts).map(|start| &rest[start..]).filter(|ending| !ending.is_empty())
}
