use std::io::{ErrorKind, Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use lorekeep_models::{
    Api, Embedder, EmbedderChoice, Hub, ModelError, Prefixes, Provider, Purpose,
};
use lorekeep_testkit::{CONTEXT_BYTES, Mock, Response, any_model_response, inputs, provider};

use crate::local::cosine;

fn connect(provider: Provider) -> Result<Box<dyn Embedder>, ModelError> {
    EmbedderChoice::Remote(provider).load(&Hub::new("unused".into()), &|_| {})
}

#[test]
fn vectors_come_back_in_order_at_the_models_own_width() {
    let mock = Mock::new(any_model_response);
    for (api, path) in [
        (Api::Ollama, ""),
        (Api::Ollama, "/api/embed"),
        (Api::OpenAi, ""),
        (Api::OpenAi, "/v1/"),
        (Api::OpenAi, "/v1/embeddings"),
    ] {
        let embedder = connect(provider(api, "200-0", &format!("{}{path}", mock.url))).unwrap();
        let found = embedder
            .embed(&["a fast car", "a quick automobile", "onion soup", ""], Purpose::Passage)
            .unwrap();
        assert!(found.iter().all(|embedding| embedding.vector.len() == 200
            && (cosine(embedding, embedding) - 1.0).abs() < 1e-4));
        assert!(cosine(&found[0], &found[1]) > 0.6 && cosine(&found[1], &found[2]) < 0.4);
    }
}

#[test]
fn a_text_too_long_for_the_model_is_read_in_parts_and_never_cut() {
    for api in [Api::Ollama, Api::OpenAi] {
        let mock = Mock::new(any_model_response);
        let long = format!("{}zebrafinch", "filler ".repeat(150));
        let embedder = connect(provider(api, "384-0", &mock.url)).unwrap();
        assert_eq!(embedder.embed(&["short", &long, "brief"], Purpose::Passage).unwrap().len(), 3);
        let mut sent = mock.requests().into_iter().flat_map(|request| inputs(&request));
        assert!(sent.any(|text| text.len() <= CONTEXT_BYTES && text.ends_with("zebrafinch")));
    }
}

#[test]
fn requests_are_bounded_and_carry_the_key_and_prefixes() {
    let mock = Mock::new(any_model_response);
    let prefixes = Prefixes { query: "q: ".into(), passage: "p: ".into() };
    let embedder = connect(Provider {
        key: Some("sk-1".into()),
        prefixes,
        ..provider(Api::OpenAi, "8-0", &mock.url)
    })
    .unwrap();
    assert_eq!(embedder.embed(&["a"; 70], Purpose::Passage).unwrap().len(), 70);
    embedder.embed(&["b"], Purpose::Query).unwrap();
    let requests = &mock.requests()[1..];
    assert!(requests.iter().all(|request| request.header("authorization") == Some("Bearer sk-1")));
    assert_eq!(
        requests.iter().map(inputs).collect::<Vec<_>>(),
        [vec!["p: a"; 64], vec!["p: a"; 6], vec!["q: b"]]
    );
}

#[test]
fn each_failure_is_explained_without_the_providers_own_words() {
    let cases = [
        (
            Api::Ollama,
            404,
            r#"{"error": "model \"m\" not found, try pulling it first"}"#,
            "ollama pull m",
        ),
        (
            Api::OpenAi,
            401,
            r#"{"error": {"message": "Incorrect API key provided: hunter2"}}"#,
            "embedder_key",
        ),
        (Api::OpenAi, 429, r#"{"error": {"message": "You exceeded your current quota"}}"#, "quota"),
        (Api::OpenAi, 502, "<html>hunter2</html>", "502"),
        (Api::Ollama, 200, r#"{"embeddings": [[0.1, 0."#, "one vector for each text"),
        (Api::Ollama, 200, r#"{"embeddings": []}"#, "one vector for each text"),
        (Api::Ollama, 200, r#"{"embeddings": [[0, 0]]}"#, "one vector for each text"),
    ];
    for (api, status, body, cause) in cases {
        let mock = Mock::new(move |_| Response::new(status, body));
        let Err(ModelError::Unavailable { cause: said, .. }) =
            connect(provider(api, "m", &mock.url))
        else {
            panic!("{body}")
        };
        assert!(said.contains(cause) && !said.contains("hunter2"), "{said}");
    }
}

#[test]
fn a_rate_limit_passes_on_how_long_to_wait() {
    let mock = Mock::new(|_| Response::new(429, "").with_header("retry-after", "7"));
    let Err(ModelError::Unavailable { retry_after, .. }) =
        connect(provider(Api::OpenAi, "m", &mock.url))
    else {
        panic!()
    };
    assert_eq!(retry_after, Some(Duration::from_secs(7)));
}

#[test]
fn a_query_does_not_hang_up_on_an_ollama_that_is_loading_its_model() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let ollama = std::thread::spawn(move || {
        let (mut probe, body) = (listener.accept().unwrap().0, r#"{"embeddings": [[1.0]]}"#);
        assert!(probe.read(&mut [0; 4096]).unwrap() > 0);
        write!(
            probe,
            "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        listener.accept().unwrap().0
    });
    let embedder = connect(provider(Api::Ollama, "slow", &url)).unwrap();
    let error = embedder.embed(&["tea"], Purpose::Query).unwrap_err().to_string();
    assert!(error.contains("loading the model"), "{error}");
    let mut query = ollama.join().unwrap();
    query.set_nonblocking(true).unwrap();
    assert_eq!(query.read_to_end(&mut Vec::new()).unwrap_err().kind(), ErrorKind::WouldBlock);
}
