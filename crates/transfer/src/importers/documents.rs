//! Documents. A PDF is a memory for each page, and Word and HTML are one for each section.

use std::path::Path;

use itertools::Itertools;

use super::conversation::shortened;
use super::notes;
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::documents;
use crate::input::file_type::extension;
use crate::input::sections::{Section, TITLE_SEPARATOR, sections};
use crate::private::without_private;

const MAX_BYTES: usize = 256 << 20;
const MAX_PAGES_SHOWN: usize = 20;
/// It keeps pages apart while private spans, which may cross them, are removed.
const PAGE_BREAK: &str = "\u{C}";

pub(crate) fn check_size(bytes: u64) -> Result<()> {
    if bytes <= MAX_BYTES as u64 {
        Ok(())
    } else {
        Err(format!("it is over {} MiB. Split it", MAX_BYTES >> 20))
    }
}

pub(crate) fn read(bytes: &[u8], file: &Path, batch: &mut ImportBatch) -> Result<()> {
    check_size(bytes.len() as u64)?;
    let sections = match extension(file).as_str() {
        "doc" | "docx" => sections(&public(&documents::word(bytes)?, batch)),
        "htm" | "html" | "xhtml" => {
            let source = public(&documents::html_source(bytes, batch.options.encoding)?, batch);
            sections(&public(&documents::html(&source)?, batch))
        }
        _ => pages(&documents::pdf_pages(bytes)?, batch)?,
    };
    batch.found("documents");
    for Section { title: place, content } in sections {
        let mut draft = notes::draft(batch, file, place.as_deref().unwrap_or_default(), content);
        let title = &mut draft.memory.text.title;
        *title = Some(shortened(&title.iter().chain(&place).dedup().join(TITLE_SEPARATOR)));
        batch.add_in_parts(draft)?;
    }
    Ok(())
}

fn public(text: &str, batch: &mut ImportBatch) -> String {
    batch.remark_on_private(text);
    without_private(text).into_owned()
}

fn pages(pages: &[String], batch: &mut ImportBatch) -> Result<Vec<Section>> {
    let blank =
        pages.iter().positions(|text| text.trim().is_empty()).map(|index| index + 1).collect_vec();
    if blank.len() == pages.len() {
        return Err("it is scanned, or has no text that can be read. Run it through OCR, and import the text".into());
    }
    if !blank.is_empty() {
        let more = if blank.len() > MAX_PAGES_SHOWN { " and more" } else { "" };
        batch.remark(format!(
            "these pages are scanned or blank: {}{more}",
            blank.iter().take(MAX_PAGES_SHOWN).join(", ")
        ));
    }
    let numbered = (1..).zip(pages).map(|(number, text): (usize, _)| {
        format!("{PAGE_BREAK}{number}\n{}", text.replace(PAGE_BREAK, "\n"))
    });
    let all = public(&String::from_iter(numbered), batch);
    let section = |page: &str| {
        let (number, text) = page.split_once('\n')?;
        Some(Section { title: Some(format!("page {number}")), content: text.trim().to_owned() })
    };
    Ok(all.split(PAGE_BREAK).filter_map(section).collect())
}
