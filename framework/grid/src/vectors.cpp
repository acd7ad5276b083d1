#include <cartwright/detail/vectors.hpp>

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace cartwright::detail {

int usable_vector_bytes() {
  int widest = 16;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) widest = 32;
  if (widest == 32 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    widest = 64;
#endif
  const char* setting = std::getenv("CARTWRIGHT_VECTORS");
  const std::string_view limit = setting != nullptr ? setting : "";
  if (limit.empty() || limit == "avx512") return widest;
  if (limit == "avx2" || limit == "sse2") return std::min(widest, limit == "avx2" ? 32 : 16);
  throw InputError(fmt::format("CARTWRIGHT_VECTORS is '{}'; use sse2, avx2 or avx512", limit));
}

}  // namespace cartwright::detail
