// What the JavaScript peers share. e2e/sdk_peer_test.go describes how a test drives one.
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

export const require = createRequire(`${process.argv[2]}/`);
export const peer = { runs: 0, gated: false };
console.log = console.error; // the output is the test's

// listen serves a handler on loopback behind the gate, and returns its URL.
export async function listen(handler) {
  const server = createServer((request, response) =>
    peer.gated ? response.writeHead(401, { "WWW-Authenticate": "Bearer" }).end() : handler(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

export async function serve(seeds, skills) {
  process.stdout.write(`${JSON.stringify({ seeds, skills })}\n`);
  for await (const command of createInterface({ input: process.stdin })) {
    peer.gated ||= command === "gate";
    process.stdout.write(`${peer.runs}\n`);
  }
  process.exit();
}
