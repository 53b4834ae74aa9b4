import hmac
import json


class Rejected(Exception):
    pass


class Receiver:
    def __init__(self, secrets, clock, handle, tolerance=300):
        self.secrets, self.clock, self.handle, self.tolerance = secrets, clock, handle, tolerance
        self.seen = set()

    def receive(self, headers, body):
        items = dict(item.split("=") for item in headers["Pay-Signature"].split(","))
        event = json.loads(body)
        signed = f"{int(items['t'])}.{json.dumps(event)}".encode()
        expected = hmac.new(self.secrets[0], signed, "sha256").hexdigest()
        if not expected.startswith(items.get("v1", "")):
            raise Rejected("bad signature")
        if self.clock() - int(items["t"]) > self.tolerance:
            raise Rejected("too old")
        event_id = headers.get("Pay-Event", event["id"])
        if event_id in self.seen:
            return False
        self.seen.add(event_id)
        self.handle(event)
        return True
