from hypothesis import given, settings
from hypothesis import strategies as st


class Editor:
    def __init__(self, module, **options):
        self.history = module.History(**options)
        self.log = []
        self.broken = None

    def run(self, entry):
        if entry == self.broken:
            raise OSError(entry)
        self.log.append(entry)
        return entry

    def type(self, letters, **options):
        return [
            self.history.execute(
                c, lambda c=c: self.run(c), lambda c=c: self.run(c.upper()), **options
            )
            for c in letters
        ]

    @property
    def text(self):
        return "".join(self.log)


def play(module, limit, moves):
    e, trace = Editor(module, limit=limit), []
    for move in moves:
        if move == "group":
            with e.history.group("g"):
                e.type("xy")
        elif isinstance(move, str):
            trace.append(getattr(e.history, move)())
        else:
            e.type("abc"[len(trace) % 3], merge_key=move)
        trace.append((e.history.labels(), e.history.dirty, e.text))
    return trace


@settings(max_examples=40, deadline=None)
@given(
    limit=st.integers(1, 3),
    moves=st.lists(
        st.sampled_from([None, 0, 1, "undo", "redo", "mark_saved", "group"]),
        min_size=4,
        max_size=12,
    ),
)
def test_any_session(solution, reference, limit, moves):
    assert play(solution, limit, moves) == play(reference, limit, moves)
