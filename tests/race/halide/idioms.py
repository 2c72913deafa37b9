"""What the pipelines share, mostly ways around slow spots in Halide's wasm back end."""
import halide as hl
from halide import f32, i32, u32

LANES = 4  # f32 lanes in a vector
x, y, c, k, v, xo, yo, xi, yi = (hl.Var(name) for name in 'x y c k v xo yo xi yi'.split())


def func(variables, value):
    f = hl.Func()
    f[variables] = value
    return f


def from_zero(buffer):
    buffer.dim(0).set_min(0)
    buffer.dim(1).set_min(0)
    return buffer


def interleaved(buffer, channels):
    from_zero(buffer).dim(0).set_stride(channels)
    buffer.dim(2).set_stride(1).set_bounds(0, channels)
    return buffer


def image_in(channels=4):
    return interleaved(hl.ImageParam(hl.UInt(8), 3, 'src'), channels)


def image_out(value, channels=4):
    out = func((x, y, c), value).bound(c, 0, channels)
    interleaved(out.output_buffer(), channels)
    return out


def packed_in():
    """RGBA as one i32 per pixel: shifts and masks beat Halide's deinterleaving shuffles."""
    return from_zero(hl.ImageParam(hl.Int(32), 2, 'src'))


def plane_out(value):
    out = func((x, y), value)
    from_zero(out.output_buffer())
    return out


def channel(pixel, n):
    return hl.clamp((pixel >> (8 * n)) & 255, 0, 255)  # the clamp only informs bounds inference


def pack(r, g, b, a):
    return i32(u32(r) | (u32(g) << 8) | (u32(b) << 16) | (u32(a) << 24))


def repeat_edge(src):
    return hl.BoundaryConditions.repeat_edge(src, [(0, src.width()), (0, src.height())])


def by_pixels(f, pixels):
    """Keeps `f` interleaved, and computes all channels of some pixels as one vector."""
    return f.reorder_storage(c, x, y).reorder(c, x, y).vectorize(c).vectorize(x, pixels)


def bits(value):
    return hl.reinterpret(hl.Int(32), value)


def to_float(byte):
    """A plain cast from u8 is done one lane at a time."""
    return hl.strict_float(hl.reinterpret(hl.Float(32), i32(byte) | 0x4B000000) - 2.0 ** 23)


def to_int(value):
    """Rounds to even, faster than a cast truncates."""
    return bits(hl.strict_float(value + 1.5 * 2 ** 23)) - 0x4B400000


def saturate(value):
    return hl.u8_sat(hl.i16_sat(value))


def lerp(a, b, t):
    return a + (b - a) * t


def luma(pixel):
    return 0.299 * f32(channel(pixel, 0)) + 0.587 * f32(channel(pixel, 1)) + 0.114 * f32(channel(pixel, 2))


def exp_of_negative(t):
    """Within 1e-5, and much faster here than Halide's fast_exp."""
    floor = u32(0x42FC0000) | (u32(1) << 31)  # -126: an unsigned min clamps a negative float
    power = hl.reinterpret(hl.Float(32), hl.min(hl.reinterpret(hl.UInt(32), t * 1.44269504), floor))
    shifted = hl.strict_float(power + 1.5 * 2 ** 23)
    f = hl.strict_float(power - (shifted - 1.5 * 2 ** 23))
    fraction = (((f * 0.009570102 + 0.05591786) * f + 0.24024744) * f + 0.69312181) * f + 0.99999926
    return hl.reinterpret(hl.Float(32), bits(fraction) + (bits(shifted) << 23))


def sinc(t):
    """A polynomial, because Halide's sin is a scalar library call."""
    f = t - 2 * hl.round(t * 0.5)
    f = hl.select(f > 0.5, 1 - f, f < -0.5, -1 - f, f)
    q = f * f
    series = 1 + q * (-1.6449341 + q * (0.8117424 + q * (-0.1907518 + q * (0.0261478 - q * 0.0022))))
    return hl.select(t == 0, 1.0, f * series / t)


def stencil3(src, across, down):
    """A 3 x 3 filter whose interior and side columns are separate updates.

    With repeat_edge, nested vectors often keep their clamps in the interior and load byte by byte.
    Gives the output, the interior's row stage, and the loop over blocks of four rows by one vector.
    """
    w, h = src.width(), src.height()

    def stages(column):
        rows = func((x, y, c), across(*(src[column(x + i), hl.clamp(y, 0, h - 1), c] for i in (-1, 0, 1))))
        return rows, func((x, y, c), down(*(rows[x, y + j, c] for j in (-1, 0, 1))))

    rows, interior = stages(lambda i: i)
    _, sides = stages(lambda i: hl.clamp(i, 0, w - 1))
    out = image_out(hl.undef(hl.UInt(8)))
    out.output_buffer().dim(0).set_extent(w).dim(1).set_extent(h)

    r = hl.RDom([(0, LANES), (0, 4), (0, (w + LANES - 3) / LANES), (0, (h + 3) / 4)])
    at = (hl.min(1 + LANES * r.z, w - 1 - LANES) + r.x, hl.min(4 * r.w, h - 4) + r.y, c)
    out[at] = interior[at]
    out.update(0).allow_race_conditions().reorder(c, r.x, r.y, r.z, r.w).vectorize(c).vectorize(r.x).unroll(r.y)

    side = hl.RDom([(0, 2)])
    out[side.x * (w - 1), y, c] = sides[side.x * (w - 1), y, c]
    out.update(1).reorder(c, side.x, y).vectorize(c)
    return out, rows, r.z
