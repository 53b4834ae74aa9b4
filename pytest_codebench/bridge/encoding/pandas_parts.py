"""Runs at both ends: takes pandas's objects apart into plain data, and makes them again.

Nothing is pickled. The parts are a list. Its first item describes the object, as bytes. The others
are the Python objects that it holds, such as labels and the cells of an `object` column, which
cross the bridge as they would anywhere else. The description refers to those by position.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy
import pandas

from pytest_codebench.bridge.encoding.values import numpy_type

_MASKED = (pandas.arrays.IntegerArray, pandas.arrays.FloatingArray, pandas.arrays.BooleanArray)
# Where some of the Python objects lie among them all: a start and an end.
Span = list[int]


def take_apart(value: Any) -> list[Any]:
    """The arguments of `make`. Raises `TypeError` for a kind of column that is not known here."""
    writer = _Writer()
    description = writer.whole(value)
    return [msgspec.msgpack.encode(description), *writer.objects]


def make(description: bytes, *objects: Any) -> Any:
    return _Reader(objects).read(msgspec.msgpack.decode(description))


def fill(target: Any, parts: list[Any]) -> None:
    """Give a frame or a series new content, and keep its identity."""
    made = make(*parts)
    if type(made) is not type(target):
        raise TypeError("a table has changed its class")
    type(target).__init__(target, made)
    target.attrs = made.attrs


class _Writer:
    """Describes one object, as nested lists. Each names a `_Reader` method and its arguments."""

    def __init__(self) -> None:
        self.objects: list[Any] = []

    def _keep(self, objects: Any) -> Span:
        """Set objects aside, to be sent after the description."""
        start = len(self.objects)
        self.objects.extend(objects)
        return [start, len(self.objects)]

    def whole(self, value: Any) -> list[Any]:
        if isinstance(value, pandas.Index):
            return self._index(value)
        if not isinstance(value, pandas.DataFrame | pandas.Series):
            return self._array(value)
        attrs = self._keep(chain.from_iterable(value.attrs.items()))
        if isinstance(value, pandas.Series):
            name = self._keep([value.name])
            return ["series", self._array(value.array), self._index(value.index), name, attrs]
        columns = [self._array(column.array) for _, column in value.items()]
        return ["frame", columns, self._index(value.index), self._index(value.columns), attrs]

    def _index(self, index: Any) -> list[Any]:
        names = self._keep(index.names)
        if isinstance(index, pandas.RangeIndex):
            return ["range", index.start, index.stop, index.step, names]
        if isinstance(index, pandas.MultiIndex):
            levels = [self._index(level) for level in index.levels]
            return ["levels", levels, [self._array(codes) for codes in index.codes], names]
        frequency = None
        if isinstance(index, pandas.DatetimeIndex | pandas.TimedeltaIndex):
            frequency = index.freqstr
        return ["index", self._array(index.array), names, frequency]

    def _array(self, array: Any) -> list[Any]:
        dtype = array.dtype
        if isinstance(dtype, pandas.CategoricalDtype):
            codes = self._array(array.codes)
            return ["categories", codes, self._index(dtype.categories), dtype.ordered]
        if isinstance(dtype, pandas.StringDtype):
            texts = array.to_numpy(object, na_value=None)
            encoded = [text.encode(errors="surrogatepass") if text else text for text in texts]
            return ["texts", encoded, dtype.storage, dtype.na_value is pandas.NA]
        if isinstance(dtype, pandas.DatetimeTZDtype):
            return ["zoned", self._array(array.tz_convert(None)), self._keep([dtype.tz])]
        if isinstance(dtype, pandas.PeriodDtype):
            return ["periods", self._array(array.asi8), array.freqstr]
        if isinstance(dtype, pandas.IntervalDtype):
            return ["intervals", self._index(array.left), self._index(array.right), array.closed]
        if isinstance(array, _MASKED):
            numbers = array.to_numpy(dtype.numpy_dtype, na_value=0)
            return ["masked", self._array(numbers), self._array(array.isna())]
        return self._numpy_array(array)

    def _numpy_array(self, array: Any) -> list[Any]:
        """A NumPy array, or a column that only wraps one."""
        dtype = array.dtype
        if type(array).__name__ in ("NumpyExtensionArray", "PandasArray"):
            dtype = getattr(dtype, "numpy_dtype", None)
        if not isinstance(dtype, numpy.dtype) or dtype.kind == "V":
            raise TypeError(f"a column of type {array.dtype} cannot cross the bridge")
        plain = numpy.asarray(array)
        if plain.dtype.kind == "O":
            return ["objects", self._keep(plain)]
        return ["numbers", plain.dtype.str, plain.tobytes()]


class _Reader:
    """Makes an object from its description. `["range", ...]` is read by `make_range`, and so on."""

    def __init__(self, objects: Sequence[Any]) -> None:
        self._objects = objects

    def read(self, description: list[Any]) -> Any:
        kind, *parts = description
        return getattr(self, f"make_{kind}")(*parts)

    def _kept(self, span: Span) -> Sequence[Any]:
        start, end = span
        return self._objects[start:end]

    def _first_kept(self, span: Span) -> Any:
        return self._kept(span)[0]

    def _with_attrs(self, table: Any, span: Span) -> Any:
        items = self._kept(span)
        table.attrs = dict(zip(items[::2], items[1::2], strict=True))
        return table

    def _column(self, description: list[Any]) -> Any:
        array = self.read(description)
        # With the type given, pandas does not guess another for a column of objects.
        return pandas.Series(array, dtype=array.dtype)

    def make_frame(self, columns: list[Any], index: Any, labels: Any, attrs: Span) -> Any:
        rows = self.read(index)
        numbered = {number: self._column(column) for number, column in enumerate(columns)}
        frame = pandas.DataFrame(numbered, index=pandas.RangeIndex(len(rows)))
        frame.index = rows
        frame.columns = self.read(labels)
        return self._with_attrs(frame, attrs)

    def make_series(self, array: Any, index: Any, name: Span, attrs: Span) -> Any:
        series = self._column(array)
        series.index = self.read(index)
        series.name = self._first_kept(name)
        return self._with_attrs(series, attrs)

    def make_range(self, start: int, stop: int, step: int, names: Span) -> Any:
        return pandas.RangeIndex(start, stop, step, name=self._first_kept(names))

    def make_levels(self, levels: list[Any], codes: list[Any], names: Span) -> Any:
        return pandas.MultiIndex(
            list(map(self.read, levels)), list(map(self.read, codes)), names=self._kept(names)
        )

    def make_index(self, array: Any, names: Span, frequency: str | None) -> Any:
        values = self.read(array)
        name = self._first_kept(names)
        index = pandas.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
        return index if frequency is None else type(index)(index, freq=frequency)

    def make_categories(self, codes: Any, categories: Any, ordered: bool) -> Any:
        return pandas.Categorical.from_codes(self.read(codes), self.read(categories), ordered)

    def make_texts(self, encoded: list[Any], storage: str, is_masked: bool) -> Any:
        missing = {} if is_masked else {"na_value": numpy.nan}
        texts = [text.decode(errors="surrogatepass") if text else text for text in encoded]
        return pandas.array(texts, dtype=pandas.StringDtype(storage, **missing))

    def make_zoned(self, moments: Any, zone: Span) -> Any:
        in_utc = pandas.DatetimeIndex(self.read(moments)).tz_localize("UTC")
        return in_utc.tz_convert(self._first_kept(zone)).array

    def make_periods(self, ordinals: Any, frequency: str) -> Any:
        return pandas.arrays.PeriodArray(self.read(ordinals), dtype=pandas.PeriodDtype(frequency))

    def make_intervals(self, left: Any, right: Any, closed: str) -> Any:
        return pandas.arrays.IntervalArray.from_arrays(self.read(left), self.read(right), closed)

    def make_masked(self, numbers: Any, mask: Any) -> Any:
        values = self.read(numbers)
        is_missing = self.read(mask)
        if values.dtype.kind == "f":
            return pandas.arrays.FloatingArray(values, is_missing)
        if values.dtype.kind == "b":
            return pandas.arrays.BooleanArray(values, is_missing)
        return pandas.arrays.IntegerArray(values, is_missing)

    def make_objects(self, span: Span) -> Any:
        objects = self._kept(span)
        return numpy.fromiter(objects, object, len(objects))

    def make_numbers(self, code: str, data: bytes) -> Any:
        return numpy.frombuffer(data, numpy_type(code)).copy()
