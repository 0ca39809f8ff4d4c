// An agent on the A2A JavaScript SDK, with its three bindings.
import { promisify } from "node:util";
import { listen, peer, require, serve } from "./harness.mjs";

const express = require("express");
const grpc = require("@grpc/grpc-js");
const { AgentCard, Message } = require("@a2a-js/sdk");
const { DefaultAgentCardResolver } = require("@a2a-js/sdk/client");
const { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } = require("@a2a-js/sdk/server");
const { UserBuilder, agentCardHandler, jsonRpcHandler, restHandler } = require("@a2a-js/sdk/server/express");
const { A2AService, grpcService } = require("@a2a-js/sdk/server/grpc");

const gate = (_, call) => new grpc.ServerInterceptingCall(call, {
  start: (next) => (peer.gated ? call.sendStatus({ code: grpc.status.UNAUTHENTICATED, details: "sign in" }) : next()),
});
const grpcServer = new grpc.Server({ interceptors: [gate] });
const grpcPort = await promisify(grpcServer.bindAsync).call(grpcServer, "127.0.0.1:0", grpc.ServerCredentials.createInsecure());
const app = express();
const url = await listen(app);

const urls = { JSONRPC: `${url}/rpc`, "HTTP+JSON": `${url}/rest`, GRPC: `127.0.0.1:${grpcPort}` };
const skills = { tides: "Predicts high and low water.", berths: "Reserves a mooring." };
const card = AgentCard.fromJSON({
  name: "Harbour",
  description: "Runs a harbour.",
  version: "1.0.0",
  capabilities: {},
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  supportedInterfaces: Object.entries(urls).map(([protocolBinding, url]) => ({ url, protocolBinding, protocolVersion: "1.0", tenant: "north" })),
  skills: Object.entries(skills).map(([id, description]) => ({ id, name: id, description, tags: ["sea"] })),
});

async function execute(_, bus) {
  peer.runs++;
  bus.publish(AgentEvent.message(Message.fromJSON({ messageId: "reply", role: "ROLE_AGENT", parts: [{ text: "done" }] })));
  bus.finished();
}

const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), { execute, cancelTask: execute });
const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
app.use("/rpc", jsonRpcHandler(options));
app.use("/rest", restHandler(options));
grpcServer.addService(A2AService, grpcService(options));

await serve([url], (await new DefaultAgentCardResolver().resolve(url)).skills.map((skill) => skill.id));
