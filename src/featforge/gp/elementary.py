"""The transcendental functions of Table 1, on vectors.

Numba calls the C library once per number, which costs more than all the rest of a search. Each
function here reduces its argument to a small range and sums a Taylor series. Results are within
a few units in the last place of the C library's, and agree with it on zeros, infinities and NaN.
"""

import math

from featforge._jit import inline
from featforge._simd import Lanes, bits, floor, fma, from_bits, larger, smaller, where

# Adding this rounds a number to an integer, and leaves that integer in the low bits.
_ROUND = 1.5 * 2.0**52
# Constants as sums of doubles. The first part of ln 2 is short, so its multiples are exact.
_LN2 = (0.6931471803691238, 1.9082149292705877e-10)
_PI = (math.pi, 1.2246467991473532e-16, -2.9947698097183397e-33)
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_SIGN_BIT = -(2**63)
# Past this, three doubles hold too few digits of pi: `sin` and `tan` don't apply.
LARGEST_ANGLE = 2.0**36

# Highest power first, without the leading terms, which are added last for accuracy.
_EXP = tuple(1 / math.factorial(n) for n in range(13, 1, -1))
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, 0, -1))
_SIN_NEAR_ZERO = _SIN[2:]
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, 0, -1))
_ATANH = tuple(2 / (2 * n + 1) for n in range(10, 0, -1))


@inline
def _polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    # Odd and even powers apart: two short chains run side by side.
    square = x * x
    odd = fma(square, coefficients[0], coefficients[2])
    even = fma(square, coefficients[1], coefficients[3])
    for n in range(4, len(coefficients), 2):
        odd = fma(odd, square, coefficients[n])
        even = fma(even, square, coefficients[n + 1])
    return fma(odd, x, even)


@inline
def _power_of_two(k: Lanes) -> Lanes:
    return from_bits(bits(k + (_ROUND + 1023.0)) << 52)


@inline
def _split_exp(x: Lanes, tail: Lanes) -> tuple[Lanes, Lanes]:
    """Return k and p with exp(x + tail) = 2^k (1 + p)."""
    k = fma(x, 1 / math.log(2), _ROUND) - _ROUND
    r = fma(k, -_LN2[0], x) + fma(k, -_LN2[1], tail)
    return k, fma(r * r, _polynomial(r, _EXP), r)


@inline
def _exp(x: Lanes, tail: Lanes) -> Lanes:
    k, p = _split_exp(smaller(800.0, larger(-800.0, x)), tail)
    # Scaling in two steps overflows and underflows as it should.
    half = floor(k * 0.5)
    return (p + 1.0) * _power_of_two(half) * _power_of_two(k - half)


@inline
def exp(x: Lanes) -> Lanes:
    return _exp(x, 0.0)


@inline
def tanh(x: Lanes) -> Lanes:
    k, p = _split_exp(smaller(40.0, 2.0 * abs(x)), 0.0)
    scale = _power_of_two(k)
    grown = fma(scale, p, scale - 1.0)
    return from_bits(bits(grown / (grown + 2.0)) | (bits(x) & _SIGN_BIT))


@inline
def _split_log(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return log(x) as a sum of two doubles, for x of 0 or more."""
    tiny = x < 2.0**-1022
    word = bits(where(tiny, x * 2.0**54, x)) + (0x3FF0000000000000 - _SQRT_HALF_BITS)
    k = from_bits((word >> 52) | 0x4330000000000000) - (2.0**52 + 1023.0)
    k = where(tiny, k - 54.0, k)
    # With x = 2^k (1 + f), log(1 + f) = 2 atanh(s).
    f = from_bits((word & (2**52 - 1)) + _SQRT_HALF_BITS) - 1.0
    inverse = 1.0 / (f + 2.0)
    s = f * inverse
    s_error = fma(-s, f, fma(s, -2.0, f)) * inverse
    square = s * s
    rest = fma(s * square, _polynomial(square, _ATANH), fma(k, _LN2[1], 2.0 * s_error))
    head = fma(k, _LN2[0], 2.0 * s)
    rest += fma(k, _LN2[0], -head) + 2.0 * s
    total = head + rest
    special = where(x == 0.0, -math.inf, x)
    return where((x > 0.0) & (x < math.inf), total, special), (head - total) + rest


@inline
def log(x: Lanes) -> Lanes:
    return where(x < 0.0, math.nan, _split_log(x)[0])


@inline
def power(a: Lanes, b: Lanes) -> Lanes:
    head, rest = _split_log(abs(a))
    exponent = b * head
    tail = fma(b, rest, fma(b, head, -exponent))
    result = _exp(exponent, from_bits(where(abs(exponent) >= 800.0, 0, bits(tail))))
    result = where((b == 0.0) | (a == 1.0) | ((a == -1.0) & (b == b)), 1.0, result)
    odd = b - 2.0 * floor(b * 0.5) == 1.0
    result = where(odd & (bits(a) < 0), -result, result)
    return where((a < 0.0) & (a > -math.inf) & (floor(b) != b), math.nan, result)


@inline
def _reduce(x: Lanes, unit: float) -> tuple[Lanes, Lanes]:
    """Return r = x - q * unit * pi, nearest to 0, and a sign bit where q is odd."""
    rounded = fma(x, 1 / (unit * math.pi), _ROUND)
    q = rounded - _ROUND
    r = fma(q, -unit * _PI[2], fma(q, -unit * _PI[1], fma(q, -unit * _PI[0], x)))
    return r, bits(rounded) << 63


@inline
def sin(x: Lanes) -> Lanes:
    r, odd = _reduce(x, 1.0)
    square = r * r
    result = from_bits(bits(fma(r * square, _polynomial(square, _SIN), r)) ^ odd)
    return where(x == 0.0, x, result)


@inline
def tan(x: Lanes) -> Lanes:
    r, odd = _reduce(x, 0.5)
    square = r * r
    sine = fma(r * square, _polynomial(square, _SIN_NEAR_ZERO), r)
    cosine = fma(square, _polynomial(square, _COS), 1.0)
    return where(x == 0.0, x, where(odd < 0, -cosine, sine) / where(odd < 0, sine, cosine))
