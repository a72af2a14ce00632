//! Cuts Markdown at its headings.

use itertools::Itertools;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

pub(crate) const TITLE_SEPARATOR: &str = " › ";

pub(crate) struct Section {
    /// It is the section's heading, after the headings above it.
    pub(crate) title: Option<String>,
    pub(crate) content: String,
}

/// A heading with nothing at all under it is its own content, since it may be all that there is to say.
pub(crate) fn sections(text: &str) -> Vec<Section> {
    let (mut sections, mut above, mut start, mut is_in_heading) =
        (Vec::new(), Vec::<(HeadingLevel, String)>::new(), 0, false);
    let section = |above: &[(HeadingLevel, String)], body: &str, next: Option<HeadingLevel>| {
        let title = above.iter().map(|(_, name)| name.trim()).join(TITLE_SEPARATOR);
        let alone = above
            .last()
            .filter(|(level, _)| body.trim().is_empty() && next.is_none_or(|next| next <= *level));
        let content = alone.map_or(body, |(_, name)| name).trim_matches('\n').trim_end().to_owned();
        Section { title: Some(title).filter(|title| !title.is_empty()), content }
    };
    for (event, span) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                sections.push(section(
                    &above,
                    &text[start.min(span.start)..span.start],
                    Some(level),
                ));
                above.retain(|(own, _)| *own < level);
                above.push((level, String::new()));
                (start, is_in_heading) = (span.end, true);
            }
            Event::End(TagEnd::Heading(_)) => is_in_heading = false,
            Event::Text(words) | Event::Code(words) if is_in_heading => {
                above.last_mut().into_iter().for_each(|(_, name)| *name += &words)
            }
            _ => {}
        }
    }
    sections.push(section(&above, &text[start..], None));
    sections.retain(|section| !section.content.is_empty());
    sections
}
