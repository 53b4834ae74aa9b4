import os
import selectors
import signal
import subprocess
import tempfile
from contextlib import ExitStack


class PipelineError(Exception):
    def __init__(self, index: int, returncode: int, stderr: bytes, output: bytes) -> None:
        self.index, self.returncode, self.stderr, self.output = index, returncode, stderr, output


def _drain(stages: list[subprocess.Popen]) -> tuple[bytes, list[bytes]]:
    """Return the last stage's output, and the end of each stage's standard error."""
    last, chunks = stages[-1].stdout, []
    tails = {stage.stderr: b"" for stage in stages}
    with selectors.DefaultSelector() as selector:
        for pipe in last, *tails:
            selector.register(pipe, selectors.EVENT_READ)
        ended = False
        while selector.get_map() and not ended:
            # A daemon may keep a stage's standard error open, so its end is not waited for.
            ended = b"" in chunks[-1:] and all(stage.poll() is not None for stage in stages)
            for key, _ in selector.select(0.05):
                chunk = os.read(key.fd, 2**20)
                if key.fileobj is last:
                    chunks.append(chunk)
                else:
                    tails[key.fileobj] = (tails[key.fileobj] + chunk)[-1000:]
                if not chunk:
                    selector.unregister(key.fileobj)
    return b"".join(chunks), list(tails.values())


def run_pipeline(commands: list[list[str]], data: bytes = b"") -> bytes:
    if not commands:
        return data
    with ExitStack() as stack:
        # A file never fills up as a pipe does, so nothing has to feed it.
        source = stack.enter_context(tempfile.TemporaryFile())
        source.write(data)
        source.seek(0)
        stages = []
        for command in commands:
            # Standard error cannot be a file too: `> /dev/stderr` would truncate it.
            process = stack.enter_context(
                subprocess.Popen(
                    command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE
                )
            )
            stack.callback(process.kill)
            # While we hold the reading end, the writer gets no SIGPIPE.
            source.close()
            source = process.stdout
            stages.append(process)
        output, tails = _drain(stages)
        codes = [process.wait() for process in stages]
    for index, code in enumerate(codes):
        if code and (code > 0 or index == len(codes) - 1):
            raise PipelineError(index, code, tails[index], output)
    return output
