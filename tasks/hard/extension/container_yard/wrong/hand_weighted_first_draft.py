"""A first serious draft: the lifts that a box will need, and a hand-weighted price for the room
that it spoils.
"""


class Yard:
    def __init__(self, stacks, height, lines, fee=None, plugged=0):
        self.stacks, self.height, self.order = [[] for _ in range(stacks)], height, list(range(lines))
        self.fee, self.plugged, self.total, self.heavy = fee, plugged, 0, False

    def store(self, line, heavy=False, cold=False):
        rank, lines = self.order.index(line), len(self.order)
        self.heavy |= heavy
        choices = [(self.fee - 0.5, None)] if self.fee is not None else []
        for number, stack in enumerate(self.stacks[: self.plugged] if cold else self.stacks):
            firm = not stack or stack[-1][1]
            if len(stack) < self.height and (firm or not heavy):
                ranks = {self.order.index(other) for other, _ in stack}
                least, room = min(ranks, default=lines), self.height - len(stack) - 1
                score = sum(other < rank for other in ranks) + 0.3 * (not cold and number < self.plugged)
                score += 0.12 * room * (firm and not heavy and self.heavy)
                if rank <= least:
                    score += (least - rank) / lines * (0.4 + 0.5 * room)
                else:
                    score += 0.25 * least / lines + 0.3 * (rank - least) / lines
                choices.append((score, number))
        number = min(choices, key=lambda choice: choice[0])[1]
        if number is None:
            self.total += self.fee
        else:
            self.stacks[number].append((line, heavy))
        return number

    def sail(self, line):
        self.order.remove(line)
        self.order.append(line)
        for stack in self.stacks:
            lines = [box[0] for box in stack]
            if line in lines:
                self.total += sum(other != line for other in lines[lines.index(line) :])
                stack[:] = [box for box in stack if box[0] != line]

    def cost(self):
        return self.total
