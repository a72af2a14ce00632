import { once } from "node:events";
import { createServer, type OutgoingHttpHeaders, request } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";

/**
 * Adds `headers` to each request, for a client that cannot send a token. Host and Origin pass
 * through unchanged, so it is the server that judges them.
 */
export async function startProxy(upstream: string, headers: OutgoingHttpHeaders) {
  const { hostname, port } = new URL(upstream);
  const server = createServer((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const options = { hostname, port, method, path, headers: { ...incoming.headers, ...headers } };
    const forwarded = request(options, (reply) => {
      outgoing.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      // Clients hang up on streams; the pipeline then closes both ends, which is all there is to do.
      pipeline(reply, outgoing, () => {});
    });
    forwarded.on("error", (error) => outgoing.destroy(error));
    incoming.pipe(forwarded);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
