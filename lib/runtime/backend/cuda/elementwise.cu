/* Kernels that take each element alone: arithmetic, random numbers, the loss and the optimiser. */
#include "runtime/backend/cuda/module.h"
#include "runtime/backend/cuda/sum_kernel.h"

namespace kernels
{

template <int Width, bool Product>
void combine(size_t count, const float *a, const float *b, float *output)
{
    each(count / Width, {reads(a, count), reads(b, count), writes(output, count)},
         [=] ON_DEVICE(int i) {
             pack<Width> x = pack<Width>::load(a + i * Width), y = pack<Width>::load(b + i * Width);
             UNROLLED
             for (int lane = 0; lane < Width; lane++)
                 x[lane] = Product ? x[lane] * y[lane] : x[lane] + y[lane];
             x.store(output + i * Width);
         });
}

void add(size_t count, const float *a, const float *b, float *output)
{
    const bool packed = count % 4 == 0 && suit_packs(a, b, output);
    (packed ? combine<4, false> : combine<1, false>)(count, a, b, output);
}

void multiply(size_t count, const float *a, const float *b, float *output)
{
    const bool packed = count % 4 == 0 && suit_packs(a, b, output);
    (packed ? combine<4, true> : combine<1, true>)(count, a, b, output);
}

void finish(size_t rows, int32_t channels, const isitl_epilogue *epilogue, float *values)
{
    const destination output = {values, *epilogue, channels};
    if (epilogue->bias || epilogue->addend || epilogue->activation != ISITL_IDENTITY)
        each(rows * channels, output.with(rows * channels, {}),
             [=] ON_DEVICE(int i) { output.write(i, pack<1>{values[i]}); });
}

void sum_rows(size_t rows, int32_t channels, const float *values, float *sums)
{
    device::sum_columns<1>(rows, channels, sums, false, {reads(values, rows * channels)},
                           [=] ON_DEVICE(int row, int column, float *sum) {
                               *sum += values[row * channels + column];
                           });
}

void draw(const itl_draw *request)
{
    const itl_draw d = *request;
    const size_t count = (size_t)d.batch * d.size;
    const divider size(d.size);
    each(count, {reads(d.streams, d.batch), writes(d.values, count)}, [=] ON_DEVICE(int i) {
        int sample = i;
        const int element = size.split(sample);
        itl_random random = d.streams[sample];
        itl_random_skip(&random, d.skipped + (d.noise ? 2 * element : element));
        d.values[i] = itl_draw_value(d.noise, d.amount, &random);
    });
}

struct residual {
    float whole, held; /* the second within the knee */

    ON_DEVICE residual(const isitl_loss &l, int i)
    {
        const float output = l.output[i], target = l.target[i];
        whole = l.rectified && target == 0 && output < 0 ? 0 : output - target;
        held = l.knee ? fminf(fmaxf(whole, -l.knee), l.knee) : whole;
    }
};

/* Two kernels, so that backpropagation need not wait for the sum. */
void loss(size_t count, const isitl_loss *request, float *sum)
{
    const isitl_loss l = *request;
    device::accesses memory = {reads(l.output, count), reads(l.target, count),
                               reads(l.weight, count)};
    device::sum_columns<1>(count, 1, sum, true, memory, [=] ON_DEVICE(int i, int, float *total) {
        const residual r(l, i);
        *total += l.weight[i] * r.held * (2 * r.whole - r.held);
    });
    memory.push_back(writes(l.gradient, count));
    each(count, memory,
         [=] ON_DEVICE(int i) { l.gradient[i] = l.scale * l.weight[i] * residual(l, i).held; });
}

template <int Width>
void step_weights(size_t count, const isitl_adamw s, const itl_step_factors *factors,
                  float *gradient, bool clear)
{
    each(count / Width,
         {writes(s.weights, count), writes(s.mean, count), writes(s.square, count),
          writes(gradient, count), reads(factors, 1)},
         [=] ON_DEVICE(int i) {
             const int first = i * Width;
             const itl_step_factors now =
                 factors ? *factors : itl_step_factors{s.rate, s.correction1, s.correction2};
             pack<Width> g = pack<Width>::load(gradient + first),
                         weight = pack<Width>::load(s.weights + first),
                         mean = pack<Width>::load(s.mean + first),
                         square = pack<Width>::load(s.square + first);
             UNROLLED
             for (int j = 0; j < Width; j++) {
                 mean[j] = s.beta1 * mean[j] + (1 - s.beta1) * g[j];
                 square[j] = s.beta2 * square[j] + (1 - s.beta2) * g[j] * g[j];
                 weight[j] -= now.rate * (s.decay * weight[j] +
                                          mean[j] * now.correction1 /
                                              (sqrtf(square[j] * now.correction2) + s.epsilon));
             }
             weight.store(s.weights + first);
             mean.store(s.mean + first);
             square.store(s.square + first);
             if (clear)
                 pack<Width>{}.store(gradient + first);
         });
}

/* Null factors are those of the step itself. */
void adamw(size_t count, const isitl_adamw *step, const itl_step_factors *factors, float *gradient,
           bool clear)
{
    const bool packed =
        count % 4 == 0 && suit_packs(step->weights, step->mean, step->square, gradient);
    (packed ? step_weights<4> : step_weights<1>)(count, *step, factors, gradient, clear);
}

} // namespace kernels
