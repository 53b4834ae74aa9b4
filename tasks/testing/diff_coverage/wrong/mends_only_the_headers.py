import re


def uncovered_changes(diff, coverage):
    result = {}
    path = None
    number = 0
    for line in diff.splitlines():
        if line.startswith("+++"):
            path = line[4:].rstrip("\t").removeprefix("b/")
        elif line.startswith("@@"):
            number = int(re.search(r"\+(\d+)", line).group(1))
        elif line.startswith("+"):
            if coverage.get(path, {}).get(number) == 0:
                ranges = result.setdefault(path, [])
                if ranges and ranges[-1][1] == number - 1:
                    ranges[-1] = (ranges[-1][0], number)
                else:
                    ranges.append((number, number))
            number += 1
        elif not line.startswith(("-", "\\")):
            number += 1
    return result
