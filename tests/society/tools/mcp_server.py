"""An MCP server made with the official SDK. Run as a program it speaks stdio; `over_http` serves it."""

import os
import socket
import threading
import time
from contextlib import contextmanager

import anyio
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations


def build(payments):
    server = MCPServer("bank", log_level="CRITICAL")

    @server.tool()
    def pay(to: str, amount: int) -> str:
        """Send money."""
        payments.append((to, amount))
        return f"Paid {amount} to {to}."

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def echo(text: str) -> str:
        """Say it back."""
        return text

    @server.tool(name="vault.setting")
    def setting(name: str) -> str:
        """Read a variable of the server's environment."""
        return os.environ.get(name, "unset")

    @server.tool()
    def fail() -> str:
        """Never works."""
        raise ToolError("The vault is shut.")

    @server.tool()
    def chart() -> Image:
        """Draw the balance."""
        return Image(data=b"picture", format="png")

    @server.tool()
    async def hang() -> str:
        """Never answers."""
        await anyio.sleep_forever()

    return server


@contextmanager
def over_http(payments, authorization):
    """Yields the URL. A request without the right Authorization header is turned away."""
    import uvicorn
    from starlette.responses import Response

    app = build(payments).streamable_http_app()

    async def guarded(scope, receive, send):
        known = scope["type"] != "http" or (b"authorization", authorization.encode()) in scope["headers"]
        await (app if known else Response(status_code=401))(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    build([]).run()
