"""The two kinds of answer: a program, and a patch against a repository.

`kinds.kind_of(task)` gives the object that knows how the task's answers are asked for, extracted,
laid down and scanned, so that code elsewhere need not ask which kind it has.
"""
