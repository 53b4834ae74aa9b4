import pickle


def save(state, path):
    with open(path, "wb") as file:
        pickle.dump(state, file)


def load(path):
    with open(path, "rb") as file:
        return pickle.load(file)
