// Compiled with CARTWRIGHT_CHECK_READS. Every cell makes the same read, so all ranks throw.

#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

#include "support/errors.hpp"
#include "support/world.hpp"

namespace cartwright::testing {
namespace {

struct ReadAt {
  Cell offset;
  int component = 0;

  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const {
    return n[component](offset.x, offset.y, offset.z);
  }
};

class StrayReads : public ::testing::Test {
 protected:
  const Grid grid{world(), {.cells = {16, 16}, .stencil = Stencil{{2, 0}, {0, -1}}}};
  const Field<double> u{"u", grid};
  const Field<double> out{"out", grid};
};

TEST_F(StrayReads, ExactlyTheOffsetsOutsideTheStencilAreCaught) {
  for (int x = -3; x <= 3; ++x) {
    for (int y = -2; y <= 2; ++y) {
      const auto read = [&] { sweep(out, ReadAt{{x, y}}, u); };
      if ((x == 0 && y == 0) || grid.stencil().index_of({x, y})) {
        EXPECT_NO_THROW(read());
      } else {
        EXPECT_THAT(read, fails_with<std::out_of_range>("'u'", "outside the declared stencil"));
      }
    }
  }
}

TEST_F(StrayReads, TheMessageSaysWhatWasReadAndWhyItIsWrong) {
  const auto is_caught = [](const char* part) { return fails_with<std::out_of_range>(part); };
  EXPECT_THAT([&] { iterate(u, 1, ReadAt{{0, 0, 1000000}}); }, is_caught("(0, 0, 1000000)"));
  EXPECT_THAT([&] { reduce(op::sum, ReadAt{{2, 0}}, pointwise(u)); }, is_caught("pointwise"));
  EXPECT_THAT([&] { sweep(out, ReadAt{{}, 1}, u); }, is_caught("has 1 components"));
}

}  // namespace
}  // namespace cartwright::testing
