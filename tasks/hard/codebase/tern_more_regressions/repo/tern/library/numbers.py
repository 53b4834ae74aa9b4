"""Builtins on ints. Like the operators, they wrap around at 64 bits."""

import math

from ..errors import Fault
from ..natives import INT, native
from ..values import wrap

DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
# No composite number below 2 ** 64 passes the test of Miller and Rabin for all of these.
WITNESSES = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37


def require(condition: bool) -> None:
    if not condition:
        raise Fault("value error")


@native("clamp", INT, INT, INT, returns=int)
def clamp(number: int, low: int, high: int) -> int:
    require(low <= high)
    return max(low, min(number, high))


@native("sign", INT, returns=int)
def sign(number: int) -> int:
    return (number > 0) - (number < 0)


@native("pow", INT, INT, returns=int)
def power(base: int, exponent: int) -> int:
    require(exponent >= 0)
    return wrap(pow(base, exponent, 2**64))


@native("pow_mod", INT, INT, INT, returns=int)
def power_modulo(base: int, exponent: int, modulus: int) -> int:
    require(exponent >= 0 and modulus > 0)
    return pow(base, exponent, modulus)


@native("isqrt", INT, returns=int)
def square_root(number: int) -> int:
    require(number >= 0)
    return math.isqrt(number)


@native("gcd", INT, INT, returns=int)
def common_divisor(first: int, second: int) -> int:
    return wrap(math.gcd(first, second))


@native("is_prime", INT, returns=bool)
def is_prime(number: int) -> bool:
    if number <= WITNESSES[-1]:
        return number in WITNESSES
    odd, twos = number - 1, 0
    while odd % 2 == 0:
        odd, twos = odd // 2, twos + 1
    for witness in WITNESSES:
        powers = [pow(witness, odd << shift, number) for shift in range(twos)]
        if pow(witness, odd, number) != 1 and number - 1 not in powers:
            return False
    return True


@native("bit_and", INT, INT, returns=int)
def bit_and(first: int, second: int) -> int:
    return first & second


@native("bit_or", INT, INT, returns=int)
def bit_or(first: int, second: int) -> int:
    return first | second


@native("bit_xor", INT, INT, returns=int)
def bit_xor(first: int, second: int) -> int:
    return first ^ second


@native("shift", INT, INT, returns=int)
def shift(number: int, places: int) -> int:
    """To the left, or to the right if the number of places is negative."""
    require(-64 < places < 64)
    return wrap(number << places) if places >= 0 else number >> -places


@native("in_base", INT, INT, returns=str)
def in_base(number: int, base: int) -> str:
    require(2 <= base <= len(DIGITS))
    rest, digits = abs(number), ""
    while rest:
        rest, digit = divmod(rest, base)
        digits = DIGITS[digit] + digits
    return ("-" if number < 0 else "") + (digits or "0")


@native("scramble", INT, returns=int)
def scramble(seed: int) -> int:
    """A number that looks unrelated to the seed. Scripts have no other source of chance."""
    state = (seed + 0x9E3779B97F4A7C15) % 2**64
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
    return wrap(state ^ state >> 31)
