/* The heat source on a GPU: the CPU's own code, with a thread for each box. */
#include "runtime/backend/cuda/module.h"
#include "runtime/source/shape_inline.h"

namespace kernels
{

template <typename Number> void integrate(const itl_heat_query &q)
{
    constexpr int64_t most = 1 << 30; /* in one launch */
    const itl_placed_heat heat = q.heat;
    for (int64_t first = 0; first < q.count; first += most) {
        const Number *boxes = static_cast<const Number *>(q.boxes) + 6 * first;
        Number *powers = static_cast<Number *>(q.powers) + first;
        const auto body = [=] ON_DEVICE(int i) {
            double box[6];
            for (int k = 0; k < 6; k++)
                box[k] = boxes[(size_t)6 * i + k];
            powers[i] = (Number)itl_power_in_box(&heat, box);
        };
        each(std::min(q.count - first, most), {}, body, q.stream);
    }
}

void heat_source(const itl_heat_query *q)
{
    (q->type == ISITL_FLOAT32 ? integrate<float> : integrate<double>)(*q);
}

} // namespace kernels
