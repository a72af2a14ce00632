use std::fs;
use std::path::Path;

use lorekeep_models::{Embedder, EmbedderChoice, Hub, ModelError, Prefixes, Purpose};
use lorekeep_testkit::model_dir;
use tempfile::{TempDir, tempdir};

use crate::local::cosine;

fn load(path: &Path) -> Result<Box<dyn Embedder>, ModelError> {
    EmbedderChoice::Folder { path: path.into(), prefixes: Prefixes::default() }
        .load(&Hub::new("unused".into()), &|_| {})
}

/// The default model, with these files added or replaced.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let (dir, source) = (tempdir().unwrap(), model_dir().join("all-MiniLM-L6-v2"));
    fs::copy(source.join("onnx/model_quantized.onnx"), dir.path().join("model.onnx")).unwrap();
    fs::copy(source.join("tokenizer.json"), dir.path().join("tokenizer.json")).unwrap();
    for (name, contents) in files {
        fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        fs::write(dir.path().join(name), contents).unwrap();
    }
    dir
}

#[test]
fn a_folder_is_known_by_its_contents_and_follows_its_settings() {
    let plain = load(folder(&[]).path()).unwrap();
    assert_eq!(plain.identity(), load(folder(&[]).path()).unwrap().identity());
    let of = |embedder: &dyn Embedder, text, purpose| {
        embedder.embed(&[text], purpose).unwrap().remove(0)
    };

    let first_token = load(
        folder(&[("1_Pooling/config.json", "\u{feff}{\"pooling_mode_cls_token\": true}")]).path(),
    )
    .unwrap();
    assert_ne!(plain.identity(), first_token.identity());
    assert!(
        cosine(&of(&*plain, "oak", Purpose::Query), &of(&*first_token, "oak", Purpose::Query))
            < 0.9
    );

    let prompted = load(
        folder(&[("config_sentence_transformers.json", r#"{"prompts": {"query": "query: "}}"#)])
            .path(),
    )
    .unwrap();
    let query = of(&*prompted, "oak", Purpose::Query);
    assert_eq!(query.vector, of(&*plain, "query: oak", Purpose::Query).vector);
    assert_eq!(
        query.tokens.iter().map(|token| token.span.clone()).collect::<Vec<_>>(),
        vec![0..3; 1]
    );
}

#[test]
fn an_unusable_folder_says_what_is_wrong() {
    let refusal = |path: &Path| load(path).err().unwrap().to_string();
    assert!(refusal(&tempdir().unwrap().path().join("none")).contains("no such folder"));
    assert!(refusal(tempdir().unwrap().path()).contains("model.safetensors"));
    let broken = [
        ("model.onnx", "junk"),
        ("tokenizer.json", "{"),
        ("1_Pooling/config.json", r#"{"pooling_mode_max_tokens": true}"#),
    ];
    for (name, contents) in broken {
        assert!(refusal(folder(&[(name, contents)]).path()).contains(name));
    }
    let bert = r#"{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}"#;
    for (config, cause) in [(r#"{"model_type": "mpnet"}"#, "ONNX export"), (bert, "git lfs pull")] {
        let dir = folder(&[
            ("config.json", config),
            ("model.safetensors", "version https://git-lfs.github.com/spec/v1"),
        ]);
        fs::remove_file(dir.path().join("model.onnx")).unwrap();
        assert!(refusal(dir.path()).contains(cause));
    }
}
