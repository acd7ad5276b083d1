#pragma once

#include <vector>

namespace cartwright::detail {

/// Calls `visit()` for each way to fill `factors`, from `index` on, with whole numbers that
/// multiply to `product`. `most(i)` limits the factor i, and may look at those before it.
template <class Most, class Visit>
void for_each_factoring(std::vector<int>& factors, int product, const Most& most,
                        const Visit& visit, std::size_t index = 0) {
  if (index == factors.size()) return visit();
  const auto take = [&](int factor) {
    if (factor > most(index)) return;
    factors[index] = factor;
    for_each_factoring(factors, product / factor, most, visit, index + 1);
  };
  if (index + 1 == factors.size()) return take(product);
  for (int divisor = 1; divisor <= product / divisor; ++divisor) {
    if (product % divisor != 0) continue;
    take(divisor);
    if (divisor != product / divisor) take(product / divisor);
  }
}

}  // namespace cartwright::detail
