"""Joins a reader, the steps and a writer."""

from . import formats
from .errors import ConfigError, RowError
from .schema import check, convert
from .steps import STEPS


class Pipeline:
    """Built once, and run on any number of unrelated files. `schema` describes the output."""

    def __init__(self, schema, steps=()):
        check(schema)
        self._source = dict(schema)
        self.schema = dict(schema)
        self._steps = []
        for config in steps:
            options = dict(config)
            try:
                self.schema, run = STEPS[options.pop("step")](self.schema, **options)
            except (KeyError, TypeError):
                raise ConfigError(config) from None
            self._steps.append(run)

    def run(self, text):
        """Return (rows, rejects). A reject is (line, column, code); they are in line order."""
        rejects = []

        def reject(line, error):
            rejects.append((line, error.column, error.code))

        items = self._convert(formats.read_csv(text, reject), reject)
        for step in self._steps:
            items = step(items, reject)
        rows = [row for _, row in items]
        return rows, rejects

    def export(self, rows):
        return formats.write_csv(self.schema, rows)

    def _convert(self, records, reject):
        for line, record in records:
            try:
                yield line, convert(self._source, record)
            except RowError as error:
                reject(line, error)
