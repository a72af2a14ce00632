//! Finds the name that a mistyped one was meant to be.

/// The known name within a typo or two of `given`, if there is one.
pub fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let allowed = (given.chars().count() / 3).min(2);
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(given.len()) <= 2 * allowed)
        .map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// A sentence to append to a message, or nothing.
pub fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(given, known).map(|name| format!(" Did you mean {name:?}?")).unwrap_or_default()
}
