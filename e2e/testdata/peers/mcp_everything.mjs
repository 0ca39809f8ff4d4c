// The MCP project's reference server, on the TypeScript SDK, over both of its HTTP transports.
import { Server } from "node:http";
import { listen, peer, require, serve } from "./harness.mjs";

const load = (path) => import(`${process.argv[2]}/node_modules/@modelcontextprotocol/${path}`);

// Every tool call passes through here.
const { McpServer } = await load("sdk/dist/esm/server/mcp.js");
const { executeToolHandler } = McpServer.prototype;
McpServer.prototype.executeToolHandler = function (...args) {
  peer.runs++;
  return executeToolHandler.apply(this, args);
};

// A transport's module listens on every interface as it loads. Take its app instead.
const apps = [];
require("express").application.listen = function () {
  apps.push(this);
  return new Server();
};
await load("server-everything/dist/transports/streamableHttp.js");
await load("server-everything/dist/transports/sse.js");
const seeds = [`${await listen(apps[0])}/mcp`, `${await listen(apps[1])}/sse`];

const { Client } = await load("sdk/dist/esm/client/index.js");
const { StreamableHTTPClientTransport } = await load("sdk/dist/esm/client/streamableHttp.js");
const client = new Client({ name: "test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(seeds[0])));
const { tools } = await client.listTools();
await client.close();
await serve(seeds, tools.map((tool) => tool.name));
