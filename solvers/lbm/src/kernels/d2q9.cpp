#include "kernels_for.hpp"

namespace cartwright::detail {

std::unique_ptr<LatticeKernels> d2q9_kernels(const LatticeFields& fields,
                                             const KernelSettings& settings) {
  return kernels_for<Q9>(fields, settings);
}

}  // namespace cartwright::detail
