from dataclasses import dataclass
from unittest.mock import Mock

@dataclass
class User:
    name: str
    email: str
    active: bool = True

class Spy:
    def __init__(self):
        self.sent = []
    def send(self, to, text):
        self.sent.append((to, text))

def test_spy(solution):
    users, spy = [User("A", "a@x"), User("B", "b@x", False), User("C", "c@x")], Spy()
    assert solution.notify(users, spy) == 2
    assert spy.sent == [("a@x", "Hi A"), ("c@x", "Hi C")]
    assert users[1] == User("B", "b@x", False)

def test_mock(solution):
    mailer = Mock()
    solution.notify([User("A", "a@x")], mailer)
    mailer.send.assert_called_once_with("a@x", "Hi A")
