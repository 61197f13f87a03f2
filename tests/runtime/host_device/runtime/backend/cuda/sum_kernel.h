/* Stands in for the GPU's tree of sums. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_SUM_KERNEL_H
#define ITL_RUNTIME_BACKEND_CUDA_SUM_KERNEL_H

#include "runtime/backend/cuda/device.h"

namespace device
{

template <int Terms, typename Add>
void sum_columns(int rows, int columns, float *totals, bool replace, accesses memory, Add add)
{
    memory.push_back(writes(totals, (size_t)Terms * columns));
    each(columns, memory, [=](int column) {
        double sums[Terms] = {};
        for (int row = 0; row < rows; row++) {
            float terms[Terms] = {};
            add(row, column, terms);
            for (int term = 0; term < Terms; term++)
                sums[term] += terms[term];
        }
        for (int term = 0; term < Terms; term++)
            totals[term * columns + column] =
                sums[term] + (replace ? 0 : totals[term * columns + column]);
    });
}

} // namespace device

#endif
