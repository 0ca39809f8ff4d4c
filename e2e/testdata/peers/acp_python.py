"""Two agents on the ACP SDK. Its Server class is avoided, as that registers itself with a platform."""

import asyncio

from acp_sdk.client import Client
from acp_sdk.models import Message
from acp_sdk.server import agent, create_app
from harness import SKILLS, Peer

peer = Peer()


async def run(input: list[Message]):
    peer.runs += 1
    yield "done"


async def list_skills():
    async with Client(base_url=peer.url) as client:
        return [manifest.name async for manifest in client.agents()]


app = create_app(*(agent(name, description)(run) for name, description in SKILLS.items()))
asyncio.run(peer.serve(app, [""], list_skills))
