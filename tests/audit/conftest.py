import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main


@pytest.fixture(scope="session")
def codebench():
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def make_task(cases):
    """Write a task. With `like`, start from that one; a file given as None is left out."""

    def make(folder, files, like=None):
        if like:
            shutil.copytree(cases / like, folder)
        for name, text in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_bytes(text.encode())
        return folder

    return make


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Serve a function from messages to a reply as a chat model, and give the options for it."""
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                message = {"role": "assistant", "content": answer(asked["messages"])}
                choice = {"index": 0, "message": message, "finish_reason": "stop"}
                body = json.dumps({"model": "m", "choices": [choice]}).encode()
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        return ["--model=openai:m", f"--base-url={url}", f"--store={tmp_path / 'store'}"]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
