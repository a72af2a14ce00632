// A model that makes a list of calls, each once its tool is offered, and then says "Done". It streams as
// Anthropic's Messages API, OpenAI's Responses API and Google's Gemini API do.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

type Event = { type?: string } & Record<string, unknown>;
type Tool = { name?: string; tools?: Tool[]; functionDeclarations?: Tool[] };
type Call = { name: string; namespace?: string; arguments: string };

/** A tool of Lorekeep's or of the agent's own, with its arguments. */
export type Step = [tool: string, args: object];

function offered(tools: Tool[], wanted: string): Omit<Call, "arguments"> | undefined {
  const all = tools.flatMap((tool) => tool.functionDeclarations ?? tool);
  for (const { name = "", tools: inner } of all) {
    // Each agent puts its own prefix before the name of a server's tool.
    if (new RegExp(`lorekeep_+${wanted}$`).test(name) || (name === wanted && !inner))
      return { name };
    if (inner?.some((tool) => tool.name === wanted)) {
      return { name: wanted, namespace: name };
    }
  }
  return undefined;
}

function message(call?: Call): Event[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${randomUUID()}`, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: call.arguments },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done" },
      ];
  const start = {
    id: `msg_${randomUUID()}`,
    type: "message",
    role: "assistant",
    model: "stub",
    content: [],
    usage,
  };
  return [
    { type: "message_start", message: start },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function response(call?: Call): Event[] {
  const item = call
    ? { type: "function_call", call_id: `call_${randomUUID()}`, ...call }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done" }] };
  return [
    { type: "response.created", response: { id: "resp_stub" } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: "resp_stub" } },
  ];
}

function candidate(call?: Call): Event[] {
  const part = call
    ? { functionCall: { name: call.name, args: JSON.parse(call.arguments) } }
    : { text: "Done" };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

const APIS: Record<string, (call?: Call) => Event[]> = {
  "/v1/messages": message,
  "/v1/responses": response,
  "/v1beta/models/stub:streamGenerateContent": candidate,
};

/** `requests` gets the body of each. */
export async function stubModel(steps: Step[]) {
  const requests: string[] = [];
  const left = [...steps];
  const server = createServer(async (request, reply) => {
    const [body, api] = [await text(request), APIS[request.url?.split("?")[0] ?? ""]];
    if (request.method !== "POST" || !api) {
      reply.writeHead(404).end();
      return;
    }
    requests.push(body);
    const next = left[0];
    const found = next && offered(JSON.parse(body).tools ?? [], next[0]);
    const call = found && { ...found, arguments: JSON.stringify(left.shift()?.[1]) };
    reply.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api(call)) {
      reply.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    reply.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
