"""An agent on the A2A Python SDK 0.3, with its three bindings."""

import asyncio

import httpx
from a2a.client import A2ACardResolver
from a2a.grpc import a2a_pb2_grpc
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler, GrpcHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard
from a2a.utils import new_agent_text_message
from harness import Peer

peer = Peer()


class Executor(AgentExecutor):
    async def execute(self, context, queue):
        peer.runs += 1
        await queue.enqueue_event(new_agent_text_message("done"))

    cancel = execute


async def list_skills():
    async with httpx.AsyncClient() as http:
        return [skill.id for skill in (await A2ACardResolver(http, peer.url).get_agent_card()).skills]


async def main():
    grpc_server, grpc_address = peer.grpc_server()
    others = [{"url": peer.url + "/rest", "transport": "HTTP+JSON"}, {"url": grpc_address, "transport": "GRPC"}]
    card = AgentCard.model_validate(peer.card(url=peer.url + "/rpc", additionalInterfaces=others))
    handler = DefaultRequestHandler(Executor(), InMemoryTaskStore())
    a2a_pb2_grpc.add_A2AServiceServicer_to_server(GrpcHandler(card, handler), grpc_server)
    await grpc_server.start()
    app = A2AStarletteApplication(card, handler).build(rpc_url="/rpc")
    app.mount("/rest", A2ARESTFastAPIApplication(card, handler).build())
    await peer.serve(app, [""], list_skills)


asyncio.run(main())
