// Compiled as a portable build is, and run at each width.

#include <cartwright/grid/sweep.hpp>

#include "framework/serial_field.hpp"

#include <cstdlib>

namespace cartwright::testing {
namespace {

struct TellWidth {
  template <int Bytes>
  static int run(detail::Vectors<Bytes> /*width*/) {
    return Bytes;
  }
};

TEST(Vectors, LoopsRunAtTheWidthThatIsAskedFor) {
  const std::string asked = std::getenv("CARTWRIGHT_VECTORS");
  const int expected = asked == "avx512" && __builtin_cpu_supports("avx512bw") ? 64
                       : asked != "sse2" && __builtin_cpu_supports("avx2")     ? 32
                                                                               : 16;
  EXPECT_EQ(detail::with_widest_vectors<TellWidth>(), expected);
}

/// Its products and sums would round differently if they were fused.
struct Uneven {
  template <class N>
  double operator()(N n) const {
    return 0.37 * n() + 0.11 * n(1, 0, 0) * n(0, -1, 0) +
           (n(0, 0, 1) > 0.5 ? 0.2 : 0.3) * n(0, 0, -1);
  }
};

TEST(Vectors, EachWidthGivesTheBitsOfASerialLoop) {
  for (const int width : {5, 8, 21, 43}) {
    for (const Blocking& blocking :
         {Blocking{.depth = 1}, {.depth = 3}, {.depth = 3, .in_place = true}}) {
      const Grid grid(world(), {.cells = {width, 9, 11}, .stencil = D3Q7});
      const Field<double> u = patterned<double>("u", grid);
      SerialField<double> serial(grid);
      u.set_blocking(blocking);
      iterate(u, 4, Uneven{});
      serial.iterate(4, Uneven{});
      EXPECT_TRUE(serial.equals(u)) << width;
    }
  }
}

}  // namespace
}  // namespace cartwright::testing
