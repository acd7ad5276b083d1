// Random terms on random grids, against plain loops over the whole grid.

#include <cartwright/solvers/term_stages.hpp>

#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

using Serial = SerialField<double>;

/// The same formula twice: as a term, and as C++ that reads whole fields.
struct Twin {
  Term term;
  std::function<double(const std::vector<Serial>&, Cell)> value;
};

Twin random_leaf(Random& random, const Grid& grid, int fields) {
  const int axis = random.between(0, grid.dimension() - 1);
  const double number =
      random.coin() ? random.uniform(-2, 2) : random.one_of({-1.0, 0.5, 1.0, 4.0});
  switch (random.between(0, 9)) {
    case 0:
    case 1:
      return {number, [=](const auto& /*all*/, Cell /*cell*/) { return number; }};
    case 2:
      return {Term::coordinate(axis),
              [=](const auto& /*all*/, Cell cell) { return grid.geometry().center(cell)[axis]; }};
    case 3:
      return {Term::time(), [](const auto& all, Cell /*cell*/) {
                return 0.25 * static_cast<double>(all[0].step);
              }};
    default:
      break;
  }
  const int field = random.between(0, fields - 1);
  const std::vector<Offset>& offsets = grid.stencil().offsets();
  const Offset offset =
      random.between(0, 3) == 0 ? Offset{} : offsets[random.between(0, grid.stencil().size() - 1)];
  return {Term::input(field).shifted(moved({}, offset)),
          [=](const auto& all, Cell cell) { return all[field].at(moved(cell, offset)); }};
}

Twin joined(const char* name, const Twin& a, const Twin& b, double (*both)(double, double)) {
  return {Term::apply(name, std::array{a.term, b.term}),
          [=](const auto& all, Cell cell) { return both(a.value(all, cell), b.value(all, cell)); }};
}

Twin constant_twin(double number) {
  return {number, [=](const auto& /*all*/, Cell /*cell*/) { return number; }};
}

Twin least(const Twin& a, const Twin& b) {
  return joined("min", a, b, [](double p, double q) { return p < q ? p : q; });
}

Twin greatest(const Twin& a, const Twin& b) {
  return joined("max", a, b, [](double p, double q) { return p > q ? p : q; });
}

/// It uses some of the `earlier` parts again, and stays finite.
Twin random_twin(Random& random, const Grid& grid, int fields, int depth,
                 std::vector<Twin>& earlier) {
  if (!earlier.empty() && random.between(0, 7) == 0) return earlier[random.bits() % earlier.size()];
  if (depth == 0 || random.between(0, 5) == 0) return random_leaf(random, grid, fields);
  const Twin a = random_twin(random, grid, fields, depth - 1, earlier);
  const Twin b = random_twin(random, grid, fields, depth - 1, earlier);
  const auto make = [&]() -> Twin {
    switch (random.between(0, 11)) {
      case 0:
        return least(a, b);
      case 1:
        return joined("/", a, greatest(b, constant_twin(0.3)),
                      [](double p, double q) { return p / q; });
      case 2:
        return joined("/", a, constant_twin(random.one_of({3.0, 8.0})),
                      [](double p, double q) { return p / q; });
      case 3:
        return {Term::apply("if", std::array{Term::apply("<", std::array{a.term, b.term}), -a.term,
                                             Term(0.7)}),
                [=](const auto& all, Cell cell) {
                  const double p = a.value(all, cell);
                  return p < b.value(all, cell) ? -p : 0.7;
                }};
      case 4:
      case 5:
      case 6:
        return joined("*", a, b, [](double p, double q) { return p * q; });
      case 7:
      case 8:
        return joined("-", a, b, [](double p, double q) { return p - q; });
      default:
        return joined("+", a, b, [](double p, double q) { return p + q; });
    }
  };
  return earlier.emplace_back(make());
}

void check_random_steps(Random& random, const GridSpec& spec, int count, const Blocking& blocking) {
  const Grid grid(world(), spec);
  std::vector<Field<double>> fields;
  std::vector<Serial> serial;
  for (int i = 0; i < count; ++i) {
    fields.push_back(patterned<double>(fmt::format("f{}", i), grid, 1, i));
    set_random_boundaries(random, fields.back(), serial.emplace_back(grid, 1, i));
  }
  const int written = random.between(1, count);
  std::vector<Twin> parts;
  std::vector<Twin> twins;
  std::vector<Assignment> outputs;
  for (int i = 0; i < written; ++i) {
    // A neighbor of its own makes the field one that is carried from step to step.
    const Offset offset = grid.stencil().offsets().front();
    const Twin own{Term::input(i).shifted(moved({}, offset)),
                   [=](const auto& all, Cell cell) { return all[i].at(moved(cell, offset)); }};
    twins.push_back(joined("mod", random_twin(random, grid, count, 4, parts), constant_twin(3),
                           [](double p, double q) { return p - q * std::floor(p / q); }));
    twins.back() = joined("-", twins.back(), own, [](double p, double q) { return p - q; });
    outputs.push_back({fields[i], {twins.back().term}});
  }
  const int steps = random.between(1, 5);
  fields.front().set_blocking(blocking);
  iterate({steps, 0.25}, stage(outputs, fields));

  for (int step = 0; step < steps; ++step) {
    const std::vector<Serial> before = serial;
    for (int i = 0; i < written; ++i) {
      serial[i].iterate(1,
                        [&](Serial::Around near) { return twins[i].value(before, near.cell()); });
    }
  }
  for (int i = 0; i < count; ++i) EXPECT_TRUE(serial[i].equals(fields[i])) << "field " << i;
}

TEST(RandomTerms, GiveTheBitsOfPlainLoops) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int dimension = 1 + seed % 3;
    const Stencil stencil = random.stencil(dimension, 2);
    const GridSpec spec = random_spec(random, stencil,
                                      dimension == 1   ? 300
                                      : dimension == 2 ? 12
                                                       : 4);
    check_random_steps(random, spec, random.between(1, 3), {.depth = random.between(1, 4)});
  }
}

TEST(RandomTerms, GiveThemInOneBuffer) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const GridSpec spec{.cells = {random.between(3, 20), 14, 7 * world().size()},
                        .stencil = seed % 2 == 0 ? von_neumann(3) : moore(3),
                        .dims = {1, 1, world().size()}};
    check_random_steps(random, spec, 1, {.depth = 3, .tile_bytes = 8000, .in_place = true});
  }
}

TEST(RandomTerms, GiveThemInRowsOfEveryLength) {
  const Communicator alone = world().split(world().rank());
  for (int cells = 1 + world().rank(); cells < 300; cells += world().size()) {
    const Grid grid = grid_of({cells}, alone);
    const Field<double> u = patterned<double>("u", grid);
    const Field<double> v = patterned<double>("v", grid, 1, 1);
    // Both are replaced in place, so a cell that is computed twice would show.
    sweep({{u, {Term::input(1) * 3}}, {v, {Term::input(0) + Term::input(1)}}}, {u, v});
    Serial first(grid);
    Serial second(grid, 1, 1);
    second.sweep([](auto a, auto b) { return a() + b(); }, first, second);
    first.sweep([](auto b) { return b() * 3; }, Serial(grid, 1, 1));
    EXPECT_TRUE(first.equals(u)) << cells;
    EXPECT_TRUE(second.equals(v)) << cells;
  }
}

}  // namespace
}  // namespace cartwright::testing
