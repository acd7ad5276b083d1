#include <cartwright/grid/halo.hpp>

#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

constexpr double untouched = -77;

Box with_ghosts(const AnyField& field) {
  Box box = field.grid().owned();
  for (int axis = 0; axis < 3; ++axis) {
    box = box.with_range(axis, box.begin[axis] - field.ghost_depth(axis),
                         box.end[axis] + field.ghost_depth(axis));
  }
  return box;
}

void mark_untouched(const Field<double>& field) {
  const FieldView<double> view = field.view();
  for (int component = 0; component < field.components(); ++component) {
    for_each_cell(
        "mark", with_ghosts(field),
        KOKKOS_LAMBDA(Cell cell) { view(cell, component) = untouched; });
  }
}

/// This rank's values of one component, ghosts included, as a function of the cell.
std::function<double(Cell)> local_values(const Field<double>& field, int component) {
  const Box box = with_ghosts(field);
  const Cell low = box.begin;
  const FieldView<double> view = field.view();
  const Kokkos::View<double***> copy("copy", box.extent(0), box.extent(1), box.extent(2));
  for_each_cell(
      "copy", box,
      KOKKOS_LAMBDA(Cell c) { copy(c.x - low.x, c.y - low.y, c.z - low.z) = view(c, component); });
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), copy);
  return [=](Cell c) { return host(c.x - low.x, c.y - low.y, c.z - low.z); };
}

/// Whether each owned cell finds the right values at `offsets`.
::testing::AssertionResult reads_match(const Field<double>& field,
                                       const SerialField<double>& serial,
                                       const std::vector<Offset>& offsets, int component) {
  const auto local = local_values(field, component);
  for (const Cell cell : cells_of(field.grid().owned())) {
    for (const Offset& offset : offsets) {
      const Cell read = moved(cell, offset);
      if (local(read) == serial.at(read, component)) continue;
      return ::testing::AssertionFailure()
             << "component " << component << " of " << text_of(read) << " is " << local(read)
             << " and not " << serial.at(read, component);
    }
  }
  return ::testing::AssertionSuccess();
}

/// Exchanges twice, with other values, since the second time reuses the messages.
void expect_ghosts(Random& random, const Grid& grid, const HaloPlan& plan, const Stencil& reads) {
  const int components = random.between(1, 3);
  const Field<double> field("u", grid, {components, reads.radius() + random.between(0, 1)});
  SerialField<double> serial(grid, components);
  set_random_boundaries(random, field, serial);
  const bool forwards = random.coin();
  const auto exchange = [&] {
    forwards ? exchange_halo(field, plan) : start_exchange(field, plan).wait();
  };
  write_pattern(field, 5);
  exchange();

  mark_untouched(field);
  write_pattern(field);
  field.set_step(serial.step = 3);
  exchange();
  for (int component = 0; component < components; ++component) {
    EXPECT_TRUE(reads_match(field, serial, reads.offsets(), component));
  }
}

/// Component i is used at offset i only.
std::vector<std::vector<int>> one_component_each(const Stencil& stencil) {
  std::vector<std::vector<int>> components(stencil.size());
  for (int i = 0; i < stencil.size(); ++i) components[i] = {i};
  return components;
}

TEST(Halo, GhostsMatchASerialFieldForRandomStencils) {
  const DeclaredNodes nodes;
  Random random(14);
  for (int trial = 0; trial < 90; ++trial) {
    SCOPED_TRACE(trial);
    const Stencil stencil = random.stencil(1 + trial % 3, random.between(1, 3));
    const Grid grid(world(), random_spec(random, stencil, random.between(0, 3)));
    expect_ghosts(random, grid, grid.halo(), stencil.repeated(1));
  }
}

TEST(Halo, PeriodicAxesOfOneAndTwoCellsWrapSeveralTimes) {
  Random random(15);
  const Grid grid(world(), {.cells = {1, 2, 3 * world().size()},
                            .stencil = moore(3, 3),
                            .periodic = {true, true, true}});
  expect_ghosts(random, grid, grid.halo(), moore(3, 3));
}

TEST(Halo, DeepPlansServeSeveralStepsAndReachPastNeighbors) {
  Random random(16);
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = 1 + trial % 3;
    const Stencil stencil = trial < 9 ? von_neumann(dimension) : random.stencil(dimension, 1);
    const int depth = random.between(2, 3);
    GridSpec spec = random_spec(random, von_neumann(dimension), 1);
    for (int axis = 0; axis < dimension; ++axis) {
      if (spec.periodic[axis]) continue;
      spec.cells[axis] *= depth;  // a wall needs cells to mirror
      if (spec.cuts.empty()) continue;
      for (int& cut : spec.cuts[axis]) cut *= depth;
    }
    const Grid grid(world(), spec);
    expect_ghosts(random, grid, HaloPlan(grid, {stencil, depth}), stencil.repeated(depth));
  }
}

TEST(Corners, AllTwentySixRegionsHoldTheirOwnersValues) {
  const DeclaredNodes nodes;
  Random random(17);
  const std::vector<int> dims = even_dims(3);
  for (const std::vector<bool>& periodic :
       {std::vector{true, true, true}, {false, false, false}, {false, true, false}}) {
    const Grid grid(world(), {.cells = {2 * dims[0] + 1, 2 * dims[1], 3 * dims[2] - 1},
                              .stencil = moore(3, 2),
                              .periodic = periodic,
                              .dims = dims});
    expect_ghosts(random, grid, grid.halo(), moore(3, 2));
  }
}

// If `start_exchange` had ranks pass cells on, this would hang.
TEST(Corners, ArriveWhileOtherRanksBlockInMpiAndWhenTheLibraryWaits) {
  const DeclaredNodes nodes;
  const std::vector<int> dims = even_dims(3);
  const Grid grid(world(), {.cells = {2 * dims[0], 2 * dims[1], 2 * dims[2]},
                            .stencil = D3Q27,
                            .periodic = {true, true, true},
                            .dims = dims});
  const Field<double> u("u", grid);
  const SerialField<double> serial(grid, 1);
  for (const bool forwards : {false, true}) {
    mark_untouched(u);
    write_pattern(u);
    if (forwards) {
      exchange_halo(u);
    } else {
      Exchange exchange = start_exchange(u);
      if (world().rank() == 0) exchange.wait();
      MPI_Barrier(MPI_COMM_WORLD);
    }
    EXPECT_TRUE(reads_match(u, serial, grid.stencil().offsets(), 0));
  }
}

TEST(Corners, D3Q19SendsFivePopulationsThroughAFaceAndNothingElse) {
  const std::vector<int> dims = even_dims(3);
  const Stencil lattice = D3Q19;
  const Grid grid(world(), {.cells = {3 * dims[0], 4 * dims[1], 3 * dims[2] + 1},
                            .stencil = lattice,
                            .periodic = {true, true, true},
                            .dims = dims});
  const HaloPlan plan(grid, {.stencil = lattice, .components = one_component_each(lattice)});
  EXPECT_THAT(plan.rank_offsets(), ::testing::UnorderedElementsAreArray(lattice.neighbors()));
  const Field<double> f("f", grid, {.components = 19});
  const SerialField<double> serial(grid, 19);
  mark_untouched(f);
  write_pattern(f);
  start_exchange(f, plan).wait();

  int through_face = 0;
  for (int i = 0; i < 19; ++i) {
    const auto local = local_values(f, i);
    int wrong = 0;
    for (const Cell cell : cells_of(with_ghosts(f))) {
      const Cell reader = moved(cell, negated(lattice.offsets()[i]));
      const bool used = grid.owned().contains(cell) || grid.owned().contains(reader);
      wrong += local(cell) != (used ? serial.at(cell, i) : untouched);
    }
    EXPECT_EQ(wrong, 0) << "population " << i;
    through_face += local(moved(grid.owned().begin, {-1, 1, 1})) != untouched;
  }
  EXPECT_EQ(through_face, 5);
}

TEST(Halo, PlansThatSelectComponentsServeWallsToo) {
  Random random(18);
  for (int trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    const Stencil stencil = random.stencil(2 + trial % 2, 2);
    const Grid grid(world(), random_spec(random, stencil, 2));
    HaloSpec spec{.stencil = stencil};
    for (int i = 0; i < stencil.size(); ++i) {
      spec.components.push_back(random.list(random.between(0, 2), 0, 2));
    }
    const Field<double> field = patterned<double>("u", grid, 3);
    SerialField<double> serial(grid, 3);
    set_random_boundaries(random, field, serial);
    start_exchange(field, HaloPlan(grid, spec)).wait();
    for (int i = 0; i < stencil.size(); ++i) {
      for (const int component : spec.components[i]) {
        EXPECT_TRUE(reads_match(field, serial, {stencil.offsets()[i]}, component));
      }
    }
  }
}

/// Each owned cell writes its pattern to the cell at `offset`, as streaming in place does.
void push(const Field<double>& field, int component, Cell offset) {
  const FieldView<double> view = field.view();
  for_each_cell(
      "push", field.grid().owned(), KOKKOS_LAMBDA(Cell c) {
        view(c.x + offset.x, c.y + offset.y, c.z + offset.z, component) =
            pattern<double>(c, component);
      });
}

TEST(Halo, APlanToTheOwnersDeliversWhatWasWrittenToGhosts) {
  Random random(19);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    const Stencil stencil = trial < 3 ? Stencil(D3Q19) : random.stencil(1 + trial % 3, 2);
    const Grid grid(world(), random_spec(random, stencil, 2));
    const Field<double> f("f", grid, {.components = stencil.size()});
    mark_untouched(f);
    for (int i = 0; i < stencil.size(); ++i) push(f, i, moved({}, stencil.offsets()[i]));
    start_exchange(f, HaloPlan(grid, {.stencil = stencil,
                                      .components = one_component_each(stencil),
                                      .direction = HaloDirection::to_owners}))
        .wait();
    // Nothing comes in through a wall.
    SerialField<double> serial(grid, stencil.size());
    serial.boundaries.fill([](const Ghost<double>& /*ghost*/) { return untouched; });
    for (int i = 0; i < stencil.size(); ++i) {
      const auto local = local_values(f, i);
      int wrong = 0;
      for (const Cell cell : cells_of(grid.owned())) {
        wrong += local(cell) != serial.at(moved(cell, negated(stencil.offsets()[i])), i);
      }
      EXPECT_EQ(wrong, 0) << "component " << i;
    }
  }
}

TEST(Halo, TheRanksNeighborhoodFollowsFromTheCellsStencil) {
  const auto offsets_for = [](const Stencil& stencil) {
    return Grid(world(), {.cells = {24, 24}, .stencil = stencil}).halo().rank_offsets();
  };
  using ::testing::UnorderedElementsAre;
  EXPECT_THAT(offsets_for({{-1, 0}, {-2, 0}}), UnorderedElementsAre(Offset{1, 0}));
  EXPECT_THAT(offsets_for({{1, 1}}),
              UnorderedElementsAre(Offset{-1, 0}, Offset{0, -1}, Offset{-1, -1}));
}

TEST(Halo, RefusalsSayWhatWouldWork) {
  const GridSpec spec{
      .cells = {4, 4 * world().size()}, .stencil = D2Q5, .dims = {1, world().size()}};
  const Grid grid(world(), spec);
  const Field<double> u("u", grid);
  const auto using_plan = [&](const HaloSpec& halo) {
    return [&, halo] { start_exchange(u, HaloPlan(grid, halo)).wait(); };
  };
  const Stencil pair{{1, 0}, {0, 1}};
  EXPECT_THAT(using_plan({D3Q7}), is_refused("3 axes"));
  EXPECT_THAT(using_plan({D2Q5, 0}), is_refused("not 0"));
  EXPECT_THAT(using_plan({D2Q5, 2}), is_refused("'u'", ".ghost_depth = 2"));
  EXPECT_THAT(using_plan({D2Q5, 5}), is_refused("5 cells deep", "use 5 cells"));
  EXPECT_THAT(using_plan({pair, 1, {{0}}}), is_refused("2 offsets", "1 lists"));
  EXPECT_THAT(using_plan({pair, 1, {{0}, {1}}}), is_refused("component 1", "'u' has 1"));
  EXPECT_THAT(using_plan({pair, 1, {{0}, {-1}}}), is_refused("names -1"));
  EXPECT_THAT(using_plan({pair, 1, {}, HaloDirection::to_owners}), is_refused("one offset only"));
  EXPECT_THAT([&] { start_exchange(u, Grid(world(), spec).halo()).wait(); },
              is_refused("different grids"));
}

}  // namespace
}  // namespace cartwright::testing
