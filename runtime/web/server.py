"""Daphne, made to refuse a large request before it arrives, and to finish its answers before it stops."""

import asyncio
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from daphne import server
from daphne.http_protocol import WebRequest
from twisted.internet import defer

from runtime.live.hub import BATCH, hub

from . import handler, limits

GRACE_SECONDS = 8
"""Within the ten that `docker stop` allows."""


class _Request(WebRequest):
    _received = 0
    _refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        if (length or 0) > limits.MAX_BODY:
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        self._received += len(data)
        if self._received > limits.MAX_BODY:
            self._refuse()
        if not self._refused:
            super().handleContentChunk(data)

    def process(self) -> None:
        if self._refused:
            self.channel.transport.loseConnection()
        else:
            super().process()

    def _refuse(self) -> None:
        """What still comes is thrown away for a while: closing at once would reset the answer away."""
        if not self._refused:
            self._refused, answer, transport = True, limits.too_large(), self.channel.transport
            answer["Content-Length"], answer["Connection"] = len(answer.content), "close"
            self.requestHeaders.removeHeader(b"Expect")
            transport.write(b"HTTP/1.1 413 Content Too Large\r\n" + answer.serialize())
            asyncio.get_running_loop().call_later(GRACE_SECONDS, transport.abortConnection)


@lru_cache(maxsize=BATCH)
def _frame(factory: Any, text: str) -> bytes:
    return bytes(factory.prepareMessage(text.encode()).payloadHybi)


class Server(server.Server):
    def __init__(self, *args: Any, on_stop: Callable[[], object], **options: Any) -> None:
        """`on_stop` is called on a thread, once no more requests are accepted."""
        super().__init__(*args, websocket_timeout=-1, server_name="Wunderland", verbosity=0, **options)
        self._on_stop = on_stop
        self._ports: list[Any] = []

    def listen_success(self, port: Any) -> None:
        super().listen_success(port)
        self._ports.append(port)
        build = self.http_factory.buildProtocol

        def build_guarded(address: Any) -> Any:
            protocol = build(address)
            protocol.requestFactory = _Request
            return protocol

        self.http_factory.buildProtocol = build_guarded

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Every socket is sent the same text, so it is framed once."""
        if (
            message["type"] == "websocket.send"
            and "text" in message
            and protocol.state == protocol.STATE_OPEN
        ):
            protocol.transport.write(_frame(protocol.factory, message["text"]))
        else:
            await super().handle_reply(protocol, message)

    def kill_all_applications(self) -> Any:
        return defer.Deferred.fromFuture(asyncio.ensure_future(self._wind_down()))

    async def _wind_down(self) -> None:
        for port in self._ports:
            port.stopListening()
        stopped = asyncio.create_task(asyncio.to_thread(self._on_stop))
        await hub.dismiss()
        for _ in range(GRACE_SECONDS * 20):
            if not handler.under_way:
                break
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.1)  # for the last answers to leave
        await stopped
