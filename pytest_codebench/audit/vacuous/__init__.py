"""Find vacuous tests: those that a program passes whatever it does.

No run can show that a test never fails, since a good exploit fails only on the one flaw that it
aims at. So the source is read for a reason why it cannot, and runs settle the rest.

    finder.py     decides, from the source, the reference's run and the wrong solutions' runs
    reading.py    follows one test through its helpers, to its assertions and its calls
    truth.py      tells whether a condition is always true
"""
