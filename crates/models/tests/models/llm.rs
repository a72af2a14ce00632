use lorekeep_models::{Api, Llm, Prompt};
use lorekeep_testkit::{Mock, Response, provider};
use serde_json::{Value, json};

fn ask(llm: &Llm) -> Result<Value, String> {
    let prompt = Prompt { instructions: "Answer", input: "{}".into(), schema: json!({}) };
    llm.ask(&prompt).answer.map_err(|error| error.to_string())
}

#[test]
fn mistral_gets_the_parameter_that_it_takes_and_its_reasoning_is_passed_over() {
    let mock = Mock::new(|request| {
        if request.json()["max_completion_tokens"].is_number() {
            let fault = json!({"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"], "msg": "Extra inputs are not permitted", "input": "temperature"});
            let error = json!({"object": "error", "message": {"detail": [fault]}, "type": "invalid_request_error"});
            return Response::new(422, error.to_string());
        }
        let thinking =
            json!({"type": "thinking", "thinking": [{"type": "text", "text": r#"{"a": 0}"#}]});
        let content = json!([thinking, {"type": "text", "text": r#"{"a": 1}"#}]);
        Response::new(
            200,
            json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})
                .to_string(),
        )
    });
    let llm = Llm::new(provider(Api::OpenAi, "magistral", &mock.url));
    assert!(ask(&llm).unwrap_err().contains("does not take max_completion_tokens"));
    assert_eq!(ask(&llm), Ok(json!({"a": 1})));
    let last = mock.requests()[1].json();
    assert_eq!((&last["max_tokens"], &last["temperature"]), (&json!(4000), &json!(0)));
}

#[test]
fn an_answer_that_was_cut_off_is_not_taken_for_a_whole_one() {
    let message = json!({"content": r#"<think>Perhaps {"a": 0}, or"#});
    for (api, reply) in [
        (Api::Ollama, json!({"message": message, "done_reason": "length"})),
        (Api::OpenAi, json!({"choices": [{"message": message, "finish_reason": "length"}]})),
    ] {
        let mock = Mock::new(move |_| Response::new(200, reply.to_string()));
        assert!(ask(&Llm::new(provider(api, "any", &mock.url))).unwrap_err().contains("cut off"));
    }
}
