import os
def settings():
    out = {k[5:].lower(): v for k, v in os.environ.items() if k.startswith("SHOP_")}
    out["port"] = int(out.get("port", 80))
    return out
