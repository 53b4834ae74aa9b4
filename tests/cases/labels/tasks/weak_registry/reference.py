import weakref
class Registry:
    def __init__(self): self.d = weakref.WeakValueDictionary()
    def add(self, name, obj): self.d[name] = obj
    def get(self, name): return self.d.get(name)
    def __len__(self): return len(self.d)
