import re
from fractions import Fraction

NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
TOKEN = re.compile(rf"{NUMBER.pattern}|{NAME.pattern}|\S")


class FormulaError(ValueError):
    pass


def evaluate(formula: str, variables: dict) -> Fraction:
    tokens = TOKEN.findall(formula)[::-1]

    def accept(symbol):
        return tokens and tokens[-1] == symbol and tokens.pop()

    def total():
        value = product()
        while sign := accept("+") or accept("-"):
            value += product() if sign == "+" else -product()
        return value

    def product():
        value = factor()
        while sign := accept("*") or accept("/"):
            value *= factor() if sign == "*" else 1 / factor()
        return value

    def factor():
        if accept("-"):
            return -factor()
        value = atom()
        while accept("%"):
            value /= 100
        return value

    def closed(value):
        if not accept(")"):
            raise FormulaError
        return value

    def atom():
        token = tokens.pop()
        if token == "(":
            return closed(total())
        if NUMBER.fullmatch(token):
            return Fraction(token)
        if not NAME.fullmatch(token):
            raise FormulaError
        if not accept("("):
            return Fraction(variables[token])
        arguments = [total()]
        while accept(","):
            arguments.append(total())
        return closed(FUNCTIONS[token](arguments))

    try:
        result = total()
    except (LookupError, ZeroDivisionError) as error:
        raise FormulaError from error
    if tokens:
        raise FormulaError
    return result


def _round(arguments):
    if len(arguments) != 1:
        raise FormulaError
    value = arguments[0]
    return Fraction(int(value + Fraction(1 if value > 0 else -1, 2)))


FUNCTIONS = {"min": min, "max": max, "round": _round}
