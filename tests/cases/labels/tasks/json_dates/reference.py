import json
def dump(obj):
    return json.dumps(obj, default=lambda d: d.isoformat())
