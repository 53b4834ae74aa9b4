"""Qubit routing by beam search, with one beam for each total cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from struct import Struct
from typing import Any, NamedTuple

Gate = tuple[Any, ...]
Command = tuple[Any, ...]
Link = tuple[int, int]
# The earlier history, the link swapped, the gate that made the swap cheap, and the gates run.
History = tuple[Any, Link | None, int | None, list[int]]

ROLES = {"cx": "ZX", "cz": "ZZ", "z": "Z", "x": "X", "h": "H"}
CHEAP_COST = 1
FULL_COST = 3
REMOTE_DISTANCE = 2
SMALL_CIRCUIT = 100  # Up to this many two-qubit gates are routed greedily.
EPOCH = 12  # The gates ahead are weighed again whenever the cost has grown by this much.
PATIENCE = 3  # The search forces a gate through after this many epochs without progress.
BRANCHES = 8  # The swaps of a state that are considered at full cost.
RECENT = 2  # A gate repeats if each of its qubits met the other within this many gates.
WIDE_BLOCK = 3  # Mean gates in a commuting block, above which a circuit counts as layered.
LOCAL_SHARE = 0.1  # The share of repeats above which a circuit counts as local.

# Estimates are integers, so that those of all swaps fit in the lanes of one long integer.
SCALE = 256
UNIT = SCALE * SCALE
LANE_BITS = 32
LANE_ZERO = 1 << (LANE_BITS - 1)


@dataclass(frozen=True)
class Profile:
    """The size of a search, and its estimate of the work left, fitted to one kind of circuit."""

    width: int  # States kept for each total cost.
    window: int  # Gates weighed ahead.
    fast_share: float  # A gate's weight falls with its depth, as a sum of two exponentials.
    fast: float
    slow: float
    shallow_side: float  # What the less delayed qubit adds to a gate's depth.
    sibling: float  # The depth that a gate adds to its block.
    repeat: float  # The factor on the weight of a repeat.
    far_step: float  # Each step beyond the remote distance.
    way: float  # The discount for each swap that would bring two sites closer.
    fringe: float  # The surcharge for sites far from the middle.
    gate: float  # Each gate left.
    ready_step: float  # Each step of a ready gate beyond the remote distance.
    ready: float  # The discount for a ready gate.
    finish: float  # The discount for a swap that lets a gate run.
    offer: float  # The discount for each cheap swap on offer.
    cheap: float  # The surcharge for taking one.
    remote: float  # The discount for a remote gate.
    rate: float  # How much the estimate falls for each unit of cost.


LAYERED = Profile(
    width=4,
    window=44,
    fast_share=1.01,
    fast=0.48,
    slow=0.80,
    shallow_side=0.31,
    sibling=0.62,
    repeat=1.18,
    far_step=1.13,
    way=0.31,
    fringe=0.28,
    gate=0.35,
    ready_step=0.06,
    ready=0.12,
    finish=0.17,
    offer=0.09,
    cheap=0.40,
    remote=0.21,
    rate=0.07,
)
SCATTERED = Profile(
    width=2,
    window=56,
    fast_share=0.77,
    fast=0.71,
    slow=0.90,
    shallow_side=0.39,
    sibling=0.24,
    repeat=0.69,
    far_step=1.23,
    way=0.27,
    fringe=0.42,
    gate=0.53,
    ready_step=0.11,
    ready=0.11,
    finish=0.39,
    offer=0.14,
    cheap=0.38,
    remote=0.16,
    rate=0.18,
)
LOCAL = Profile(
    width=1,
    window=40,
    fast_share=0.71,
    fast=0.65,
    slow=0.95,
    shallow_side=0.03,
    sibling=0.69,
    repeat=0.76,
    far_step=1.29,
    way=0.19,
    fringe=0.26,
    gate=0.43,
    ready_step=0.05,
    ready=0.03,
    finish=0.16,
    offer=0.11,
    cheap=0.09,
    remote=0.18,
    rate=0.26,
)


class State(NamedTuple):
    """A partial routing. Lists are never changed once they are in a state."""

    sites: list[int]  # By qubit.
    qubits: list[int]  # By site.
    undone: int  # A bit for each two-qubit gate.
    ready: list[int]  # Gates that only wait for their qubits to meet.
    recent: list[int]  # Gates run, which may still be put off to make a swap cheap.
    history: History


class Chip:
    """The links of a chip, and the distances between its sites."""

    def __init__(self, links: Iterable[Link]) -> None:
        self.links = sorted({(min(link), max(link)) for link in links})
        self.size = max(b for _, b in self.links) + 1
        self.neighbours: list[dict[int, int]] = [{} for _ in range(self.size)]
        for number, (a, b) in enumerate(self.links):
            self.neighbours[a][b] = self.neighbours[b][a] = number
        self.distance = [self._distances_from(site) for site in range(self.size)]

    def _distances_from(self, start: int) -> list[int]:
        found = {start: 0}
        queue = [start]
        for site in queue:
            for other in self.neighbours[site]:
                if other not in found:
                    found[other] = found[site] + 1
                    queue.append(other)
        return [found[site] for site in range(self.size)]

    def approaches(self, a: int, b: int) -> list[int]:
        """Return the numbers of the links whose swap brings the two sites' qubits closer."""
        return [
            link
            for here, there in ((a, b), (b, a))
            for site, link in self.neighbours[here].items()
            if self.distance[site][there] < self.distance[here][there]
        ]

    def pack(self, value: list[list[float]]) -> list[list[int]]:
        """For each pair of sites, pack how each swap changes its value, then the value itself."""
        whole = [[round(entry) for entry in row] for row in value]
        return [
            [
                (whole[a][b] << LANE_BITS * len(self.links))
                + sum(
                    whole[site][there] - whole[a][b] << LANE_BITS * link
                    for here, there in ((a, b), (b, a))
                    for site, link in self.neighbours[here].items()
                    if site != there
                )
                for b in range(self.size)
            ]
            for a in range(self.size)
        ]


class Circuit:
    """The order among the two-qubit gates, which are numbered apart, and the moves on a chip.

    A block is a run of gates on one qubit that commute there.
    """

    def __init__(self, chip: Chip, gates: Sequence[Gate]) -> None:
        self.chip = chip
        self.indices: list[int] = []
        self.pairs: list[Link] = []
        self.blocks: list[tuple[int, int]] = []
        self.before: list[int] = []
        self.after: list[int] = []
        self.successors: list[list[int]] = []
        self.singles: list[list[tuple[int, int]]] = [[] for _ in range(chip.size)]
        roles = [""] * chip.size
        block = [0] * chip.size
        current: list[list[int]] = [[] for _ in range(chip.size)]
        previous: list[list[int]] = [[] for _ in range(chip.size)]
        for index, (name, *qubits) in enumerate(gates):
            for qubit, role in zip(qubits, ROLES[name], strict=True):
                if role != roles[qubit]:
                    roles[qubit] = role
                    block[qubit] += 1
                    if current[qubit]:
                        previous[qubit], current[qubit] = current[qubit], []
            if len(qubits) == 1:
                self.singles[qubits[0]].append((block[qubits[0]], index))
                continue
            p, q = qubits
            current[p].append(len(self.pairs))
            current[q].append(len(self.pairs))
            self._append(index, (p, q), (block[p], block[q]), {*previous[p], *previous[q]})
        self.bits = [1 << gate for gate in range(len(self.pairs))]

    def _append(self, index: int, pair: Link, blocks: tuple[int, int], waits: set[int]) -> None:
        gate = len(self.pairs)
        self.indices.append(index)
        self.pairs.append(pair)
        self.blocks.append(blocks)
        self.before.append(sum(1 << other for other in waits))
        self.after.append(0)
        self.successors.append([])
        for other in waits:
            self.after[other] |= 1 << gate
            self.successors[other].append(gate)

    def repeats(self) -> list[bool]:
        """Say of each gate whether its qubits have just met."""
        partners: list[list[int]] = [[] for _ in range(self.chip.size)]
        found = []
        for p, q in self.pairs:
            found.append(q in partners[p][-RECENT:] and p in partners[q][-RECENT:])
            partners[p].append(q)
            partners[q].append(p)
        return found

    def gap(self, sites: list[int], gate: int) -> int:
        """Return the distance between a gate's qubits."""
        p, q = self.pairs[gate]
        return self.chip.distance[sites[p]][sites[q]]

    def start(self) -> State:
        """Return the state after the gates that need no move."""
        sites = list(range(self.chip.size))
        ready = [gate for gate, before in enumerate(self.before) if not before]
        ran = [gate for gate in ready if self.gap(sites, gate) == 1]
        undone = self._settle(sites, sum(self.bits), ready, ran)
        return State(sites, sites, undone, ready, ran, (None, None, None, ran))

    def _settle(self, sites: list[int], undone: int, ready: list[int], ran: list[int]) -> int:
        """Run the gates in `ran`, adding the linked ones they free. Return the gates left."""
        for gate in ran:
            ready.remove(gate)
        before = self.before
        for gate in ran:
            undone ^= self.bits[gate]
            for other in self.successors[gate]:
                if not before[other] & undone:
                    (ran if self.gap(sites, other) == 1 else ready).append(other)
        return undone

    def move(self, state: State, link: Link | None, gate: int | None, near: list[int]) -> State:
        """Swap on `link`, cheaply if `gate` is given; or without a link, run `gate` remotely.

        `near` holds the ready gates that a swap might let run.
        """
        sites, qubits, undone, ready, recent, history = state
        if link:
            a, b = link
            sites, qubits = sites[:], qubits[:]
            qubits[a], qubits[b] = qubits[b], qubits[a]
            sites[qubits[a]], sites[qubits[b]] = a, b
            distance, pairs = self.chip.distance, self.pairs
            ran = []
            for other in near:
                p, q = pairs[other]
                if distance[sites[p]][sites[q]] == 1:
                    ran.append(other)
            if gate is not None:
                recent = recent[:]
                recent.remove(gate)
        else:
            assert gate is not None
            ran, gate = [gate], None
        if ran:
            ready = ready[:]
            undone = self._settle(sites, undone, ready, ran)
            recent = recent + ran
        return State(sites, qubits, undone, ready, recent, (history, link, gate, ran))

    def offers(self, state: State) -> tuple[dict[int, int], list[int]]:
        """Return the gate that makes each cheap link cheap, and the recent gates worth keeping."""
        sites, undone = state.sites, state.undone
        pairs, after, chip = self.pairs, self.after, self.chip
        cheap: dict[int, int] = {}
        kept = []
        for gate in state.recent:
            if after[gate] & undone == after[gate]:
                p, q = pairs[gate]
                gap = chip.distance[sites[p]][sites[q]]
                if gap <= REMOTE_DISTANCE:
                    kept.append(gate)
                    if gap == 1:
                        cheap.setdefault(chip.neighbours[sites[p]][sites[q]], gate)
        return cheap, kept

    def force(self, state: State) -> State:
        """Run the nearest ready gate, by cheap swaps where there are any."""
        gate = min(state.ready, key=lambda other: self.gap(state.sites, other))
        while state.undone & self.bits[gate]:
            cheap, kept = self.offers(state)
            state = state._replace(recent=kept)
            links = self.chip.approaches(*(state.sites[qubit] for qubit in self.pairs[gate]))
            link = max(links, key=cheap.__contains__)
            if link not in cheap and self.gap(state.sites, gate) == REMOTE_DISTANCE:
                state = self.move(state, None, gate, [])
            else:
                state = self.move(state, self.chip.links[link], cheap.get(link), state.ready)
        return state

    def commands(self, history: History | None) -> list[Command]:
        """Write out a history, with each one-qubit gate as late as it can be."""
        moves = []
        while history:
            moves.append(history[1:])
            history = history[0]
        put_off = {gate for _, gate, _ in moves}
        singles = [row[::-1] for row in self.singles]
        commands: list[Command] = []

        def run(gate: int) -> None:
            for qubit, block in zip(self.pairs[gate], self.blocks[gate], strict=True):
                while singles[qubit] and singles[qubit][-1][0] < block:
                    commands.append(("gate", singles[qubit].pop()[1]))
            commands.append(("gate", self.indices[gate]))

        for link, cheapener, ran in reversed(moves):
            if cheapener is not None:
                run(cheapener)
            if link:
                commands.append(("swap", *link))
            for gate in ran:
                if gate not in put_off:
                    run(gate)
        return commands + [("gate", index) for row in singles for _, index in reversed(row)]


class Node(NamedTuple):
    """A state in the beam."""

    state: State
    cost: int
    estimate: float
    lanes: int  # The packed, weighted sum over the gates ahead.
    near: list[int]


# The estimate after a move, the node that it starts from, its link's number, and its gate.
Candidate = tuple[float, Node, int | None, int | None]


class Search:
    """A beam search. Its estimate is a weighted sum, over the gates ahead, of their distances."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        chip = circuit.chip
        self.repeats = circuit.repeats()
        self.profile = profile = self._choose_profile()
        sites = range(chip.size)
        ways = [[chip.approaches(a, b) for b in sites] for a in sites]
        self.helpful = [[sum(1 << link for link in set(links)) for links in row] for row in ways]
        fringe = [sum(row) / chip.size for row in chip.distance]
        middle = sum(fringe) / chip.size

        def ahead(a: int, b: int) -> float:
            gap = chip.distance[a][b]
            steps = 1 + profile.far_step * (gap - REMOTE_DISTANCE) if gap > 1 else 0
            outside = fringe[a] + fringe[b] - 2 * middle
            return steps - profile.way * (len(ways[a][b]) - 2) + profile.fringe * outside

        def ready(gap: int) -> float:
            if gap < REMOTE_DISTANCE:
                return -profile.gate - profile.finish
            return profile.ready_step * (gap - REMOTE_DISTANCE) - profile.ready

        self.ahead = chip.pack([[SCALE * ahead(a, b) for b in sites] for a in sites])
        self.ready = chip.pack([[UNIT * ready(gap) for gap in row] for row in chip.distance])
        self.shifts = [
            [0 if site in (a, b) else self.ahead[b][site] - self.ahead[a][site] for site in sites]
            for a, b in chip.links
        ]
        self.layout = Struct(f"<{len(chip.links) + 1}I")
        self.zero = sum(LANE_ZERO << LANE_BITS * lane for lane in range(len(chip.links) + 1))
        self.weights: dict[int, int] = {}
        self.partners: list[list[tuple[int, int, int]]] = []
        self.queues: dict[int, list[Candidate]] = {}

    def _choose_profile(self) -> Profile:
        circuit = self.circuit
        blocks = {
            entry
            for pair, numbers in zip(circuit.pairs, circuit.blocks, strict=True)
            for entry in zip(pair, numbers, strict=True)
        }
        if 2 * len(circuit.pairs) > WIDE_BLOCK * len(blocks):
            return LAYERED
        return LOCAL if sum(self.repeats) > LOCAL_SHARE * len(circuit.pairs) else SCATTERED

    def _weigh(self, undone: int, undone_anywhere: int) -> None:
        """Weigh the gates ahead by their depth among the `undone` ones."""
        circuit, profile = self.circuit, self.profile
        size = circuit.chip.size
        self.weights = {}
        self.partners = [[] for _ in range(size)]
        block, begin, end = [0] * size, [0.0] * size, [0.0] * size
        for rank in range(min(profile.window, undone_anywhere.bit_count())):
            bit = undone_anywhere & -undone_anywhere
            undone_anywhere ^= bit
            gate = bit.bit_length() - 1
            p, q = circuit.pairs[gate]
            depth = 0.0
            if undone & bit:
                of_p, of_q = circuit.blocks[gate]
                if block[p] != of_p:
                    block[p], begin[p] = of_p, end[p]
                if block[q] != of_q:
                    block[q], begin[q] = of_q, end[q]
                low, high = (begin[p], begin[q]) if begin[p] < begin[q] else (begin[q], begin[p])
                depth = high + profile.shallow_side * low
                end[p] = max(end[p] + profile.sibling, high + 1)
                end[q] = max(end[q] + profile.sibling, high + 1)
            share = profile.fast_share
            value = share * profile.fast**depth + (1 - share) * profile.slow**depth
            if self.repeats[gate]:
                value *= profile.repeat
            weight = self.weights[gate] = round(SCALE * value * (1 - rank / profile.window))
            self.partners[p].append((bit, q, weight))
            self.partners[q].append((bit, p, weight))

    def _restart(self, starts: list[tuple[State, int]]) -> None:
        """Weigh the gates as the first state sees them, and queue the moves of all afresh."""
        anywhere = 0
        for state, _ in starts:
            anywhere |= state.undone
        self._weigh(starts[0][0].undone, anywhere)
        circuit, ahead = self.circuit, self.ahead
        terms = [(circuit.bits[g], *circuit.pairs[g], weight) for g, weight in self.weights.items()]
        self.queues = {}
        for state, cost in starts:
            sites, undone = state.sites, state.undone
            lanes = sum([w * ahead[sites[p]][sites[q]] for bit, p, q, w in terms if undone & bit])
            self._expand(state, cost, self.zero + lanes)

    def _expand(self, state: State, cost: int, lanes: int) -> None:
        """Queue a state's cheap swaps, its remote gates, and the swaps that help a ready gate."""
        circuit, profile = self.circuit, self.profile
        pairs, distance = circuit.pairs, circuit.chip.distance
        ready, helps, sites = self.ready, self.helpful, state.sites
        total, helpful, near = lanes, 0, []
        for gate in state.ready:
            p, q = pairs[gate]
            a, b = sites[p], sites[q]
            total += ready[a][b]
            helpful |= helps[a][b]
            if distance[a][b] == REMOTE_DISTANCE:
                near.append(gate)
        *changes, value = self.layout.unpack(total.to_bytes(self.layout.size, "little"))
        cheap, kept = circuit.offers(state)
        state = State(sites, state.qubits, state.undone, state.ready, kept, state.history)
        value += UNIT * (profile.gate * state.undone.bit_count() - profile.offer * len(cheap))
        node = Node(state, cost, value, lanes, near)
        base = value - LANE_ZERO
        queue = self.queues.setdefault(cost + CHEAP_COST, [])
        for link, gate in cheap.items():
            queue.append((base + UNIT * profile.cheap + changes[link], node, link, gate))
            helpful &= ~(1 << link)
        queue = self.queues.setdefault(cost + FULL_COST, [])
        # Only a state's best few swaps can be among the best of the whole queue.
        for link in sorted(range(len(changes)), key=changes.__getitem__)[:BRANCHES]:
            if helpful >> link & 1:
                queue.append((base + changes[link], node, link, None))
        value -= UNIT * (profile.gate - profile.ready + profile.remote)
        for gate in near:
            queue.append((value - SCALE * self.weights.get(gate, 0), node, None, gate))

    def _lanes_after(self, node: Node, link: int | None, child: State) -> int:
        """Update a node's weighted sum for the move that led to `child`."""
        circuit, lanes, sites = self.circuit, node.lanes, child.sites
        if link is not None:
            a, b = circuit.chip.links[link]
            shift, undone = self.shifts[link], node.state.undone
            for bit, other, weight in self.partners[child.qubits[b]]:
                if undone & bit:
                    lanes += weight * shift[sites[other]]
            for bit, other, weight in self.partners[child.qubits[a]]:
                if undone & bit:
                    lanes -= weight * shift[sites[other]]
        for gate in child.history[-1]:
            p, q = circuit.pairs[gate]
            lanes -= self.weights.get(gate, 0) * self.ahead[sites[p]][sites[q]]
        return lanes

    def _advance(self, cost: int, seen: set[tuple[int, bytes]]) -> State | None:
        """Make the best moves that reach `cost`. Return a finished state, if one is met."""
        circuit, room = self.circuit, self.profile.width
        for _, node, link, gate in sorted(self.queues.pop(cost, ()), key=itemgetter(0)):
            swap = None if link is None else circuit.chip.links[link]
            child = circuit.move(node.state, swap, gate, node.near)
            if not child.undone:
                return child
            key = child.undone, bytes(child.sites)
            if key not in seen:
                seen.add(key)
                self._expand(child, cost, self._lanes_after(node, link, child))
                room -= 1
                if not room:
                    break
        return None

    def run(self, state: State) -> State:
        """Search until every gate has run or the beam stalls, and return the best state."""
        profile = self.profile
        starts = [(state, 0)]
        seen: set[tuple[int, bytes]] = set()
        cost, fewest, stalls = 0, state.undone.bit_count(), 0
        while stalls < PATIENCE:
            self._restart(starts)
            for _ in range(EPOCH):
                cost += 1
                if finished := self._advance(cost, seen):
                    return finished
            parents = {
                id(node): node
                for level in range(cost + 1, cost + FULL_COST + 1)
                for _, node, _, _ in sorted(self.queues.get(level, ()), key=itemgetter(0))[
                    : profile.width + 1
                ]
            }
            nodes = sorted(
                parents.values(), key=lambda n: n.estimate + UNIT * profile.rate * n.cost
            )
            starts = [(node.state, node.cost) for node in nodes] or starts
            left = starts[0][0].undone.bit_count()
            stalls = 0 if left < fewest else stalls + 1
            fewest = min(fewest, left)
        return starts[0][0]


def route(links: Iterable[Link], gates: Sequence[Gate]) -> list[Command]:
    """Return commands that run the gates on the chip."""
    circuit = Circuit(Chip(links), gates)
    search = Search(circuit) if len(circuit.pairs) > SMALL_CIRCUIT else None
    state = circuit.start()
    while state.undone:
        state = circuit.force(state)
        if search and state.undone:
            state = search.run(state)
    return circuit.commands(state.history)
