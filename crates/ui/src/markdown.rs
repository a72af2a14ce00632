//! Stored text as HTML. Its own HTML stays text, and nothing in it loads anything.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

use crate::highlight::Highlighter;

const SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

/// Drops the markup, for an excerpt. Text that is struck out keeps its marks, since it no longer holds.
pub(crate) fn to_text(text: &str) -> String {
    let mut plain = String::new();
    for event in Parser::new_ext(text, OPTIONS) {
        match event {
            Event::Text(words)
            | Event::Code(words)
            | Event::Html(words)
            | Event::InlineHtml(words) => plain += &words,
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => plain += "~~",
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(Tag::List(_)) | Event::End(_) | Event::SoftBreak | Event::HardBreak
                if !plain.ends_with(' ') =>
            {
                plain.push(' ')
            }
            _ => {}
        }
    }
    Some(plain.trim()).filter(|plain| !plain.is_empty()).unwrap_or(text).to_owned()
}

pub(crate) fn to_html(text: &str) -> String {
    let (mut parser, highlighter) = (Parser::new_ext(text, OPTIONS), Highlighter::new());
    // Whether each open link or image was kept as a link.
    let (mut events, mut links) = (Vec::new(), Vec::new());
    while let Some(event) = parser.next() {
        let is_image = matches!(event, Event::Start(Tag::Image { .. }));
        events.push(match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => {
                        info.split([' ', ',']).next().unwrap_or_default()
                    }
                    CodeBlockKind::Indented => "",
                };
                // This also takes the block's end.
                let code: String = std::iter::from_fn(|| match parser.next()? {
                    Event::Text(line) => Some(line.into_string()),
                    _ => None,
                })
                .collect();
                Event::Html(highlighter.block(&code, language).into())
            }
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            // An image becomes a link to it.
            Event::Start(
                Tag::Link { link_type, dest_url, title, id }
                | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let url = dest_url.to_ascii_lowercase();
                let is_safe = link_type == pulldown_cmark::LinkType::Email
                    || SCHEMES.iter().any(|scheme| url.starts_with(scheme));
                let is_kept = is_safe && !links.contains(&true);
                links.push(is_kept);
                if !is_kept {
                    continue;
                }
                Event::Start(Tag::Link { link_type, dest_url, title, id })
            }
            Event::End(TagEnd::Link | TagEnd::Image) if links.pop() == Some(true) => {
                Event::End(TagEnd::Link)
            }
            Event::End(TagEnd::Link | TagEnd::Image) => continue,
            // Alignment would be an inline style, which the content security policy forbids.
            Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
            Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
                level: lower(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower(level))),
            Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
            other => other,
        });
        events.extend(is_image.then(|| Event::Text("Image: ".into())));
    }
    let mut page = String::new();
    html::push_html(&mut page, events.into_iter());
    page
}

/// The page has the first level.
fn lower(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 1).unwrap_or(level)
}

#[test]
fn only_safe_links_are_kept_and_html_stays_text() {
    for (text, html) in [
        ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
        ("Use Vec<String> **now**", "<p>Use Vec&lt;String&gt; <strong>now</strong></p>"),
        (
            "[a](JavaScript:x) [b](//e.example) [c](/ui/export) [d](data:text/html,x)",
            "<p>a b c d</p>",
        ),
        (
            "![chart](https://e.example/a.png)",
            r#"<p><a href="https://e.example/a.png">Image: chart</a></p>"#,
        ),
        (
            "[![a](https://e.example/a)](https://e.example/b)",
            r#"<p><a href="https://e.example/b">a</a></p>"#,
        ),
        ("# Top", "<h2>Top</h2>"),
    ] {
        assert_eq!(to_html(text).trim(), html);
    }
    assert!(!to_html("|a|\n|-:|\n|1|").contains("style"));
    assert!(!to_html("```\"><i>\n<b>\n```\nafter").contains("<i>"));
}

#[test]
fn an_excerpt_has_the_words_without_their_markup() {
    let text =
        "# Plan\n\nUse **bun**, [not](https://e.example) `Vec<u8>`:\n- a_b\n\n|x|y|\n|-|-|\n|1|2|";
    assert_eq!(to_text(text), "Plan Use bun, not Vec<u8>: a_b x y 1 2");
}
