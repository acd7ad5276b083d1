#pragma once
// How a kernel's results reach memory: a value, its components, or a cache line at a time.

#include <cartwright/detail/backend.hpp>
#include <cartwright/detail/value_types.hpp>
#include <cartwright/detail/vectors.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#if defined(__SSE2__) && !defined(__CUDACC__)
#include <immintrin.h>
#define CARTWRIGHT_STREAMING_STORES
#endif

namespace cartwright::detail {

inline constexpr int cache_line_bytes = 64;

/// Where the components of a row of cells begin, if they lie equally far apart.
template <class T>
struct EvenRow {
  T* first;
  std::ptrdiff_t stride;

  KOKKOS_FORCEINLINE_FUNCTION T* operator[](int component) const {
    return first + component * stride;
  }
};

/// Without a loop, which would keep GCC from vectorizing the one around it.
template <class T, class Row, class Result, std::size_t... I>
KOKKOS_FORCEINLINE_FUNCTION void put_each(const Row& row, int x, const Result& result,
                                          std::index_sequence<I...> /*components*/) {
  ((row[I][x] = static_cast<T>(result[I])), ...);
}

/// Writes a kernel's result to the cell `x` of a row.
template <class Row, class Result>
KOKKOS_FORCEINLINE_FUNCTION void put(const Row& row, int x, const Result& result) {
  using T = std::decay_t<decltype(*row[0])>;
  if constexpr (std::is_convertible_v<Result, T>) {
    row[0][x] = static_cast<T>(result);
  } else {
    put_each<T>(row, x, result, std::make_index_sequence<components_of<Result>>{});
  }
}

/// A store that does not read the line first, which saves a third of a simple stencil's traffic.
template <int Bytes>
void stream_line(Vectors<Bytes> /*width*/, void* to, const void* from) {
#ifdef CARTWRIGHT_STREAMING_STORES
  for (int i = 0; i < 4; ++i)
    _mm_stream_si128(static_cast<__m128i*>(to) + i, static_cast<const __m128i*>(from)[i]);
#else
  std::memcpy(to, from, cache_line_bytes);
#endif
}

template <int Bytes>
void copy_line(Vectors<Bytes> /*width*/, void* to, const void* from) {
  std::memcpy(to, from, cache_line_bytes);
}

#ifdef CARTWRIGHT_STREAMING_STORES
// In whole vectors, so that the line can stay in its registers. GCC's memcpy takes narrower ones.

[[gnu::target("avx")]] inline void stream_line(Vectors<32> /*width*/, void* to, const void* from) {
  for (int i = 0; i < 2; ++i)
    _mm256_stream_si256(static_cast<__m256i*>(to) + i, static_cast<const __m256i*>(from)[i]);
}

[[gnu::target("avx")]] inline void copy_line(Vectors<32> /*width*/, void* to, const void* from) {
  for (int i = 0; i < 2; ++i)
    _mm256_storeu_si256(static_cast<__m256i*>(to) + i, static_cast<const __m256i*>(from)[i]);
}

[[gnu::target("avx512f")]] inline void stream_line(Vectors<64> /*width*/, void* to,
                                                   const void* from) {
  _mm512_stream_si512(static_cast<__m512i*>(to), _mm512_load_si512(from));
}

[[gnu::target("avx512f")]] inline void copy_line(Vectors<64> /*width*/, void* to,
                                                 const void* from) {
  _mm512_storeu_si512(to, _mm512_load_si512(from));
}
#endif

inline void finish_streaming() {
#ifdef CARTWRIGHT_STREAMING_STORES
  _mm_sfence();
#endif
}

}  // namespace cartwright::detail
