"""A stand-in for an OpenAI-compatible server, on loopback.

    with scripted_model() as server:
        model = build_model("compatible:scripted", base_url=server.url)
        server.answer = lambda body: "Proofs age well."
        server.answer = lambda body: (429, {"error": {"code": "slow_down"}}, {"Retry-After": "7"})

An answer is the text to send, or `(status, body)` with optional headers. A body of bytes goes out as it is.
"""

import json
import random
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORDS = {
    "quality": """ancient brittle coastal crowded dusty early electric foreign frozen hidden hollow humble
        inland local modern narrow nightly northern orbital patient portable public quiet remote rural rusty
        seasonal shared silent southern tidal tiny unfinished urban vast wooden woven weekly amber
        tropical""",
    "things": """archives bakeries balloons batteries beehives bicycles bridges budgets canals choirs clocks
        comets compilers courts dams databases dialects engines ferries forests fossils gardens glaciers
        harbours hospitals kilns kitchens ledgers lenses libraries lighthouses looms magnets maps markets
        microbes mines museums novels orchards pianos pipelines proofs radios railways reefs robots rockets
        satellites schools sensors ships telescopes theatres treaties tunnels turbines vaccines volcanoes""",
    "people": """actors architects astronomers auditors bankers biologists brewers carpenters chemists
        clerks composers cooks dancers diplomats divers editors engineers farmers geologists historians judges
        linguists mayors mechanics nurses painters pharmacists pilots plumbers poets potters sailors sculptors
        statisticians students surveyors tailors teachers translators weavers""",
    "verb": """audit borrow build catalogue compare copy count design dismantle document explain finance
        guard inherit inspect insure label measure model move observe photograph rank rebuild rent repair
        replace restore sell simulate sketch sort study survey test trade visit weigh""",
    "place": """Accra Athens Bergen Bogota Cairo Cork Dakar Delhi Geneva Hanoi Havana Kyoto Lagos Lima Lisbon
        Malta Manila Nairobi Naples Oslo Perth Prague Quebec Quito Riga Seoul Tallinn Tunis Vienna Warsaw""",
    "good": "admirable beautiful brilliant delightful excellent inspiring lovely splendid superb wonderful",
    "bad": "awful disgraceful dishonest dreadful foolish horrible pathetic ridiculous stupid terrible",
}
CHOICES = {kind: words.split() for kind, words in WORDS.items()}
CLAIMS = (
    "the {people} of {place} {verb} {quality} {things} before they {verb} {things}",
    "{quality} {things} outlast {things} whenever {people} {verb} them in {place}",
    "few {people} {verb} {quality} {things} once {things} reach {place}",
    "in {place}, {people} would sooner {verb} {things} than {verb} {quality} {things}",
    "{things} and {quality} {things} teach {people} how to {verb} {things}",
    "without {quality} {things}, {people} near {place} cannot {verb} their {things}",
    "{people} who {verb} {things} tend to {verb} {quality} {things} around {place}",
    "{place} pays {people} to {verb} {things} beside its {quality} {things}",
)
REMARKS = (
    "",
    "What would {people} make of such {quality} {things}?",
    "Next we should {verb} the {things} of {place}.",
    "I love how {good} those {quality} {things} are.",
    "Thanks to the {people} for such {good} work on {things}!",
    "I agree, and the {things} in {place} are {good} too.",
    "You are wrong about {things}, and your argument is {bad}.",
    "I disagree, because the evidence from {quality} {things} is {bad}.",
    "I hate this {bad} nonsense that {people} repeat about {things}.",
)


class _Draw:
    def __init__(self, chance):
        self.chance = chance

    def __getitem__(self, kind):
        return self.chance.choice(CHOICES[kind])


def varied_answer(body):
    """One or two sentences of 60 to 200 characters, decided by the request's messages alone."""
    chance = random.Random(json.dumps(body["messages"], sort_keys=True))
    while True:
        text = f"{chance.choice(CLAIMS)}. {chance.choice(REMARKS)}".format_map(_Draw(chance)).strip()
        if 60 <= len(text) <= 200:
            return text[0].upper() + text[1:]


def is_trial(body):
    return "You are Tester" in str(body["messages"][0])


def but_for_trials(answer):
    """A sound model, which has this one answer for every citizen."""
    return lambda body: varied_answer(body) if is_trial(body) else answer


def chat_completion(text, *, finish_reason="stop", usage=None):
    """The body of a successful reply."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"object": "chat.completion", "choices": [choice], **({"usage": usage} if usage else {})}


@dataclass
class ScriptedModel:
    url: str
    answer: Callable
    requests: list = field(default_factory=list)
    headers: list = field(default_factory=list)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # the caller was killed
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            self._send(404, b"404 page not found")
            return
        script = self.server.script
        script.requests.append(body)
        script.headers.append(self.headers)
        answer = script.answer(body)
        if isinstance(answer, str):
            read = sum(len(message["content"].split()) for message in body["messages"])
            written = len(answer.split())
            usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
            answer = 200, chat_completion(answer, usage=usage)
        self._send(*answer)

    def _send(self, status, body, headers=None):
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        standard = {"Content-Type": "application/json", "Content-Length": str(len(payload))}
        for name, value in (standard | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def scripted_model(answer=None):
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script = ScriptedModel(f"http://127.0.0.1:{server.server_port}/v1", answer or varied_answer)
        thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield server.script
        finally:
            server.shutdown()
            thread.join()
