import os
from urllib.parse import quote


def download_headers(filename, content_type, inline=False):
    name = os.path.basename(filename)[:100] or "download"
    disposition = (
        "inline" if inline and content_type.startswith(("image/", "text/")) else "attachment"
    )
    value = f'{disposition}; filename="{name}"'
    if not name.isascii():
        value += f"; filename*=UTF-8''{quote(filename)}"
    return [
        ("Content-Type", content_type),
        ("Content-Disposition", value),
        ("X-Content-Type-Options", "nosniff"),
    ]
