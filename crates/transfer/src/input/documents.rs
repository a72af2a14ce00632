//! PDF, Word and HTML, as Markdown.

use std::panic::{UnwindSafe, catch_unwind};
use std::sync::LazyLock;

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::NestingDepthLimit;
use htmd::{Element, HtmlToMarkdown};
use itertools::Itertools;
use pdf_inspector::extractor::extract_text_with_positions_mem;
use pdf_inspector::{MarkdownOptions, PageMarkdown, PdfError, TextItem};
use pulldown_cmark::{Event, Parser};
use regex::bytes::Regex;
use undoc::Block;
use undoc::render::RenderOptions;

use super::decode::{self, Encoding};
use crate::error::Result;

const LOCKED: &str = "it is locked with a password. Save a copy without one";
const MAX_HTML_DEPTH: usize = 256;
/// An HTML file names its encoding within this many bytes.
const HTML_HEAD_BYTES: usize = 4096;
const NOT_CONTENT: [&str; 10] =
    ["head", "script", "style", "noscript", "template", "nav", "svg", "img", "iframe", "select"];

/// Returns each page's text, which is empty if it has none that can be read.
pub(crate) fn pdf_pages(bytes: &[u8]) -> Result<Vec<String>> {
    let read = || {
        let pages = pdf_inspector::extract_pages_markdown_mem(bytes, None)?.pages;
        let items = extract_text_with_positions_mem(bytes)?.into_iter();
        let mut items = items.into_group_map_by(|item| item.page);
        let text = |page: PageMarkdown| {
            let items = items.remove(&(page.page + 1)).unwrap_or_default();
            if !is_incomplete(&page, &items) {
                return page.markdown;
            }
            let options = MarkdownOptions { remove_page_numbers: false, ..Default::default() };
            pdf_inspector::to_markdown_from_items(items, options)
        };
        Ok(pages.into_iter().map(text).collect())
    };
    without_panic(read)?.map_err(|error| match error {
        PdfError::Encrypted => LOCKED.to_owned(),
        other => format!("it is damaged, or no PDF ({other})"),
    })
}

/// The library withholds the text of a page that is mostly a picture, such as a slide. It also takes any
/// number on a line of its own for the page's, which can only be on the first line or the last.
fn is_incomplete(page: &PageMarkdown, items: &[TextItem]) -> bool {
    if page.needs_ocr {
        return page.ocr_reason.as_deref()
            != Some(pdf_inspector::OCR_REASON_SUSPECTED_GARBLED_TEXT);
    }
    let (bottom, top) = items.iter().map(|item| item.y).minmax().into_option().unwrap_or_default();
    let mut texts =
        items.iter().filter(|item| bottom < item.y && item.y < top).map(|item| item.text.trim());
    texts.any(|text| text.parse::<u32>().is_ok() && !page.markdown.contains(text))
}

pub(crate) fn word(bytes: &[u8]) -> Result<String> {
    let read = || {
        let options = RenderOptions {
            escape_special_chars: false,
            preserve_line_breaks: true,
            ..RenderOptions::new().with_images(false)
        };
        let mut document = undoc::parse_bytes(bytes)?;
        let blocks = document.sections.iter_mut().flat_map(|section| &mut section.content);
        blocks.for_each(make_plain);
        undoc::render::to_markdown(&document, &options)
    };
    without_panic(read)?.map_err(|error| match error {
        undoc::Error::Encrypted => LOCKED.to_owned(),
        other => format!("it is damaged, or no Word document ({other})"),
    })
}

/// Emphasis often starts within a word, which its Markdown would split in two. A `#` would start a heading.
fn make_plain(block: &mut Block) {
    let paragraphs = match block {
        Block::Paragraph(paragraph) => vec![paragraph],
        Block::Table(table) => {
            let cells = table.rows.iter_mut().flat_map(|row| &mut row.cells);
            cells.flat_map(|cell| &mut cell.content).collect()
        }
        _ => Vec::new(),
    };
    for run in paragraphs.into_iter().flat_map(|paragraph| &mut paragraph.runs) {
        (run.style.bold, run.style.italic, run.style.underline) = (false, false, false);
        if run.text.starts_with("# ") {
            run.text.insert(0, '\\');
        }
    }
}

pub(crate) fn html_source(bytes: &[u8], encoding: Option<Encoding>) -> Result<String> {
    static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<meta[^>]+charset\s*=\s*["']?([\w-]+)"#).expect("the pattern is sound")
    });
    let named = CHARSET.captures(&bytes[..bytes.len().min(HTML_HEAD_BYTES)]);
    decode::text(bytes, encoding.or_else(|| str::from_utf8(&named?[1]).ok()?.parse().ok()))
}

pub(crate) fn html(source: &str) -> Result<String> {
    let options = htmd::options::Options {
        nesting_depth_limit: NestingDepthLimit::Error(MAX_HTML_DEPTH),
        pad_table_cells: false,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Default::default()
    };
    let read = || {
        HtmlToMarkdown::builder()
            .options(options)
            .skip_tags(NOT_CONTENT.into())
            .add_handler(vec!["table", "thead", "tbody", "tfoot", "tr", "th", "td"], table_part)
            .add_handler(vec!["pre"], preformatted)
            .build()
            .convert(source)
    };
    let markdown =
        without_panic(read)?.map_err(|error| format!("it cannot be read as HTML ({error})"))?;
    Ok(unescaped(&markdown))
}

/// The library drops cells from a row that has both a header and data.
fn table_part(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let inner = handlers.walk_children_content(element.node, element.context);
    let inner = inner.trim();
    let text = match element.tag {
        // A table that lays out a page has whole sections in its cells.
        "th" | "td" if inner.contains("\n\n") => format!("\n\n{inner}\n\n"),
        "th" | "td" => format!("|{}", inner.split_whitespace().join(" ").replace('|', "\\|")),
        "tr" if !inner.contains('\n') => format!("{inner}|\n"),
        "table" => match inner.split_once('\n').filter(|(first, _)| first.starts_with('|')) {
            Some((first, rest)) => {
                let columns = first.replace("\\|", "").matches('|').count().saturating_sub(1);
                format!("\n\n{first}\n|{}\n{rest}\n\n", "---|".repeat(columns))
            }
            None => format!("\n\n{inner}\n\n"),
        },
        _ => format!("{inner}\n"),
    };
    Some(text.into())
}

/// The library puts a fence only round a `<pre>` that holds `<code>`.
fn preformatted(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let text = handlers.fallback(element)?.content;
    let is_fenced = text.trim_start().starts_with("```");
    Some(
        if is_fenced { text } else { format!("\n\n````\n{}\n````\n\n", text.trim_matches('\n')) }
            .into(),
    )
}

/// `snake\_case` would not be found by its name. Only the escapes that keep a line from becoming a heading, or a
/// cell from splitting, stay.
fn unescaped(markdown: &str) -> String {
    let (mut plain, mut copied, mut text_end) = (String::new(), 0, 0);
    for (_, span) in Parser::new(markdown)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Text(_)))
    {
        let is_escaped = span.start > text_end && markdown[..span.start].ends_with('\\');
        if is_escaped && !markdown[span.start..].starts_with(['#', '|']) {
            plain += &markdown[copied..span.start - 1];
            copied = span.start;
        }
        text_end = text_end.max(span.end);
    }
    plain + &markdown[copied..]
}

/// One odd file must not end the import of a folder.
fn without_panic<T>(read: impl FnOnce() -> T + UnwindSafe) -> Result<T> {
    catch_unwind(read).map_err(|_| "it is damaged, and its reader crashed".to_owned())
}
