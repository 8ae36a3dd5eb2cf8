"""A stand-in for Telegram's Bot API, written from its documentation of getMe, getUpdates and sendMessage."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN, CHAT = "123456789:" + "A" * 35, 4242
DESTINATION = f"tgram://{TOKEN}/{CHAT}"


class Telegram:
    def __init__(self, url):
        self.url, self.updates, self.sent, self.last_id = url, [], [], 700
        self.fault, self.after_sending, self.longest_poll = None, lambda: None, 0

    def say(self, text, *, chat=CHAT, kind="private", date=None, **more):
        self.last_id += 1
        sender = {"id": 9, "is_bot": False, "first_name": "Pat"}
        message = {"message_id": self.last_id + 50, "from": sender, "chat": {"id": chat, "type": kind}}
        message |= {"date": int(date or time.time()), "text": text, **more}
        self.updates.append({"update_id": self.last_id, "message": message})
        return message["message_id"]

    def getMe(self):
        return {"id": 123456789, "is_bot": True, "first_name": "Ada", "username": "ada_bot"}

    def getUpdates(self, offset=0, timeout=0, allowed_updates=None):
        while self.updates and self.updates[0]["update_id"] < offset:
            del self.updates[0]
        end = time.monotonic() + min(timeout, self.longest_poll)
        while not self.updates and time.monotonic() < end:
            time.sleep(0.05)
        return self.updates[:100]

    def sendMessage(self, chat_id, text, reply_parameters=None, link_preview_options=None):
        assert 1 <= len(text) <= 4096
        self.sent.append((chat_id, reply_parameters["message_id"], text))
        self.after_sending()
        return {"message_id": 1, "date": int(time.time()), "chat": {"id": chat_id, "type": "private"}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        telegram, (_, bot, method) = self.server.telegram, self.path.split("/")
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fault = telegram.fault if bot == f"bot{TOKEN}" else {"error_code": 401, "description": "Unauthorized"}
        answer = (
            {"ok": False, **fault} if fault else {"ok": True, "result": getattr(telegram, method)(**asked)}
        )
        with suppress(ConnectionError):
            self.send_response(answer.get("error_code", 200))
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@contextmanager
def telegram_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.telegram = Telegram(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.telegram
        finally:
            server.shutdown()
