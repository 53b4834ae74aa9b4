"""What the host and a fork server say to each other, on the server's control socket.

It is apart from `messages` so that a lean fork server need not import msgspec.
"""

import struct

# An order to a fork server: one of the four below, and for a new child its limits, in bytes, on
# memory and on the size of a file.
ORDER = struct.Struct("cqq")
# Fork a child that plays the server's role. Its channel and its output pipe come with the order.
SPAWN = b"s"
# As `SPAWN`, but the child runs `inside/escapes.py`.
PROBE = b"p"
# End the child and all that it started.
REAP = b"r"
# Load what only some children need.
WARM = b"w"
# Each order gets one answer. To `SPAWN` and `PROBE`, the first field is the child's id. To `REAP`,
# the fields are its exit code, the CPU seconds of it and all that it started, and whether it had
# ended before the server came to end it.
ANSWER = struct.Struct("qd?")
