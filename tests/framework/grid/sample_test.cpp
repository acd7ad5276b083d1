// Values that go to other ranks than their neighbors: sample, redistribute and windows.

#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/redistribute.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sample.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/grid/window.hpp>

#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

std::int64_t count_unpatterned(const FieldView<double>& values, const Box& box) {
  const auto differs = KOKKOS_LAMBDA(Cell c) {
    return values(c, 0) != pattern<double>(c, 0) || values(c, 1) != pattern<double>(c, 1) ? 1 : 0;
  };
  return reduce_cells(op::sum, Communicator(MPI_COMM_SELF), box, differs);
}

KOKKOS_INLINE_FUNCTION double multilinear(Point p) {
  return (1 + p.x) * (2 - p.y) * (3 + p.z) + p.y;
}

DerivedField<double> multilinear_field(const Grid& grid) {
  const Geometry geometry = grid.geometry();
  const auto value_at = KOKKOS_LAMBDA(Cell c) { return multilinear(geometry.center(c)); };
  return {"m", grid, value_at};
}

/// Some lie on faces and corners, and some ranks have none.
std::vector<Point> random_points(Random& random, const Geometry& geometry) {
  std::vector<Point> points(random.coin() ? 40 : 0);
  for (Point& point : points) {
    for (int axis = 0; axis < geometry.dimension; ++axis) {
      const double share = std::clamp(random.between(-100, 1100), 0, 1000) / 1000.0;
      point[axis] = geometry.origin[axis] + share * geometry.size[axis];
    }
  }
  return points;
}

TEST(Sample, IsExactForAMultilinearFieldUpToTheWalls) {
  Random random(1);
  Random own(world().rank());
  for (int trial = 0; trial < 6; ++trial) {
    GridSpec spec = random_spec(random, moore(1 + trial % 3), 3);
    spec.periodic = {};
    for (int& cells : spec.cells) ++cells;
    const Grid grid(world(), spec);
    const std::vector<Point> points = random_points(own, grid.geometry());
    const std::vector<double> values = sample(multilinear_field(grid), points);
    EXPECT_EQ(values.size(), points.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      EXPECT_NEAR(values[i], multilinear(points[i]), 1e-11);
  }
}

TEST(Sample, GivesTheBitsOfOneRank) {
  Random random(2);
  Random own(world().rank());
  const Communicator alone = world().split(world().rank());
  for (int trial = 0; trial < 6; ++trial) {
    const DeclaredNodes nodes(random_layout(random));
    GridSpec spec = random_spec(random, moore(1 + trial % 3), 3);
    const Grid grid(Communicator(MPI_COMM_WORLD), spec);
    spec.dims = {};
    spec.cuts = {};
    const Grid whole(alone, spec);
    const std::vector<Point> points = random_points(own, grid.geometry());
    EXPECT_EQ(sample(patterned<float>("u", grid, 2), points),
              sample(patterned<float>("u", whole, 2), points));

    std::vector<Cell> cells;
    std::vector<int> expected;
    for (const Point point : points) {
      cells.push_back(grid.cell_at(point));
      expected.insert(expected.end(),
                      {pattern<int>(cells.back(), 0), pattern<int>(cells.back(), 1)});
    }
    const Field<int> integers = patterned<int>("u", grid, 2);
    EXPECT_EQ(sample(integers, points), expected);
    EXPECT_EQ(sample_cells(integers, cells), expected);
  }
}

TEST(Sample, WrapsRoundAPeriodicAxis) {
  const Grid grid(world(), {.cells = {32}, .stencil = D1Q3, .periodic = {true}, .origin = {-4}});
  const double first = pattern<double>({0}, 0);
  const double last = pattern<double>({31}, 0);
  const std::vector<double> values =
      sample(patterned<double>("u", grid), {{-4}, {28}, {28.5}, {-68.5}, {27.75}});
  EXPECT_THAT(values, ::testing::Pointwise(::testing::DoubleNear(1e-12),
                                           {(first + last) / 2, (first + last) / 2, first, last,
                                            0.25 * first + 0.75 * last}));
  EXPECT_EQ(grid.cell_at({-4.5}), Cell{31});
  EXPECT_EQ(grid.cell_at({29.2}), Cell{1});
}

TEST(Sample, EachCellHasOneOwner) {
  Random random(3);
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const Grid grid(world(), random_spec(random, moore(dimension), 4));
    const std::vector<Box> blocks = grid.comm().allgather(grid.owned());
    for (const Cell cell : cells_of(grid.domain())) {
      EXPECT_TRUE(blocks.at(grid.owner_of(cell)).contains(cell));
      EXPECT_EQ(grid.cell_at(grid.geometry().center(cell)), cell);
    }
  }
}

TEST(Sample, OneRanksPlaceOutsideFailsOnAll) {
  const Grid grid(world(), {.cells = {30, 4}, .stencil = D2Q5, .periodic = {true, false}});
  const Field<double> u("u", grid);
  const std::size_t count = is_last() ? 1 : 0;
  EXPECT_THAT([&] { sample(u, std::vector(count, Point{1, 4.5})); },
              is_refused("4.5", "y runs from 0 to 4"));
  EXPECT_THAT([&] { sample(u, std::vector(count, Point{std::nan(""), 1})); }, is_refused("nan"));
  EXPECT_THAT([&] { sample(u, std::vector(count, Point{HUGE_VAL, 1})); }, is_refused("inf"));
  EXPECT_THAT([&] { sample_cells(u, std::vector(count, Cell{30})); },
              is_refused("(30, 0, 0)", "30x4"));
}

template <class T>
void expect_patterned(const Field<T>& field) {
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field.kokkos_view());
  const Box owned = field.grid().owned();
  const Cell low = owned.begin;
  int wrong = 0;
  for (int i = 0; i < field.components(); ++i) {
    for (const Cell c : cells_of(owned))
      wrong += values(c.x - low.x, c.y - low.y, c.z - low.z, i) != pattern<T>(c, i);
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Redistribute, MovesAFieldBetweenAnyTwoDecompositions) {
  Random random(4);
  for (int trial = 0; trial < 9; ++trial) {
    const int dimension = 1 + trial % 3;
    const int ranks = world().size();
    const std::vector<int> cells = random.list(dimension, ranks, ranks + 9);
    const auto any_grid = [&] {
      const std::vector<int> dims = random.dims(dimension, ranks);
      const Cuts cuts = random.coin() ? random_cuts(random, cells, dims, {1, 1, 1}) : Cuts();
      const bool stages = random.coin();
      return Grid(scattered_over(random_layout(random), random).with_staging(stages),
                  {.cells = cells, .stencil = moore(dimension), .dims = dims, .cuts = cuts});
    };
    const Field<float> from = patterned<float>("u", any_grid(), 3);
    const Field<float> to("to", any_grid(), {.components = 3, .ghost_depth = 2});
    from.set_step(17);
    redistribute(from, to);
    expect_patterned(to);
    EXPECT_EQ(to.step(), 17);
  }
}

TEST(Redistribute, GoesToFewerRanksAndToOthers) {
  const GridSpec spec{.cells = {31, 29}, .stencil = D2Q5};
  const bool is_few = world().rank() % 3 == 0;
  const Grid part(world().split(is_few ? 0 : 1), spec);
  std::optional<Field<double>> few;
  std::optional<Field<double>> others;
  (is_few ? few : others).emplace("part", part, FieldSpec{.components = 2});
  redistribute(world(), patterned<double>("u", Grid(world(), spec), 2), few);
  if (world().size() > 1) redistribute(world(), few, others);
  expect_patterned(is_few ? *few : *others);
}

TEST(Window, FetchesAnyBoxFromAnyRanksAndStoresIt) {
  Random random(5);
  for (int trial = 0; trial < 6; ++trial) {
    const bool holds = world().rank() % (1 + trial % 3) == 0;
    const Communicator all = world().with_staging(random.coin());
    const Grid part(all.split(holds ? 0 : 1), {.cells = {31, 29, 5}, .stencil = D3Q7});
    const auto field = holds ? std::optional(patterned<double>("u", part, 2)) : std::nullopt;
    const int own = random.list(all.size(), 0, 20)[all.rank()];
    const Box box{{own, 3, own % 2}, {own + own % 5 * 2, 29 - own, 4}};
    const Window<double> window(all, field, box);
    window.fetch(field);
    EXPECT_EQ(count_unpatterned(window.view(), box), 0);

    const Window<double> row(all, field, part.domain().with_range(1, all.rank(), all.rank() + 1));
    row.fetch(field);
    if (field) fill(*field, 0.0);
    row.store(field);
    if (!field) continue;
    EXPECT_EQ(count_unpatterned(field->view(), part.owned()),
              part.owned()
                  .with_range(1, std::max(all.size(), part.owned().begin.y), part.owned().end.y)
                  .size());
  }
  const Field<double> u("u", grid_of({31}));
  EXPECT_THAT([&] { Window<double>(world(), u, {{30, 0, 0}, {32, 1, 1}}); }, is_refused("31x1x1"));
}

TEST(Window, OverlappingBoxesCannotBeStoredAndDifferentOnesNotGathered) {
  if (world().size() == 1) GTEST_SKIP();
  const Field<double> u("u", grid_of({31}));
  const Box box{{world().rank(), 0, 0}, {world().rank() + 2, 1, 1}};
  EXPECT_THAT([&] { Window<double>(world(), u, box).store(u); }, is_refused("overlap"));
  EXPECT_THAT([&] { gather(u, box); }, is_refused("different cells", "sample_cells"));
}

TEST(Redistribute, RefusesFieldsThatDoNotMatch) {
  const Grid grid(world(), {.cells = {31, 29}, .stencil = D2Q5});
  const Field<double> u("u", grid);
  const auto onto = [&](const AnyField& to) { return [=] { redistribute(u, to); }; };
  EXPECT_THAT(onto(Field<double>("v", Grid(world(), {.cells = {29, 31}, .stencil = D2Q5}))),
              is_refused("31x29", "29x31"));
  EXPECT_THAT(onto(Field<std::int64_t>("v", grid)), is_refused("reals", "integers"));
  EXPECT_THAT(onto(Field<double>("v", grid, {.components = 2})), is_refused("with 1", "with 2"));
  EXPECT_THAT([&] { redistribute(world(), u, std::nullopt); }, is_refused("no rank", "'to'"));
  if (world().size() == 1) return;
  const Field<double> own(
      "v", Grid(world().split(world().rank()), {.cells = {31, 29}, .stencil = D2Q5}));
  EXPECT_THAT(onto(own), is_refused("'to'", "one whole field"));
  EXPECT_THAT([&] { redistribute(own, u); }, is_refused("'to'", "all ranks of its grid"));
}

}  // namespace
}  // namespace cartwright::testing
