//! Ollama's and OpenAI's chat routes, as their documentation describes them.

use serde_json::{Value, json};

use crate::{Request, Response};

/// The last message of a request, read as JSON.
pub fn chat_input(request: &Request) -> Value {
    let body = request.json();
    let last = body["messages"].as_array().and_then(|messages| messages.last());
    serde_json::from_str(last.and_then(|last| last["content"].as_str()).unwrap_or_default())
        .unwrap_or_default()
}

/// The model says `content`, having read 100 tokens and written 20.
pub fn chat_response(request: &Request, content: &str) -> Response {
    let (body, message) = (request.json(), json!({"role": "assistant", "content": content}));
    match request.path.as_str() {
        // Unless told not to, Ollama streams a line of JSON for each token.
        "/api/chat" if body["stream"] != false => {
            let line = |c: char| {
                let token = json!({"message": {"role": "assistant", "content": c}, "done": false});
                format!("{token}\n")
            };
            Response::new(200, content.chars().map(line).collect::<String>())
        }
        "/api/chat" => {
            let reply = json!({"model": body["model"], "message": message, "done": true, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20});
            Response::new(200, reply.to_string())
        }
        "/v1/chat/completions" if !is_strict(&body["response_format"]["json_schema"]["schema"]) => {
            let message = "Invalid schema: every property must be required";
            Response::new(400, json!({"error": {"message": message}}).to_string())
        }
        "/v1/chat/completions" => {
            let reply = json!({
                "object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
            });
            Response::new(200, reply.to_string())
        }
        _ => Response::new(404, "404 page not found"),
    }
}

/// Each object must require all of its properties, and allow no others.
fn is_strict(schema: &Value) -> bool {
    let Some(properties) = schema["properties"].as_object() else {
        return schema["items"].is_null() || is_strict(&schema["items"]);
    };
    schema["additionalProperties"] == false
        && schema["required"].as_array().is_some_and(|names| names.len() == properties.len())
        && properties.values().all(is_strict)
}
