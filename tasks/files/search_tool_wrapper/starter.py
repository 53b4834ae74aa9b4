import subprocess

TOOL = []
ROOT = "."


def configure(tool, root):
    global TOOL, ROOT
    TOOL, ROOT = tool, root


def search(pattern, files, ignore_case=False):
    if not pattern:
        raise ValueError("empty pattern")
    flags = ["-i"] if ignore_case else []
    done = subprocess.run(
        [*TOOL, *flags, pattern, *files], cwd=ROOT, capture_output=True, text=True
    )
    return done.stdout.splitlines()
