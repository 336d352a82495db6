"""Pools of operands, as bit patterns. A kernel takes each pool that it names as a parameter.

A plain pool (`f32`, `i16`, `f16x2`) starts with EDGES edge values; the rest are seeded. A float
pool may have a flavour: `tame_f32` stays near 1, `wide_f32` is any finite value, and `spiked_f32`
is tame with a few edge values.
"""

import math
import random
import struct
from dataclasses import dataclass

SIZE = 512
EDGES = 32


@dataclass(frozen=True)
class Format:
    exponent_bits: int
    fraction_bits: int

    @property
    def bits(self):
        return 1 + self.exponent_bits + self.fraction_bits

    @property
    def bias(self):
        return (1 << self.exponent_bits - 1) - 1

    @property
    def infinity(self):
        return self.pack(0, self.bias + 1, 0)

    def pack(self, sign, exponent, fraction):
        field = min(max(exponent + self.bias, 0), 2 * self.bias + 1)
        return (sign << self.exponent_bits | field) << self.fraction_bits | fraction

    def value(self, bits):
        size = bits & (1 << self.bits - 1) - 1
        field, fraction = divmod(size, 1 << self.fraction_bits)
        if size > self.infinity:
            return math.nan
        significand = fraction + (bool(field) << self.fraction_bits)
        scale = max(field, 1) - self.bias - self.fraction_bits
        value = math.inf if size == self.infinity else math.ldexp(significand, scale)
        return value if size == bits else -value


FORMATS = {
    "e4m3": Format(4, 3),
    "e5m2": Format(5, 2),
    "f16": Format(5, 10),
    "bf16": Format(8, 7),
    "f32": Format(8, 23),
    "f64": Format(11, 52),
}


def float_bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def float_edges(form):
    top, infinity = 1 << form.fraction_bits, form.infinity
    one, half = form.pack(0, 0, 0), top // 2
    sizes = [0, 1, top - 1, top, one - top, one - 1, one, one + 1, one + half]
    sizes += [one + top + half // 2, infinity - top, infinity - 1, infinity]
    sizes += [form.pack(0, min(31, form.bias - 1), 0)]
    sign = 1 << form.bits - 1
    nans = [infinity + half, infinity + 1, sign + infinity + half + 3, sign + infinity + half - 1]
    return sizes + [sign + size for size in sizes] + nans


def random_float(rng, form, flavour):
    if flavour == "spiked" and rng.random() < 0.02:
        return rng.choice(float_edges(form))
    # Ties, and values beside a tie, need a fraction that ends in a run of like bits.
    fraction = rng.getrandbits(form.fraction_bits)
    if rng.random() < 0.5:
        run = (1 << rng.randrange(form.fraction_bits + 1)) - 1
        fraction = rng.choice([fraction & ~run, fraction & ~run, fraction | run])
    near_one, anywhere = rng.randint(-4, 4), rng.randint(-form.bias, form.bias)
    limit = rng.choice([-149, -133, -126, -24, -14, -9, 7, 8, 15, 16, 23, 31, 32, 63, 64, 127])
    exponent = {
        "": rng.choice([near_one, near_one, anywhere, limit + rng.randint(-1, 0), -form.bias]),
        "wide": rng.choice([anywhere, near_one, -form.bias]),
    }.get(flavour, near_one)
    return form.pack(rng.getrandbits(1), min(exponent, form.bias), fraction)


def integer_edges(bits):
    top = 1 << bits - 1
    sizes = [1, 2, 3, 7, 127, 128, 129, 255, 256, 1 << bits // 2, top // 2, top - 1]
    sizes += [top // 256 + 1, top // 128 + 1, 2 * top // 3]
    return [0, top, *sizes, *(2 * top - size for size in sizes)]


def random_integer(rng, bits):
    size = rng.getrandbits(rng.choice([bits, rng.randint(1, bits)]))
    return rng.choice([size, -size]) % (1 << bits)


def draw(rng, name):
    flavour, _, kind = name.rpartition("_")
    if "x" in kind:
        part, count = name.split("x")
        width = part_bits(kind)
        parts = [draw(rng, part) for _ in range(int(count))]
        for other in parts[1:]:
            other[:EDGES] = rng.sample(other[:EDGES], EDGES)
        return [sum(p[i] << width * n for n, p in enumerate(parts)) for i in range(SIZE)]
    if kind in FORMATS:
        form = FORMATS[kind]
        values = [] if flavour else float_edges(form)
        return values + [random_float(rng, form, flavour) for _ in range(SIZE - len(values))]
    if kind == "count":  # shifts, bit positions and lengths
        edges = [*range(10), 15, 16, 17, 23, 24, 30, 31, 32, 33, 40, 47, 62, 63, 64, 65, 128]
        edges += [255, 256, 257, 264, 1 << 31, (1 << 32) - 1]
        return edges + [rng.randrange(70) for _ in range(SIZE - EDGES)]
    if kind == "coordinate":  # of a texture that runs from 0 to 1
        grid = [rng.randint(-96, 160) / 64 for _ in range(SIZE // 4)]
        loose = [rng.uniform(*rng.choice([(0, 1), (-1.5, 2.5)])) for _ in range(SIZE)]
        return (float_edges(FORMATS["f32"]) + [float_bits(x) for x in grid + loose])[:SIZE]
    bits = part_bits(kind)
    edges = [edge % (1 << bits) for edge in integer_edges(bits)]
    return edges + [random_integer(rng, bits) for _ in range(SIZE - EDGES)]


def part_bits(kind):
    part = kind.split("x")[0]
    return FORMATS[part].bits if part in FORMATS else int(part[1:])


def pool(name, seed):
    return draw(random.Random(f"{name} {seed}"), name)
