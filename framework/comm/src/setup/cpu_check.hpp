#pragma once

// A program that was built for one CPU and is started on another says so, before any of its code
// can meet an instruction that this one lacks. For the one source that every program links.

#if defined(__x86_64__) && defined(__SSE3__) && !defined(__CUDACC__)

#include <cstdio>
#include <cstdlib>

// The compiler defines a macro as 1 for each extension that it may use.
#define CARTWRIGHT_TEXT_OF(macro) #macro
#define CARTWRIGHT_NEED(macro, name) \
  if (sizeof(CARTWRIGHT_TEXT_OF(macro)) == 2 && !__builtin_cpu_supports(name)) return name

namespace cartwright::detail {

[[gnu::target("arch=x86-64")]] static const char* missing_extension() {
  __builtin_cpu_init();
  CARTWRIGHT_NEED(__SSE3__, "sse3");
  CARTWRIGHT_NEED(__SSSE3__, "ssse3");
  CARTWRIGHT_NEED(__SSE4_1__, "sse4.1");
  CARTWRIGHT_NEED(__SSE4_2__, "sse4.2");
  CARTWRIGHT_NEED(__POPCNT__, "popcnt");
  CARTWRIGHT_NEED(__AVX__, "avx");
  CARTWRIGHT_NEED(__AVX2__, "avx2");
  CARTWRIGHT_NEED(__FMA__, "fma");
  CARTWRIGHT_NEED(__BMI__, "bmi");
  CARTWRIGHT_NEED(__BMI2__, "bmi2");
  CARTWRIGHT_NEED(__AVX512F__, "avx512f");
  CARTWRIGHT_NEED(__AVX512CD__, "avx512cd");
  CARTWRIGHT_NEED(__AVX512VL__, "avx512vl");
  CARTWRIGHT_NEED(__AVX512BW__, "avx512bw");
  CARTWRIGHT_NEED(__AVX512DQ__, "avx512dq");
  CARTWRIGHT_NEED(__AVX512IFMA__, "avx512ifma");
  CARTWRIGHT_NEED(__AVX512VBMI__, "avx512vbmi");
  CARTWRIGHT_NEED(__AVX512VBMI2__, "avx512vbmi2");
  CARTWRIGHT_NEED(__AVX512VNNI__, "avx512vnni");
  CARTWRIGHT_NEED(__AVX512BITALG__, "avx512bitalg");
  CARTWRIGHT_NEED(__AVX512VPOPCNTDQ__, "avx512vpopcntdq");
  CARTWRIGHT_NEED(__AVX512BF16__, "avx512bf16");
  CARTWRIGHT_NEED(__GFNI__, "gfni");
  CARTWRIGHT_NEED(__SSE4A__, "sse4a");
#if __GNUC__ >= 12 && !defined(__clang__)
  CARTWRIGHT_NEED(__AVX512FP16__, "avx512fp16");
  CARTWRIGHT_NEED(__AVXVNNI__, "avxvnni");
#endif
  return nullptr;
}

[[gnu::target("arch=x86-64"), gnu::constructor(101)]] static void check_cpu() {
  const char* missing = missing_extension();
  if (missing == nullptr) return;
  std::fputs("error: this program was built for a CPU with ", stderr);
  std::fputs(missing, stderr);
  std::fputs(
      ", which this one lacks; build Cartwright here, or for any CPU with "
      "-DCARTWRIGHT_NATIVE=OFF\n",
      stderr);
  std::_Exit(1);
}

}  // namespace cartwright::detail

#undef CARTWRIGHT_NEED
#undef CARTWRIGHT_TEXT_OF
#endif
