import sys
def main():
    lines = sys.stdin.read().splitlines()
    for line in lines:
        print(sum(map(int, line.split())))
    return len(lines)
