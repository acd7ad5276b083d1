#include <cartwright/stencil.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

namespace cartwright::testing {
namespace {

using ::testing::UnorderedElementsAreArray;

const std::vector<Stencil> lattices{D1Q3, D2Q5, D2Q9, D3Q7, D3Q15, D3Q19, D3Q27};

int choose(int n, int k) { return k == 0 ? 1 : choose(n - 1, k - 1) * n / k; }

/// The weighted sum over all directions of the product of their entries along `axes`.
double moment(const Stencil& lattice, const std::vector<int>& axes) {
  double sum = 0;
  for (int i = 0; i < lattice.size(); ++i) {
    double term = lattice.weights()[i];
    for (const int axis : axes) term *= lattice.offsets()[i][axis];
    sum += term;
  }
  return sum;
}

std::vector<std::vector<int>> all_lists_of_axes(int dimension, int length) {
  if (length == 0) return {{}};
  std::vector<std::vector<int>> lists;
  for (const std::vector<int>& shorter : all_lists_of_axes(dimension, length - 1)) {
    for (int axis = 0; axis < dimension; ++axis) lists.emplace_back(shorter).push_back(axis);
  }
  return lists;
}

TEST(Families, MooreIsTheCubeWithoutItsCenter) {
  for (int dimension = 1; dimension <= 5; ++dimension) {
    for (int radius = 1; radius <= 3; ++radius) {
      const Stencil stencil = moore(dimension, radius);
      EXPECT_EQ(stencil.size(), std::lround(std::pow(2 * radius + 1, dimension)) - 1);
      EXPECT_EQ(stencil.dimension(), dimension);
      EXPECT_EQ(stencil.radius(), radius);
      EXPECT_FALSE(stencil.index_of(Offset(dimension, 0)));
    }
  }
}

TEST(Families, VonNeumannCountsAreDelannoyNumbers) {
  for (int dimension = 1; dimension <= 6; ++dimension) {
    for (int radius = 1; radius <= 4; ++radius) {
      int expected = 0;
      for (int k = 1; k <= std::min(dimension, radius); ++k) {
        expected += (1 << k) * choose(dimension, k) * choose(radius, k);
      }
      const Stencil stencil = von_neumann(dimension, radius);
      EXPECT_EQ(stencil.size(), expected);
      for (const Offset& offset : stencil.offsets()) {
        int length = 0;
        for (const int entry : offset) length += std::abs(entry);
        EXPECT_TRUE(length >= 1 && length <= radius);
      }
    }
  }
}

TEST(Families, ListTheLastAxisFastest) {
  EXPECT_THAT(von_neumann(2).offsets(),
              ElementsAre(Offset{-1, 0}, Offset{0, -1}, Offset{0, 1}, Offset{1, 0}));
  EXPECT_TRUE(std::ranges::is_sorted(moore(3, 2).offsets()));
}

TEST(Families, RefuseSizesOutOfRange) {
  EXPECT_THAT([] { moore(0); }, is_refused("dimension 0"));
  EXPECT_THAT([] { von_neumann(2, 0); }, is_refused("radius 0"));
  EXPECT_THAT([] { moore(3, 1000); }, is_refused("lower the radius"));
}

TEST(Lattices, HaveTheSizesInTheirNames) {
  for (const Stencil& lattice : lattices) {
    EXPECT_EQ(lattice.name(), fmt::format("D{}Q{}", lattice.dimension(), lattice.size()));
    EXPECT_EQ(std::set(lattice.offsets().begin(), lattice.offsets().end()).size(), lattice.size());
    EXPECT_EQ(lattice.offsets().front(), Offset(lattice.dimension(), 0));
    EXPECT_EQ(lattice.neighbors().size(), lattice.size() - 1);
  }
  EXPECT_THAT(Stencil(D3Q7).neighbors(), UnorderedElementsAreArray(von_neumann(3).offsets()));
  EXPECT_THAT(Stencil(D3Q27).neighbors(), UnorderedElementsAreArray(moore(3).offsets()));
}

TEST(Lattices, AreIsotropicToThirdOrder) {
  for (const Stencil& lattice : lattices) {
    SCOPED_TRACE(lattice.name());
    const double sound_speed_squared = lattice.name() == "D3Q7" ? 1. / 4 : 1. / 3;
    EXPECT_NEAR(moment(lattice, {}), 1, 1e-15);
    for (const int order : {1, 2, 3}) {
      for (const auto& axes : all_lists_of_axes(lattice.dimension(), order)) {
        const bool diagonal = order == 2 && axes[0] == axes[1];
        EXPECT_NEAR(moment(lattice, axes), diagonal ? sound_speed_squared : 0, 1e-15);
      }
    }
  }
}

TEST(Lattices, ThoseForFlowAreIsotropicToFourthOrder) {
  for (const Stencil& lattice : std::vector<Stencil>{D1Q3, D2Q9, D3Q15, D3Q19, D3Q27}) {
    for (const auto& a : all_lists_of_axes(lattice.dimension(), 4)) {
      const int pairings = (a[0] == a[1] && a[2] == a[3]) + (a[0] == a[2] && a[1] == a[3]) +
                           (a[0] == a[3] && a[1] == a[2]);
      EXPECT_NEAR(moment(lattice, a), pairings / 9., 1e-15) << lattice.name();
    }
  }
}

template <class Lattice>
void expect_opposites_lead_back(const Lattice& lattice) {
  for (int i = 0; i < lattice.size; ++i) {
    const int back = lattice.opposites[i];
    for (int axis = 0; axis < lattice.dimension; ++axis) {
      EXPECT_EQ(lattice.offsets[back][axis], -lattice.offsets[i][axis]) << lattice.name;
    }
    EXPECT_EQ(Stencil(lattice).opposite(i), back);
    EXPECT_EQ(std::abs(back - i), i == 0 ? 0 : 1);
  }
}

TEST(Lattices, OppositesLeadBackAndLieSideBySide) {
  std::apply([](const auto&... lattice) { (expect_opposites_lead_back(lattice), ...); },
             std::tuple(D1Q3, D2Q5, D2Q9, D3Q7, D3Q15, D3Q19, D3Q27));
}

TEST(Names, FindLatticesAndFamiliesInAnySpelling) {
  for (const Stencil& lattice : lattices) {
    EXPECT_EQ(Stencil::named(lattice.name()).offsets(), lattice.offsets());
  }
  EXPECT_EQ(Stencil::named("d3q19", 3).weights(), Stencil(D3Q19).weights());
  EXPECT_EQ(Stencil::named("Moore:2", 3).offsets(), moore(3, 2).offsets());
  for (const char* name : {"von-neumann", "vonNeumann:1", "VON_NEUMANN", " von neumann : 1 "}) {
    EXPECT_EQ(Stencil::named(name, 4).offsets(), von_neumann(4).offsets()) << name;
  }
  EXPECT_EQ(Stencil::named(von_neumann(2, 3).name(), 2).offsets(), von_neumann(2, 3).offsets());
}

TEST(Names, RefusalsSayWhatWouldWork) {
  for (const char* name : {"", "D3Q20", "D2Q9:2", "moore:", "moore:x", "moore:1.5", "moore:1:1"}) {
    EXPECT_THAT([&] { Stencil::named(name, 2); }, is_refused("unknown stencil", "D3Q19", "moore:R"))
        << name;
  }
  EXPECT_THAT([] { Stencil::named("D3Q7", 2); }, is_refused("3 dimensions", "grid has 2"));
  EXPECT_THAT([] { Stencil::named("moore"); }, is_refused("needs a dimension"));
  EXPECT_THAT([] { Stencil::named("moore:0", 2); }, is_refused("radius 0"));
  EXPECT_THAT([] { Stencil::named("moore:-5", 2); }, is_refused("radius -5"));
  EXPECT_THAT([] { Stencil::named("moore:4294967297", 2); }, is_refused("lower the radius"));
  EXPECT_EQ(refusal_of([] { Stencil::named("hexagon", 2); }).setting(), "stencil");
}

TEST(CustomStencil, KeepsItsOrderAndMayBeAsymmetric) {
  const Stencil upwind{{0, 0}, {-2, 0}, {0, -1}, {0, 1}};
  EXPECT_THAT(upwind.neighbors(), ElementsAre(Offset{-2, 0}, Offset{0, -1}, Offset{0, 1}));
  EXPECT_EQ(upwind.index_of({0, -1}), 2);
  EXPECT_EQ(upwind.opposite(1), std::nullopt);
  EXPECT_EQ(upwind.opposite(2), 3);
  EXPECT_EQ(upwind.radius(0), 2);
  EXPECT_EQ(upwind.radius(1), 1);
  EXPECT_TRUE(upwind.weights().empty());
}

TEST(CustomStencil, RefusesBadOffsets) {
  const auto making = [](const std::vector<Offset>& offsets) {
    return [=] { return Stencil(offsets); };
  };
  EXPECT_THAT(making({}), is_refused("empty"));
  EXPECT_THAT(making({Offset{}}), is_refused("empty"));
  EXPECT_THAT(making({{1, 0}, {1}}), is_refused("(1) has 1 entries"));
  EXPECT_THAT(making({{1, 0}, {0, 1}, {1, 0}}), is_refused("(1, 0) is listed twice"));
  EXPECT_THAT(making({{std::numeric_limits<int>::min(), 0}}), is_refused("too long"));
}

TEST(Repeated, GrowsTheFamiliesRadius) {
  for (int dimension = 1; dimension <= 3; ++dimension) {
    EXPECT_EQ(moore(dimension).repeated(3).neighbors(), moore(dimension, 3).offsets());
    EXPECT_EQ(von_neumann(dimension, 2).repeated(2).neighbors(),
              von_neumann(dimension, 4).offsets());
  }
  EXPECT_THAT([] { (void)moore(2).repeated(0); }, is_refused("not 0"));
}

TEST(Repeated, HoldsAllSumsOfThatManyOffsetsOrFewer) {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const Stencil stencil = random.stencil(2, 3);
    std::vector<Offset> steps = stencil.offsets();
    steps.push_back({0, 0});
    std::set<Offset> sums;
    for (const Offset& a : steps) {
      for (const Offset& b : steps) {
        for (const Offset& c : steps) sums.insert({a[0] + b[0] + c[0], a[1] + b[1] + c[1]});
      }
    }
    EXPECT_THAT(stencil.repeated(3).offsets(), UnorderedElementsAreArray(sums));
  }
}

}  // namespace
}  // namespace cartwright::testing
