"""An agent on the A2A Python SDK 1.x, with its three bindings."""

import asyncio

import httpx
from a2a.client import A2ACardResolver
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler, GrpcHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard, Message, Part, Role, a2a_pb2_grpc
from google.protobuf.json_format import ParseDict
from harness import Peer
from starlette.applications import Starlette

peer = Peer()


class Executor(AgentExecutor):
    async def execute(self, context, queue):
        peer.runs += 1
        await queue.enqueue_event(Message(message_id="reply", role=Role.ROLE_AGENT, parts=[Part(text="done")]))

    cancel = execute


async def list_skills():
    async with httpx.AsyncClient() as http:
        return [skill.id for skill in (await A2ACardResolver(http, peer.url).get_agent_card()).skills]


async def main():
    grpc_server, grpc_address = peer.grpc_server()
    urls = {"JSONRPC": peer.url + "/rpc", "HTTP+JSON": peer.url, "GRPC": grpc_address}
    interfaces = [{"url": url, "protocolBinding": binding, "protocolVersion": "1.0", "tenant": "north"} for binding, url in urls.items()]
    card = ParseDict(peer.card(supportedInterfaces=interfaces), AgentCard())
    handler = DefaultRequestHandler(Executor(), InMemoryTaskStore(), card)
    a2a_pb2_grpc.add_A2AServiceServicer_to_server(GrpcHandler(handler), grpc_server)
    await grpc_server.start()
    routes = create_agent_card_routes(card) + create_jsonrpc_routes(handler, "/rpc") + create_rest_routes(handler)
    await peer.serve(Starlette(routes=routes), [""], list_skills)


asyncio.run(main())
