//! Masks credentials in a request before any of it is embedded, indexed or stored.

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
    pub(crate) fn note(mut self) -> Option<String> {
        let count = self.0.len();
        self.0.sort_unstable();
        self.0.dedup();
        let what = if count == 1 {
            "A credential was".to_owned()
        } else {
            format!("{count} credentials were")
        };
        (count > 0).then(|| format!("{what} masked, and not stored: {}.", self.0.join(", ")))
    }
}
