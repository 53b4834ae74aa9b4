"""The builtins beyond the core ones. Importing a module registers its functions.

None of them runs Tern code. One that changes an argument says `effect="mutates"`.
"""

from . import calendar, codecs, json_text, lists, maps, numbers, patterns, tables, text

__all__ = ["calendar", "codecs", "json_text", "lists", "maps", "numbers", "patterns"]
__all__ += ["tables", "text"]
