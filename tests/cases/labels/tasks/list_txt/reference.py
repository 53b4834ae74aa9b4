import os
def text_files(folder):
    return sorted(n for n in os.listdir(folder) if n.endswith(".txt"))
