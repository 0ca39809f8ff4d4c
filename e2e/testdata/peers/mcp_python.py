"""A server on the MCP Python SDK, over streamable HTTP in both eras and over the old SSE."""

import asyncio

from harness import SKILLS, Peer
from mcp import Client
from mcp.server.mcpserver import MCPServer

peer = Peer()
server = MCPServer("Harbour", version="1.0.0", log_level="WARNING")


async def tool() -> str:
    peer.runs += 1
    return "done"


for name, description in SKILLS.items():
    server.add_tool(tool, name=name, description=description)


async def list_skills():
    async with Client(peer.url + "/mcp") as client:
        return [tool.name for tool in (await client.list_tools()).tools]


app = server.streamable_http_app()
app.routes.extend(server.sse_app().routes)
asyncio.run(peer.serve(app, ["/mcp", "/sse"], list_skills))
