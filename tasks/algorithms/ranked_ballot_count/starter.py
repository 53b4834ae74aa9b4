HISTORY = []


def run_election(candidates, lines):
    ballots = []
    for line in lines:
        ballot = []
        blanks = 0
        for name in line.split(">"):
            name = name.strip()
            if name == "":
                blanks += 1
                if blanks == 2:
                    break
            elif "=" in name:
                break
            elif name in candidates:
                blanks = 0
                ballot.append(name)
        ballots.append(ballot)
    while True:
        votes = {name: 0 for name in sorted(candidates)}
        lost = 0
        for ballot in ballots:
            while ballot and ballot[0] not in candidates:
                ballot.pop(0)
            if ballot:
                votes[ballot[0]] += 1
            else:
                lost += 1
        HISTORY.append(votes)
        print(votes, "exhausted:", lost)
        for name in votes:
            if votes[name] > (len(ballots) - lost) / 2 or len(votes) == 1:
                print("winner:", name)
                return
        worst = list(votes)
        for past in reversed(HISTORY):
            fewest = min(past[name] for name in worst)
            worst = [name for name in worst if past[name] == fewest]
        print("eliminated:", worst[-1])
        candidates.remove(worst[-1])
