/* Where the kernels find the elements of their operands, and how they write their results. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_OPERANDS_H
#define ITL_RUNTIME_BACKEND_CUDA_OPERANDS_H

#include "runtime/backend/cuda/device.h"

#include <math.h>
#include <type_traits>

/* Division of a number under 2^31 by a constant, as a multiplication (Granlund and Montgomery). */
struct divider {
    uint32_t divisor, multiplier, shift = 0;

    divider(uint32_t by = 1) : divisor(by)
    {
        while (1u << shift < by)
            shift++;
        multiplier = (((uint64_t)((1u << shift) - by)) << 32) / by + 1;
    }

    /* Returns the remainder, and leaves the quotient in `number`. */
    ON_DEVICE int split(int &number) const
    {
        const uint32_t whole = number;
        number = ((uint32_t)((uint64_t)whole * multiplier >> 32) + whole) >> shift;
        return whole - number * divisor;
    }
};

/* Calls action(constant), with whichever of the listed numbers equals `value`, or else the last. */
template <int First, int... Rest, typename Action> void with_constant(int value, Action action)
{
    if constexpr (sizeof...(Rest) > 0)
        if (value != First)
            return with_constant<Rest...>(value, action);
    action(std::integral_constant<int, First>());
}

/* Floats that are loaded and stored by one instruction. */
template <int Width> struct alignas(4 * Width) pack {
    float values[Width];

    ON_DEVICE float &operator[](int i)
    {
        return values[i];
    }
    static ON_DEVICE pack load(const float *source)
    {
        return *reinterpret_cast<const pack *>(source);
    }
    ON_DEVICE void store(float *target) const
    {
        *reinterpret_cast<pack *>(target) = *this;
    }
};

template <typename... Pointers> bool suit_packs(Pointers... pointers)
{
    return ((uintptr_t)pointers | ...) % sizeof(pack<4>) == 0;
}

/* What one index of a matrix adds to an element's address and, if the matrix is made of patches, to
 * the element's pixel in the image, which is y * ROW + x. */
struct place {
    static constexpr int ROW = 1 << 16, OUTSIDE = 0x3000 * ROW;
    int offset, pixel;
};

/* An index of a matrix. It is split into three digits, the fastest first, and its place is linear
 * in those. */
struct axis {
    int count;
    divider radices[2];
    place steps[3], origin;

    ON_DEVICE place at(int index) const
    {
        place sum = origin;
        if (index >= count)
            sum.pixel = place::OUTSIDE;
        UNROLLED
        for (int i = 0; i < 3; i++) {
            const int digit = i < 2 ? radices[i].split(index) : index;
            sum.offset += (unsigned)digit * steps[i].offset;
            sum.pixel += (unsigned)digit * steps[i].pixel;
        }
        return sum;
    }
};

/* The layout of a matrix: a dense one, or the patches of some images. */
struct layout {
    axis slow, fast;
    unsigned height, width;
    bool packed; /* every four elements along the fast axis are adjacent, aligned, and all in or out
                  */
    size_t size; /* floats, in all */

    /* The element's offset, or -1 where it is padding or past the matrix's edge. */
    ON_DEVICE int find(place a, place b) const
    {
        const unsigned pixel = a.pixel + b.pixel;
        return pixel < height * place::ROW && pixel % place::ROW < width ? a.offset + b.offset : -1;
    }

    static layout dense(int rows, int columns)
    {
        return {
            {rows, {}, {{}, {}, {columns}}}, {columns, {}, {{}, {}, {1}}}, 1, 1, columns % 4 == 0,
            (size_t)rows * columns};
    }

    /* A row for each position of the window. With `direction` -1 the window extends backwards. */
    static layout patches(const isitl_window &w, int direction = 1)
    {
        const auto pixels = [&](int down, int across) {
            return place{(down * w.width + across) * w.channels, down * place::ROW + across};
        };
        const int image = w.height * w.width * w.channels;
        const bool whole_rows =
            !w.padding && direction > 0 &&
            (w.kernel * w.channels | w.stride * w.channels | w.width * w.channels) % 4 == 0;
        return {{w.batch * w.rows * w.columns,
                 {w.columns, w.rows},
                 {pixels(0, w.stride), pixels(w.stride, 0), {image}},
                 pixels(-direction * w.padding, -direction * w.padding)},
                {w.kernel * w.kernel * w.channels,
                 {w.channels, w.kernel},
                 {{1}, pixels(0, direction), pixels(direction, 0)}},
                (unsigned)w.height,
                (unsigned)w.width,
                w.channels % 4 == 0 || whole_rows,
                (size_t)w.batch * image};
    }
};

/* Where sums go, through an epilogue. */
struct destination {
    float *values;
    isitl_epilogue epilogue;
    divider channels;
    float *scaled = nullptr; /* see itl_fused_product */

    bool suits_packs() const
    {
        return suit_packs(values, epilogue.addend, epilogue.slope, scaled);
    }

    /* The memory of a kernel that writes `count` values here, added to what else it uses. */
    device::accesses with(size_t count, device::accesses others) const
    {
        using namespace device;
        others.insert(others.end(),
                      {writes(values, count), writes(epilogue.slope, count), writes(scaled, count),
                       reads(epilogue.addend, count), reads(epilogue.bias, channels.divisor)});
        return others;
    }

    /* For this column and the next ones. Columns go round the channels. */
    template <int Width> ON_DEVICE pack<Width> bias(int column) const
    {
        pack<Width> found = {};
        UNROLLED
        for (int i = 0; i < Width; i++) {
            int index = column + i;
            found[i] = epilogue.bias ? epilogue.bias[channels.split(index)] : 0;
        }
        return found;
    }

    /* Replaces a value by its activation, and returns the slope. */
    ON_DEVICE float activate(float &value) const
    {
        float slope = 1;
        if (epilogue.activation == ISITL_RELU) {
            slope = value > 0;
            value = fmaxf(value, 0);
        } else if (epilogue.activation == ISITL_SWISH) {
            const float sigmoid = 1 / (1 + expf(-fmaxf(value, -80)));
            value *= sigmoid;
            slope = value + sigmoid * (1 - value);
        }
        return slope;
    }

    /* Writes packs that share a bias, leaving out those whose offset is -1. All is read before any
     * is written, so that the loads overlap. */
    template <int Count, int Width>
    ON_DEVICE void write(const int (&offsets)[Count], pack<Width> (&sums)[Count],
                         pack<Width> bias) const
    {
        pack<Width> addends[Count] = {}, factors[Count] = {};
        UNROLLED
        for (int j = 0; j < Count; j++) {
            if (offsets[j] >= 0 && epilogue.addend)
                addends[j] = pack<Width>::load(epilogue.addend + offsets[j]);
            if (offsets[j] >= 0 && scaled)
                factors[j] = pack<Width>::load(scaled + offsets[j]);
        }
        UNROLLED
        for (int j = 0; j < Count; j++) {
            if (offsets[j] < 0)
                continue;
            pack<Width> slopes;
            UNROLLED
            for (int i = 0; i < Width; i++) {
                sums[j][i] += bias[i];
                slopes[i] = activate(sums[j][i]);
                sums[j][i] += addends[j][i];
                factors[j][i] *= sums[j][i];
            }
            sums[j].store(values + offsets[j]);
            if (epilogue.slope)
                slopes.store(epilogue.slope + offsets[j]);
            if (scaled)
                factors[j].store(scaled + offsets[j]);
        }
    }

    /* One pack of an output whose fastest index is the channel. */
    template <int Width> ON_DEVICE void write(int offset, pack<Width> sum) const
    {
        pack<Width> sums[1] = {sum};
        write({offset}, sums, bias<Width>(offset));
    }
};

struct operand {
    const float *values;
    layout shape;
    bool depth_is_fast; /* whether the summed index is the fast axis */

    ANYWHERE const axis &depth() const
    {
        return depth_is_fast ? shape.fast : shape.slow;
    }
    ANYWHERE const axis &kept() const
    {
        return depth_is_fast ? shape.slow : shape.fast;
    }
};

/* output(i, j) = the sum over k of a(i, k) b(j, k). */
struct product_problem {
    operand a, b;
    layout shape;
    destination output;
    bool may_round; /* to TF32, if the product is large */

    device::accesses memory() const
    {
        return output.with(shape.size, {device::reads(a.values, a.shape.size),
                                        device::reads(b.values, b.shape.size)});
    }
};

#endif
