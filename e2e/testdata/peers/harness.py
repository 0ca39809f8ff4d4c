"""What the Python peers share. e2e/sdk_peer_test.go describes how a test drives one."""

import asyncio
import json
import socket
import sys

import uvicorn
from starlette.responses import JSONResponse

SKILLS = {"tides": "Predicts high and low water.", "berths": "Reserves a mooring."}


async def bearer_gate(app, scope, receive, send):
    refusal = JSONResponse({"error": "invalid_token"}, 401, {"WWW-Authenticate": "Bearer"})
    await refusal(scope, receive, send)


class Peer:
    def __init__(self):
        self.runs = 0
        self.gated = False
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}"

    def card(self, **members):
        """Returns the members that an A2A card has in every version, and the given ones."""
        return {
            "name": "Harbour",
            "description": "Runs a harbour.",
            "version": "1.0.0",
            "capabilities": {},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain"],
            "skills": [{"id": name, "name": name, "description": text, "tags": ["sea"]} for name, text in SKILLS.items()],
            **members,
        }

    def grpc_server(self):
        """Returns a gRPC server that obeys the gate, and its address."""
        import grpc

        peer = self

        async def refuse(request, context):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "sign in")

        class Gate(grpc.aio.ServerInterceptor):
            async def intercept_service(self, proceed, call):
                return grpc.unary_unary_rpc_method_handler(refuse) if peer.gated else await proceed(call)

        server = grpc.aio.server(interceptors=[Gate()])
        return server, f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"

    async def serve(self, app, paths, list_skills, gate=bearer_gate):
        """Serves an ASGI app until the input ends."""

        async def behind_gate(scope, receive, send):
            if self.gated and scope["type"] == "http":
                await gate(app, scope, receive, send)
            else:
                await app(scope, receive, send)

        server = uvicorn.Server(uvicorn.Config(behind_gate, log_level="warning"))
        serving = asyncio.create_task(server.serve([self.socket]))
        print(json.dumps({"seeds": [self.url + path for path in paths], "skills": await list_skills()}), flush=True)
        while command := await asyncio.to_thread(sys.stdin.readline):
            self.gated |= command == "gate\n"
            print(self.runs, flush=True)
        serving.cancel()
