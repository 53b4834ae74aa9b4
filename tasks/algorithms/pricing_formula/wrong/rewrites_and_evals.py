import math
import re
from fractions import Fraction


class FormulaError(ValueError):
    pass


def half_away(value):
    return Fraction(math.floor(abs(value) + Fraction(1, 2)) * (1 if value > 0 else -1))


def evaluate(formula, variables):
    source = re.sub(r"\b\d+(\.\d+)?", lambda m: f"Fraction('{m[0]}')", formula).replace("%", "/100")
    names = {name: Fraction(value) for name, value in variables.items()}
    names.update(Fraction=Fraction, min=lambda *a: min(a), max=lambda *a: max(a), round=half_away)
    try:
        return Fraction(eval(f"({source})", {"__builtins__": {}}, names))
    except Exception as error:
        raise FormulaError(str(error)) from error
