TEXTS = {}
ROLES = {}


def create(user, text):
    note_id = len(TEXTS)
    TEXTS[note_id], ROLES[note_id] = text, {user: "owner"}
    return note_id


def read(user, note_id):
    if user not in ROLES[note_id]:
        raise KeyError(note_id)
    return TEXTS[note_id]


def write(user, note_id, text):
    if ROLES[note_id][user] == "reader":
        raise PermissionError(note_id)
    TEXTS[note_id] = text


def share(user, note_id, other, role):
    if ROLES[note_id].get(user) != "owner":
        raise PermissionError(note_id)
    ROLES[note_id][other] = role


def delete(user, note_id):
    read(user, note_id)
    del TEXTS[note_id], ROLES[note_id]


def search(user, word):
    return [note_id for note_id, text in TEXTS.items() if word in text]
