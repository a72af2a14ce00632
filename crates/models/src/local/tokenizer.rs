//! Loads a `tokenizer.json`.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Deserialize;
use tokenizers::models::bpe::{BPE, Merges, Vocab};
use tokenizers::{PostProcessorWrapper, PreTokenizerWrapper, Tokenizer};

use crate::error::{ModelError, Result, cannot_load};
use crate::files::read_without_bom;

/// Turns off the padding and silent truncation that the file usually asks for.
pub(super) fn load(path: &Path) -> Result<Tokenizer> {
    let bytes = read_without_bom(path).map_err(|error| cannot_load(path, error))?;
    let mut tokenizer = Tokenizer::from_bytes(bytes).map_err(|error| cannot_load(path, error))?;
    tokenizer.with_padding(None).with_truncation(None).map_err(|error| cannot_load(path, error))?;
    // A memory that mentions "[SEP]" is text like any other.
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}

/// Reads a byte-level BPE with no normaliser. The library's own reader copies a large vocabulary several
/// times over, and the process keeps that memory.
pub(super) fn load_byte_pairs(path: &Path) -> Result<Tokenizer> {
    #[derive(Deserialize)]
    struct Parts {
        pre_tokenizer: PreTokenizerWrapper,
        post_processor: PostProcessorWrapper,
        model: Pairs,
    }
    #[derive(Deserialize)]
    struct Pairs {
        vocab: Vocab,
        merges: Merges,
        ignore_merges: bool,
    }
    let read = || -> tokenizers::Result<Tokenizer> {
        let Parts { pre_tokenizer, post_processor, model } =
            serde_json::from_reader(BufReader::new(File::open(path)?))?;
        let pairs = BPE::builder()
            .vocab_and_merges(model.vocab, model.merges)
            .ignore_merges(model.ignore_merges);
        let mut tokenizer = Tokenizer::new(pairs.build()?);
        tokenizer.with_pre_tokenizer(Some(pre_tokenizer)).with_post_processor(Some(post_processor));
        Ok(tokenizer)
    };
    read().map_err(|error| cannot_load(path, error))
}

pub(super) fn tokenizer_failed(error: tokenizers::Error) -> ModelError {
    ModelError::Rejected(format!("the tokenizer failed: {error}"))
}
