/* One table of kernel cases. The tests check each backend against `reference` with it, and the
 * benchmark times them with it. */
#ifndef TESTS_KERNEL_CASES_H
#define TESTS_KERNEL_CASES_H

#include "runtime/backend/backend.h"

enum {
    KERNEL_FLOATS = 1 << 18 /* in each buffer */
};

typedef union {
    struct {
        float *a, *b, *bias, *addend;  /* inputs */
        float *output, *slope, *extra; /* start filled, and are compared afterwards */
        float *scratch;
        int32_t *winners[2]; /* inputs, for windows of 2 and of 3 */
        int32_t *found;      /* winners that are written, and compared */
    };
    void *all[11];
} kernel_buffers;

typedef enum {
    PLAIN,
    BIAS_RELU,
    BIAS_SWISH_ADDEND,
    ACCUMULATE,
    EPILOGUE_COUNT
} epilogue_kind;

/* Operations, apart from an activation's, and floats that must be read or written. */
typedef struct {
    double operations, floats;
} kernel_work;

typedef struct kernel_case {
    const char *name;
    kernel_work (*run)(const struct kernel_case *shape, const isitl_backend *backend,
                       const kernel_buffers *buffers);
    int32_t m, n, k; /* a product's sizes; height, width and channels; or rows and channels */
    int32_t kernel, stride, padding;
    bool first_flag, second_flag; /* transposes, a flip, or a rectified loss and a knee */
    epilogue_kind epilogue;
} kernel_case;

/* Sizes as they occur in the networks. The tests also vary them around every tile's edge. */
extern const kernel_case kernel_cases[];
extern const int kernel_case_count;

/* Runs the case, and sizes around every tile's edge. Prints and counts those that disagree. */
int kernel_case_check(const kernel_case *shape, const isitl_backend *backends, int count);

bool kernel_case_suits_devices(const kernel_case *shape);

/* The same pseudo-random contents each time. */
kernel_buffers kernel_buffers_create(void);
void kernel_buffers_destroy(const kernel_buffers *buffers);

#endif
