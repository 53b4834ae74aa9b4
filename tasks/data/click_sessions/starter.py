class Sessionizer:
    def __init__(self, gap, lateness):
        self.gap = gap
        self.lateness = lateness
        self.newest = 0
        self.dropped = 0
        self.open = {}

    def add(self, user, time):
        self.newest = max(self.newest, time)
        watermark = self.newest - self.lateness
        if time < watermark:
            self.dropped += 1
            return []
        sessions = self.open.setdefault(user, [])
        for session in sessions:
            if session[0] <= time <= session[1] + self.gap:
                session[1] = time
                session[2] += 1
                break
        else:
            sessions.append([time, time, 1])
        closed = []
        for session in sessions:
            if session[1] + self.gap <= watermark:
                sessions.remove(session)
                closed.append((user, *session))
        return sorted(closed)

    def flush(self):
        closed = [(user, *session) for user in self.open for session in self.open[user]]
        self.__init__(self.gap, self.lateness)
        return sorted(closed)
