import signal
import subprocess
import tempfile
from contextlib import ExitStack


class PipelineError(Exception):
    def __init__(self, index: int, returncode: int, stderr: bytes, output: bytes) -> None:
        self.index, self.returncode, self.stderr, self.output = index, returncode, stderr, output


def run_pipeline(commands: list[list[str]], data: bytes = b"") -> bytes:
    with ExitStack() as stack:
        # Files never fill up as pipes do, so nothing needs a thread to feed or drain it.
        source = stack.enter_context(tempfile.TemporaryFile())
        source.write(data)
        source.seek(0)
        stages = []
        for command in commands:
            log = stack.enter_context(tempfile.TemporaryFile())
            process = stack.enter_context(
                subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=log)
            )
            stack.callback(process.kill)
            # While we hold the reading end, the writer gets no SIGPIPE.
            source.close()
            source = process.stdout
            stages.append((process, log))
        output = source.read()
        codes = [process.wait() for process, _ in stages]
        for index, code in enumerate(codes):
            if code and (code != -signal.SIGPIPE or index == len(codes) - 1):
                log = stages[index][1]
                log.seek(0)
                raise PipelineError(index, code, log.read()[-1000:], output)
        return output
