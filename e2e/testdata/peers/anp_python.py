"""An agent on OpenANP. Its gate is the SDK's own DID middleware."""

import asyncio
import json
import tempfile
from pathlib import Path

from anp.authentication import DIDWbaAuthHeader, DidWbaVerifierConfig, create_did_wba_document
from anp.openanp import AgentConfig, RemoteAgent, anp_agent, interface
from anp.openanp.middleware import create_auth_middleware
from fastapi import FastAPI
from harness import Peer
from starlette.middleware.base import BaseHTTPMiddleware

peer = Peer()


@anp_agent(AgentConfig(name="Harbour", did="did:wba:harbour.example", description="Runs a harbour."))
class Harbour:
    @interface
    async def tides(self) -> dict:
        """Predicts high and low water."""
        peer.runs += 1
        return {}

    @interface(mode="link")
    async def berths(self) -> dict:
        """Reserves a mooring."""
        peer.runs += 1
        return {}


async def did_gate(app, scope, receive, send):
    await BaseHTTPMiddleware(app, create_auth_middleware(DidWbaVerifierConfig()))(scope, receive, send)


async def list_skills():
    """The SDK's client needs an identity, in files."""
    document, keys = create_did_wba_document("client.example")
    with tempfile.TemporaryDirectory() as folder:
        document_file, key_file = Path(folder, "did.json"), Path(folder, "key.pem")
        document_file.write_text(json.dumps(document))
        key_file.write_bytes(keys["key-1"][0])
        agent = await RemoteAgent.discover(peer.url + "/ad.json", DIDWbaAuthHeader(str(document_file), str(key_file)))
    return [method.name for method in agent.methods]


app = FastAPI()
app.include_router(Harbour().router())
asyncio.run(peer.serve(app, ["/ad.json"], list_skills, did_gate))
