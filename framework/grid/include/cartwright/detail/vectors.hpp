#pragma once

// The width of a CPU's vectors. A portable build compiles each hot loop for three, and picks one at
// run time. No product is fused with a sum and no sum is reordered, so all give the same bits.

#include <cartwright/detail/macros.hpp>

namespace cartwright::detail {

template <int Bytes>
struct Vectors {};

#if defined(__AVX512F__)
inline constexpr int built_vector_bytes = 64;
#elif defined(__AVX__)
inline constexpr int built_vector_bytes = 32;
#else
inline constexpr int built_vector_bytes = 16;
#endif

/// The widest that this CPU has and CARTWRIGHT_VECTORS allows.
int usable_vector_bytes();

// NOLINTBEGIN(performance-unnecessary-value-param)
// These copy their arguments, so that the compiler knows that no store can change them.

template <class Loop, class... Arguments>
[[gnu::flatten, gnu::noinline]] auto with_built_vectors(const Arguments... arguments) {
  return Loop::run(Vectors<built_vector_bytes>{}, arguments...);
}

#if defined(CARTWRIGHT_CHOOSES_VECTORS) && defined(__x86_64__) && !defined(__AVX__)

template <class Loop, class... Arguments>
[[gnu::flatten, gnu::noinline, gnu::target("avx2,bmi,bmi2")]] auto with_avx2(
    const Arguments... arguments) {
  return Loop::run(Vectors<32>{}, arguments...);
}

template <class Loop, class... Arguments>
[[gnu::flatten, gnu::noinline, gnu::target("avx512f,avx512vl,avx512dq,avx512bw,bmi,bmi2")]] auto
with_avx512(const Arguments... arguments) {
  return Loop::run(Vectors<64>{}, arguments...);
}

/// Calls `Loop::run(Vectors<N>{}, arguments...)`, with all that it calls compiled for that width.
template <class Loop, class... Arguments>
auto with_widest_vectors(const Arguments&... arguments) {
  static const int bytes = usable_vector_bytes();
  return bytes == 64   ? with_avx512<Loop>(arguments...)
         : bytes == 32 ? with_avx2<Loop>(arguments...)
                       : with_built_vectors<Loop>(arguments...);
}

#else

template <class Loop, class... Arguments>
auto with_widest_vectors(const Arguments&... arguments) {
  return with_built_vectors<Loop>(arguments...);
}

#endif
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace cartwright::detail
