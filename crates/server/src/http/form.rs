//! Reads a query string or a posted form.

pub struct Form(Vec<(String, String)>);

impl Form {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// An empty field counts as absent.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let fields = self.0.iter().filter(move |(own, value)| own == name && !value.is_empty());
        fields.map(|(_, value)| value.as_str())
    }

    /// Returns the first value, or else an empty string.
    pub fn first(&self, name: &str) -> String {
        self.all(name).next().unwrap_or_default().to_owned()
    }
}
