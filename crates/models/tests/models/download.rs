use std::cell::RefCell;
use std::fs;

use lorekeep_models::{EmbedderChoice, Hub, ModelError, Progress};
use lorekeep_testkit::{Mock, Response, hub_response};
use tempfile::{TempDir, tempdir};

fn load(mock: &Mock, dir: &TempDir) -> Result<Vec<Progress>, ModelError> {
    let (hub, seen) = (
        Hub { model_dir: dir.path().into(), endpoint: mock.url.clone(), token: None },
        RefCell::new(Vec::new()),
    );
    EmbedderChoice::English.load(&hub, &|progress| seen.borrow_mut().push(progress))?;
    Ok(seen.take())
}

#[test]
fn a_model_is_fetched_once_with_progress() {
    let (mock, dir) = (Mock::new(hub_response), tempdir().unwrap());
    let progress = load(&mock, &dir).unwrap();
    assert!(progress.len() > 10);
    assert!(
        progress
            .contains(&Progress::Downloading { done_bytes: 23_684_031, total_bytes: 23_684_031 })
    );
    assert_eq!(load(&mock, &dir).unwrap(), []);
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn a_broken_transfer_is_resumed() {
    let mock = Mock::new(|request| hub_response(request).cut_after(10_000_000));
    load(&mock, &tempdir().unwrap()).unwrap();
    assert_eq!(mock.requests()[2].header("range"), Some("bytes=20000000-"));
}

#[test]
fn a_file_that_fails_its_checksum_is_not_kept() {
    let dir = tempdir().unwrap();
    let tampering = Mock::new(|request| {
        let mut response = hub_response(request);
        response.body[1000] ^= 1;
        response
    });
    assert!(load(&tampering, &dir).unwrap_err().to_string().contains("checksum"));
    assert_eq!(fs::read_dir(dir.path().join("all-MiniLM-L6-v2/onnx")).unwrap().count(), 0);
}

#[test]
fn a_damaged_file_is_fetched_again() {
    let (mock, dir) = (Mock::new(hub_response), tempdir().unwrap());
    load(&mock, &dir).unwrap();
    fs::write(dir.path().join("all-MiniLM-L6-v2/tokenizer.json"), "{").unwrap();
    load(&mock, &dir).unwrap();
    assert_eq!(mock.requests().len(), 3);
}

#[test]
fn a_refusal_names_the_status() {
    let error = load(&Mock::new(|_| Response::new(503, "")), &tempdir().unwrap()).unwrap_err();
    assert!(error.to_string().contains("503"), "{error}");
}

#[test]
fn a_gated_model_is_fetched_with_the_token_which_its_file_store_never_sees() {
    let files = Mock::new(hub_response);
    let elsewhere = files.url.replace("127.0.0.1", "localhost");
    let gated = Mock::new(move |request| match request.header("authorization") {
        Some("Bearer hf_mine") => {
            Response::new(302, "").with_header("location", &format!("{elsewhere}{}", request.path))
        }
        _ => Response::new(401, "").with_header("x-error-code", "GatedRepo"),
    });
    let dir = tempdir().unwrap();
    assert!(load(&gated, &dir).unwrap_err().to_string().contains("HF_TOKEN"));
    let hub =
        Hub { model_dir: dir.path().into(), endpoint: gated.url, token: Some("hf_mine".into()) };
    EmbedderChoice::English.load(&hub, &|_| {}).unwrap();
    assert!(files.requests().iter().all(|request| request.header("authorization").is_none()));
}
