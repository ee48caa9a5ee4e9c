"""A model server on loopback that speaks both APIs and says what a test tells it to."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rawikid.models.chat import Chat
from rawikid.models.chat.worker import chat_pool
from rawikid.settings import ChatSettings

# Importing an SDK takes a second or two, so all tests share the workers.
POOL = chat_pool(idle_seconds=120)


@dataclass
class Say:
    """A reply. Each call is a name and its arguments; arguments given as text go as they are."""

    text: str = ""
    calls: list = field(default_factory=list)
    cut_off: bool = False
    input_tokens: int | None = None
    thought: str = ""
    beside: dict = field(default_factory=dict)  # more fields of an OpenAI message
    signature: str = ""  # of each call, as Gemini gives it
    ending: str = ""  # the API's own reason


@dataclass
class Fail:
    status: int
    body: object = "it failed"
    headers: dict = field(default_factory=dict)


class Hang:
    pass


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


class Received:
    """One request, with the texts of both APIs' shapes made alike."""

    def __init__(self, path, headers, body):
        self.path, self.headers, self.body = path, headers, body
        self.size = len(json.dumps(body, ensure_ascii=False).encode())

    @staticmethod
    def _text(content):
        if isinstance(content, str):
            return content
        return "\n".join(block.get("text") or block.get("content") or "" for block in content)

    @property
    def system(self):
        return self._text(self.body.get("system") or self.body["messages"][0]["content"])

    @property
    def texts(self):
        messages = self.body["messages"]
        return [self._text(each["content"]) for each in messages if each["role"] != "system"]

    @property
    def last(self):
        return self.texts[-1]


class ScriptedServer:
    """Plays `script` in order. A step may be a function of the request. Then comes `always`."""

    def __init__(self):
        self.script = []
        self.always = Fail(418, "the script has ended")
        self.requests = []
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}}
        self._closing = threading.Event()
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                server._answer(self)

            def do_GET(self):
                self.send_response(200 if self.path in server.pages else 404)
                self.end_headers()
                self.wfile.write(json.dumps(server.pages.get(self.path)).encode())

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def play(self, *steps):
        self.script += steps

    def chat(self, folder, **settings):
        settings = ChatSettings(**{"model": "scripted", "url": self.url} | settings)
        return Chat(settings, folder, pool=POOL)

    def settings_toml(self, **settings):
        values = {"model": "scripted", "url": self.url} | settings
        return "[chat]\n" + "".join(f"{key} = {json.dumps(each)}\n" for key, each in values.items())

    def _answer(self, handler):
        body = json.loads(handler.rfile.read(int(handler.headers["content-length"])))
        request = Received(handler.path, handler.headers, body)
        self.requests.append(request)
        step = self.script.pop(0) if self.script else self.always
        step = step(request) if callable(step) else step
        if isinstance(step, Hang):
            self._closing.wait()
            return
        if isinstance(step, Fail):
            status, headers, reply = step.status, step.headers, step.body
            reply = {"error": {"message": reply}} if isinstance(reply, str) else reply
        else:
            shape = _anthropic if request.path.endswith("/messages") else _openai
            read = request.size // 4 if step.input_tokens is None else step.input_tokens
            status, headers, reply = 200, {}, shape(step, len(self.requests), read)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        handler.send_response(status)
        headers = {"content-type": "application/json", "content-length": len(data)} | headers
        for name, value in headers.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(data)


def _openai(say, serial, read):
    calls = [
        {
            "id": f"call_{serial}_{place}",
            "type": "function",
            "function": {
                "name": name,
                "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
            },
        }
        | ({"extra_content": {"google": say.signature}} if say.signature else {})
        for place, (name, arguments) in enumerate(say.calls)
    ]
    message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
    message |= {"reasoning_content": say.thought} if say.thought else {}
    message |= say.beside
    reason = say.ending or ("length" if say.cut_off else "tool_calls" if calls else "stop")
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": read, "completion_tokens": 10},
    }


def _anthropic(say, serial, read):
    thought = {"type": "thinking", "thinking": say.thought, "signature": "signed"}
    blocks = [thought] * bool(say.thought) + [{"type": "text", "text": say.text}] * bool(say.text)
    blocks += [
        {"type": "tool_use", "id": f"toolu_{serial}_{place}", "name": name, "input": arguments}
        for place, (name, arguments) in enumerate(say.calls)
    ]
    reason = "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"
    cached = read // 2
    usage = {"input_tokens": read - cached, "cache_read_input_tokens": cached, "output_tokens": 10}
    return {
        "type": "message",
        "content": blocks,
        "stop_reason": say.ending or reason,
        "usage": usage,
    }
