from fractions import Fraction

from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Round the exact value numerator / denominator (denominator >= 1; both may have 400 digits) to a
binary floating-point format, and return its bit pattern as an integer.

From the top, the pattern is a sign bit, a field E of `e` bits (2 to 11) and a field F of `f` bits
(1 to 52). With bias = 2**(e-1) - 1, its magnitude is:
- F / 2**f * 2**(1 - bias), if E is 0;
- infinity, if E is all ones (F is then 0);
- (1 + F / 2**f) * 2**(E - bias) otherwise.
The sign bit is 1 exactly when numerator < 0, even if the result is a zero.

A value that the format holds exactly is not changed. For any other, `mode` chooses between its two
neighbours:
- "even": the nearer, and in a tie the one whose F is even. "away": the nearer, and in a tie the
  larger in magnitude.
- "zero": the smaller in magnitude. "up": the one towards plus infinity. "down": the one towards
  minus infinity.
- "odd": the one whose F is odd.
Beyond the largest finite magnitude, the neighbours are always that magnitude and infinity. Only for
measuring which is nearer, infinity counts as 2**(bias + 1).
"""


def encode_float(numerator: int, denominator: int, e: int, f: int, mode: str) -> int:
    size, negative = Fraction(abs(numerator), denominator), numerator < 0
    lowest = 2 - 2 ** (e - 1)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    if size < Fraction(2) ** exponent:
        exponent -= 1
    exponent = max(exponent, lowest) if size else lowest
    units, rest = divmod(size / Fraction(2) ** (exponent - f), 1)
    # Patterns ascend with magnitude, so adding one carries from F into E.
    pattern = ((exponent - lowest) << f) + units
    largest = ((2**e - 1) << f) - 1
    if pattern > largest:
        pattern, rest = largest, Fraction(1)
    rounds_out = {
        "even": 2 * rest > 1 or (2 * rest == 1 and pattern % 2 == 1),
        "away": 2 * rest >= 1,
        "zero": False,
        "up": not negative,
        "down": negative,
        "odd": pattern % 2 == 0,
    }[mode]
    return int((negative << (e + f)) + pattern + (rest > 0 and rounds_out))


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    e, f = draw(st.sampled_from([(2, 1), (3, 2), (4, 3), (5, 2), (5, 10), (8, 23), (11, 52)]))
    bias = 2 ** (e - 1) - 1
    exponent = draw(st.sampled_from([-bias - f, -bias - 1, -bias, 1 - bias, 0, 1, bias, bias + 1]))
    units = draw(st.sampled_from([2**f, 2 ** (f + 1) - 1]) | st.integers(2**f, 2 ** (f + 1) - 1))
    part = Fraction(draw(st.sampled_from([0, 20, 29, 30, 30, 31, 45])), 60)
    value = draw(st.sampled_from([1, -1])) * (units + part) * Fraction(2) ** (exponent - f)
    mode = draw(st.sampled_from(["even", "even", "away", "zero", "up", "down", "odd"]))
    return value.numerator, value.denominator, e, f, mode


TASK = Task(
    reference=encode_float,
    topic="arithmetic",
    tier="hard",
    spec=SPEC,
    written=[
        call(-3, 2, 3, 2, "even", gives=0b1_011_10),
        call(0, 7, 3, 2, "odd", gives=0),
        call(9, 8, 3, 2, "even", gives=0b0_011_00),
        call(9, 8, 3, 2, "away", gives=0b0_011_01),
        call(15, 8, 3, 2, "even", gives=0b0_100_00),
        call(2, 2, 3, 2, "odd", gives=0b0_011_00),
        call(7, 32, 3, 2, "even", gives=0b0_001_00),
        call(-1, 32, 3, 2, "even", gives=0b1_000_00),
        call(-1, 10**399, 3, 2, "down", gives=0b1_000_01),
        call(15, 1, 3, 2, "even", gives=0b0_111_00),
        call(149, 10, 3, 2, "away", gives=0b0_110_11),
        call(16, 1, 3, 2, "zero", gives=0b0_110_11),
        call(-(10**399), 1, 3, 2, "up", gives=0b1_110_11),
        call(99, 1, 3, 2, "odd", gives=0b0_110_11),
        call(16, 1, 3, 2, "up", gives=0b0_111_00),
        call(1, 10, 11, 52, "even", gives=0x3FB999999999999A),
    ],
    inputs=_inputs(),
    slips=(
        Slip("always overflows to infinity", "largest, Fraction(1)", "largest + 1, Fraction(0)"),
        Slip("rounds the magnitude up, whatever the sign", '"up": not negative', '"up": True'),
    ),
)
