"""Makes one script of several. A line `#use NAME` stands for the text of the module NAME.

A module is put in only once, where it is first used. The host supplies the modules, so a script
can use nothing that the host does not offer.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

DIRECTIVE = re.compile(r"#use\s+(\S+)\s*")


class BundleError(Exception):
    """A module is missing, or uses itself."""


class Origin(NamedTuple):
    module: str
    line: int


@dataclass
class Bundle:
    lines: list[str] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)  # Each comes after those that it uses.

    @property
    def source(self) -> str:
        return "\n".join(self.lines)

    def origin_of(self, line: int) -> Origin:
        """Where a line of the bundle, such as that of an error, was written."""
        if not 1 <= line <= len(self.origins):
            raise ValueError("the bundle has no such line")
        return self.origins[line - 1]


def bundle(main: str, modules: Mapping[str, str]) -> Bundle:
    result = Bundle()

    def add(name: str, users: list[str]) -> None:
        if name in users:
            raise BundleError(" uses ".join([*users[users.index(name) :], name]))
        if name in result.modules:
            return
        if name not in modules:
            raise BundleError(f"there is no module {name}")
        for number, line in enumerate(modules[name].split("\n"), 1):
            if match := DIRECTIVE.fullmatch(line):
                add(match[1], [*users, name])
            else:
                result.lines.append(line)
                result.origins.append(Origin(name, number))
        result.modules.append(name)

    add(main, [])
    return result
