STATES = ["a", "ab", "a.x", "a.x.p", "a.x.q", "a.xy", "ab.z"]


def build(module, transitions, react=lambda entry: None):
    log = []

    def notify(kind, name):
        log.append({"enter": "+", "exit": "-"}[kind] + name)
        react(log[-1])

    return module.Machine(STATES, transitions, notify), log


def test_initial_state(solution):
    machine, log = build(solution, [])
    assert (machine.state, log) == ("a.x.p", ["+a", "+a.x", "+a.x.p"])


def test_sibling(solution):
    machine, log = build(solution, [("a.x.p", "go", "a.x.q", None)])
    machine.send("go")
    assert (machine.state, log[3:]) == ("a.x.q", ["-a.x.p", "+a.x.q"])
