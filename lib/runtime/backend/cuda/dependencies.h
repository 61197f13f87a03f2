/* The order that recorded kernels must keep, from the memory that each reads and writes. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_DEPENDENCIES_H
#define ITL_RUNTIME_BACKEND_CUDA_DEPENDENCIES_H

#include <cstdint>
#include <vector>

namespace device
{

struct access {
    uintptr_t first, end;
    bool written;
};

using accesses = std::vector<access>;

/* A null pointer is no memory. */
template <typename Item> access reads(const Item *items, size_t count)
{
    return {(uintptr_t)items, items ? (uintptr_t)(items + count) : 0, false};
}

template <typename Item> access writes(Item *items, size_t count)
{
    return {(uintptr_t)items, items ? (uintptr_t)(items + count) : 0, true};
}

class dependencies
{
  public:
    /* Adds the next kernel. Returns the earlier ones that it must directly follow, latest first.
     * Those that it already follows through another are left out (transitive reduction). */
    std::vector<size_t> add(const accesses &own)
    {
        std::vector<size_t> parents;
        std::vector<bool> follows(kernels.size());
        for (size_t earlier = kernels.size(); earlier-- > 0;) {
            if (follows[earlier] || !conflict(own, kernels[earlier].memory))
                continue;
            parents.push_back(earlier);
            follows[earlier] = true;
            for (size_t ancestor = 0; ancestor < earlier; ancestor++)
                if (kernels[earlier].follows[ancestor])
                    follows[ancestor] = true;
        }
        kernels.push_back({own, follows});
        return parents;
    }

  private:
    struct kernel {
        accesses memory;
        std::vector<bool> follows;
    };
    std::vector<kernel> kernels;

    static bool conflict(const accesses &one, const accesses &other)
    {
        for (const access &a : one)
            for (const access &b : other)
                if ((a.written || b.written) && a.first < b.end && b.first < a.end)
                    return true;
        return false;
    }
};

} // namespace device

#endif
