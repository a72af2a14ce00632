//! The models that we fetch ourselves. To offer another, add it here and to `EmbedderChoice`.

use super::centring::OF_GRANITE;
use super::model::{ModelSpec, Pooling, Release, ReleaseFile, Source, TOKENIZER};
use super::scripts::Scripts;
use crate::embedder::Prefixes;

const NO_PREFIXES: Prefixes = Prefixes { query: String::new(), passage: String::new() };

pub(crate) static MINILM: ModelSpec = ModelSpec {
    source: Source::Hub(Release {
        name: "all-MiniLM-L6-v2",
        repository: "Xenova/all-MiniLM-L6-v2",
        revision: "751bff37182d3f1213fa05d7196b954e230abad9",
        files: &[
            ReleaseFile {
                path: "onnx/model_quantized.onnx",
                bytes: 22_972_370,
                sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            },
            ReleaseFile {
                path: TOKENIZER,
                bytes: 711_661,
                sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            },
        ],
    }),
    network: "onnx/model_quantized.onnx",
    window: 256,
    pooling: Pooling::Mean,
    prefixes: NO_PREFIXES,
    scripts: Some(Scripts::LATIN),
    token_layers: None,
    centring: None,
};

pub(crate) static GRANITE: ModelSpec = ModelSpec {
    source: Source::Hub(Release {
        name: "granite-embedding-97m-multilingual-r2",
        repository: "ibm-granite/granite-embedding-97m-multilingual-r2",
        revision: "d0638e6c9b1f30388df3fd3187951b547c422883",
        files: &[
            ReleaseFile {
                path: "model.safetensors",
                bytes: 194_889_568,
                sha256: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
            },
            ReleaseFile {
                path: TOKENIZER,
                bytes: 25_301_672,
                sha256: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
            },
            ReleaseFile {
                path: "config.json",
                bytes: 1216,
                sha256: "de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc",
            },
        ],
    }),
    network: "model.safetensors",
    window: 512,
    pooling: Pooling::First,
    prefixes: NO_PREFIXES,
    scripts: Some(Scripts::All),
    token_layers: Some([8, 10]),
    centring: Some(&OF_GRANITE),
};

/// A store of the first release may have its vectors.
pub(crate) static PARAPHRASE: ModelSpec = ModelSpec {
    source: Source::Hub(Release {
        name: "paraphrase-multilingual-MiniLM-L12-v2",
        repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        files: &[
            ReleaseFile {
                path: "model.safetensors",
                bytes: 470_641_600,
                sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
            },
            ReleaseFile {
                path: TOKENIZER,
                bytes: 9_081_518,
                sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
            },
            ReleaseFile {
                path: "config.json",
                bytes: 645,
                sha256: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
            },
        ],
    }),
    network: "model.safetensors",
    window: 128,
    pooling: Pooling::Mean,
    prefixes: NO_PREFIXES,
    scripts: None,
    token_layers: None,
    centring: None,
};

pub(crate) static CROSS_ENCODER: ModelSpec = ModelSpec {
    source: Source::Hub(Release {
        name: "ms-marco-MiniLM-L6-v2",
        repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
        revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        files: &[
            ReleaseFile {
                path: "model.safetensors",
                bytes: 90_870_598,
                sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
            },
            ReleaseFile {
                path: TOKENIZER,
                bytes: 711_396,
                sha256: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
            },
            ReleaseFile {
                path: "config.json",
                bytes: 794,
                sha256: "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            },
        ],
    }),
    network: "model.safetensors",
    window: 512,
    pooling: Pooling::First,
    prefixes: NO_PREFIXES,
    scripts: Some(Scripts::LATIN),
    token_layers: None,
    centring: None,
};
