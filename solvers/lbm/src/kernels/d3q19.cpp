#include "kernels_for.hpp"

namespace cartwright::detail {

std::unique_ptr<LatticeKernels> d3q19_kernels(const LatticeFields& fields,
                                              const KernelSettings& settings) {
  return kernels_for<Q19>(fields, settings);
}

}  // namespace cartwright::detail
