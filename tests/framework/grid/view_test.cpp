#include <cartwright/grid/sweep.hpp>
#include <cartwright/grid/window.hpp>

#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

struct Drift {
  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N>
  KOKKOS_INLINE_FUNCTION double operator()(N n) const {
    return 0.5 * (n(1, 0) + n(0, -1)) + 1;
  }
};

/// A cell's value through a view, wherever its memory is.
double value_at(const FieldView<double>& view, int x, int y, int z) {
  const Kokkos::View<double> value("value");
  for_each_cell("value_at", {{}, {1, 1, 1}}, KOKKOS_LAMBDA(Cell) { value() = view(x, y, z); });
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), value)();
}

double first_of(const Kokkos::View<double****, Kokkos::LayoutStride>& view) {
  double value = 0;
  Kokkos::deep_copy(value, Kokkos::subview(view, 0, 0, 0, 0));
  return value;
}

class Views : public ::testing::Test {
 protected:
  const Grid grid{world(), {.cells = {32, 32}, .stencil = D2Q5, .periodic = {true, false}}};
  const Cell first = grid.owned().begin;
};

TEST_F(Views, ShowThePresentValuesWhicheverRanksHoldOne) {
  Random random(92);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    const Field<double> u("u", grid, {.ghost_depth = random.one_of({1, 3})});
    write_pattern(u);
    SerialField<double> serial(grid);
    const std::vector<int> held = random.list(world().size(), 0, 2);
    std::optional<FieldView<double>> view;
    std::optional<decltype(u.kokkos_view())> kokkos;
    if (held[world().rank()] == 1) view = u.view();
    if (held[world().rank()] == 2) kokkos = u.kokkos_view();
    for (int call = 0; call < 3; ++call) {
      const int steps = random.between(1, 5);
      u.set_blocking({.depth = random.between(1, 3), .deep_halo = random.coin()});
      random.coin() ? iterate(u, steps, Drift{}) : iterate(u, steps, pure(Drift{}));
      serial.iterate(steps, Drift{});
      EXPECT_TRUE(serial.equals(u));
      if (!view && !kokkos) continue;
      EXPECT_EQ(view ? value_at(*view, first.x, first.y, 0) : first_of(*kokkos), serial.at(first));
    }
  }
}

TEST_F(Views, OneThatIsGoneCostsNoCopyAndNoDeepHalo) {
  const Field<double> u = patterned<double>("u", grid);
  std::ignore = u.kokkos_view();
  const void* before = detail::target_of(u).data;
  iterate(u, 1, Drift{});
  EXPECT_NE(detail::target_of(u).data, before);
  u.set_blocking({.depth = 2, .deep_halo = true});
  iterate(u, 2, Drift{});
  EXPECT_EQ(u.last_blocking().deep_halo, true);
}

TEST_F(Views, KeepTheirMemoryAlive) {
  const auto copy_in_a_window = [&] {
    const Field<double> field = patterned<double>("u", grid);
    const Window<double> window(world(), field, grid.owned());
    window.fetch(field);
    return window.view();
  };
  const FieldView<double> view = patterned<double>("u", grid).view();
  const auto kokkos = patterned<double>("u", grid).kokkos_view();
  const FieldView<double> copy = copy_in_a_window();
  const Field<double> zeroes_freed_memory("other", grid);
  EXPECT_EQ(value_at(view, first.x, first.y, 0), pattern<double>(first));
  EXPECT_EQ(value_at(copy, first.x, first.y, 0), pattern<double>(first));
  EXPECT_EQ(first_of(kokkos), pattern<double>(first));
  EXPECT_EQ(kokkos.use_count(), 1);
}

struct OwnMirror {
  FieldView<double> values;
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return values(ghost.cell.x, 0, 0);
  }
};

struct OwnValueAdded {
  FieldView<double> values;
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const {
    return n(1, 0) + values(n.cell());
  }
};

TEST_F(Views, AKernelOrAWallThatHoldsOneOfItsOwnFieldSeesEachStep) {
  const Field<double> u = patterned<double>("u", grid);
  SerialField<double> serial(grid);
  u.set_blocking({.depth = 3});
  iterate(u, 5, OwnValueAdded{u.view()});
  serial.iterate(5, [](auto n) { return n(1, 0) + n(); });
  EXPECT_TRUE(serial.equals(u));

  if (!grid.owned_along(Face::y_min).empty()) u.set_boundary(Face::y_min, OwnMirror{u.view()});
  iterate(u, 5, Drift{});
  serial.iterate(5, Drift{});
  EXPECT_TRUE(serial.equals(u));
}

#ifndef KOKKOS_ENABLE_CUDA  // where no kernel can follow a reference to the host
TEST_F(Views, AKernelThatRefersToOneSeesEachStep) {
  const Field<double> u("u", grid);
  fill(u, 1.0);
  const FieldView<double> view = u.view();
  iterate(u, 4, [&](Near<double> n) { return 2 * view(n.cell()); });
  EXPECT_EQ(view(first), 16);
}
#endif

TEST_F(Views, TheComponentMayFollowTheLastAxis) {
  for (const int size : {8, 33, 126}) {
    const Field<double> plane = patterned<double>("plane", Grid(world(), {{size, size}, D2Q5}), 3);
    const Field<double> line = patterned<double>("line", grid_of({size}), 3);
    const Cell cell = plane.grid().owned().begin;
    const int x = line.grid().owned().begin.x;
    const Window<double> window(world(), plane, {{2, 3, 0}, {5, 5, 1}});
    window.fetch(plane);
    for (const int component : {0, 1, 2}) {
      EXPECT_EQ(value_at(plane.view(), cell.x, cell.y, component),
                pattern<double>(cell, component));
      EXPECT_EQ(value_at(line.view(), x, component, 0), pattern<double>({x}, component));
      EXPECT_EQ(value_at(window.view(), 4, 3, component), pattern<double>({4, 3}, component));
    }
  }
}

}  // namespace
}  // namespace cartwright::testing
