//! Masks credentials in a request before any of it is embedded, indexed or stored.

use itertools::Itertools;
use lorekeep_search::text::mask_credentials;
use lorekeep_types::Texts;

/// Lists the kind of each credential that was masked.
pub(crate) struct Masked(pub(crate) Vec<&'static str>);

#[derive(Clone, Copy)]
pub(crate) struct Masker {
    pub(crate) is_on: bool,
}

impl Masker {
    pub(crate) fn mask<R: Texts>(self, mut request: R) -> (R, Masked) {
        let mut found = Vec::new();
        if self.is_on {
            request.each_text(&mut |text| found.extend(mask_credentials(text)));
        }
        (request, Masked(found))
    }
}

impl Masked {
    pub(crate) fn note(self) -> Option<String> {
        let what = match self.0.len() {
            0 => return None,
            1 => "A credential was".to_owned(),
            count => format!("{count} credentials were"),
        };
        let kinds = self.0.iter().sorted().dedup().join(", ");
        Some(format!("{what} masked, and not stored: {kinds}."))
    }
}
