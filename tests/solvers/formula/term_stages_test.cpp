// Terms in stages, schemes, reductions and walls, against closed forms and compiled kernels.

#include <cartwright/solvers/term_stages.hpp>

#include <cartwright/grid/random.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/runge_kutta.hpp>

#include "framework/serial_field.hpp"

#include <numbers>

namespace cartwright::testing {
namespace {

Term term_in(const Grid& grid, const std::string& text, int order = 2) {
  return Term::parse(text, {{"u", "v"}, grid.dimension(), order, grid.stencil()});
}

std::vector<double> all_of(const Field<double>& field, int component = 0) {
  return gather(field, field.domain(component), component);
}

double error_of(const std::string& formula, const std::string& exact, int order, int cells) {
  constexpr double turn = 2 * std::numbers::pi;
  const Grid grid(world(), {.cells = {cells, cells * 3 / 2},
                            .stencil = von_neumann(2, 7),
                            .periodic = {true, true},
                            .size = {turn, turn}});
  const Field<double> u("u", grid);
  sweep({{u, {term_in(grid, "sin(x)*cos(y)")}}});
  return reduce(op::max, term_in(grid, fmt::format("abs({} - ({}))", formula, exact), order), {u});
}

TEST(Terms, DerivativesHaveTheirOrder) {
  const std::pair<const char*, const char*> derivatives[] = {
      {"d_dx(u)", "cos(x)*cos(y)"},
      {"d_dy(u^2)", "-sin(x)^2*sin(2*y)"},
      {"d2_dy2(u)", "-u"},
      {"laplace(u)", "-2*u"},
      {"div_grad(2 + cos(x), u)", "-2*u*(2 + cos(x)) - u*cos(x)"}};
  for (const auto& [formula, exact] : derivatives) {
    for (const int order : {2, 4, 6, 8}) {
      EXPECT_NEAR(
          std::log2(error_of(formula, exact, order, 24) / error_of(formula, exact, order, 48)),
          order, 0.2)
          << formula;
    }
  }
}

struct Decay {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> u, Near<double> v) const {
    return 0.3 * (u(1, 0) - u(0, -1)) - u() * v() + u.time();
  }
};

struct Growth {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> u, Near<double> v) const {
    return u(-1, 0) - v() / 3;
  }
};

TEST(Terms, SchemesGiveTheBitsOfCompiledKernels) {
  const Grid grid = grid_of({37, 16});
  for (const Scheme scheme : {Scheme::ssp_rk2, Scheme::ssp_rk3, Scheme::rk4}) {
    const Field<double> u = patterned<double>("u", grid);
    const Field<double> v = patterned<double>("v", grid, 1, 1);
    const Field<double> p = patterned<double>("p", grid);
    const Field<double> q = patterned<double>("q", grid, 1, 1);
    iterate({5, 0.01}, runge_kutta(scheme,
                                   {{u, {term_in(grid, "0.3*(u[1,0] - u[0,-1]) - u*v + t")}},
                                    {v, {term_in(grid, "u[-1,0] - v/3")}}},
                                   {u, v}));
    const auto first = rate_of(p, Decay{}, p, q);
    const auto second = rate_of(q, Growth{}, p, q);
    iterate({5, 0.01}, scheme == Scheme::rk4       ? rk4(first, second)
                       : scheme == Scheme::ssp_rk3 ? ssp_rk3(first, second)
                                                   : ssp_rk2(first, second));
    EXPECT_EQ(all_of(u), all_of(p));
    EXPECT_EQ(all_of(v), all_of(q));
    EXPECT_EQ(v.time(), q.time());
  }
}

TEST(Terms, SchemesHaveTheirOrderWithAStageBefore) {
  const Grid grid = grid_of({16});
  const auto error = [&](Scheme scheme, int steps) {
    const Field<double> u("u", grid);
    const Field<double> v("v", grid);
    sweep({{u, {1}}});
    const Stages before{stage({{v, {term_in(grid, "u*cos(t)")}}}, {u})};
    iterate({steps, 1.0 / steps}, runge_kutta(scheme, {{u, {term_in(grid, "v")}}}, {u, v}, before));
    return std::fabs(reduce(op::max, u) - std::exp(std::sin(1.0)));
  };
  int order = 0;
  for (const Scheme scheme : {Scheme::euler, Scheme::ssp_rk2, Scheme::ssp_rk3, Scheme::rk4})
    EXPECT_NEAR(std::log2(error(scheme, 64) / error(scheme, 128)), ++order, 0.1);
}

TEST(Terms, AModeDecaysAsTheManualHasIt) {
  const Grid grid(world(), {.cells = {16, 16}, .stencil = D2Q5, .size = {1, 1}});
  const Field<double> u("u", grid);
  const TermNames names{.fields = {"u"}, .dimension = grid.dimension()};
  sweep({{u, {Term::parse("sin(pi*x)*sin(pi*y)", names)}}});
  set_wall(u, {}, Prescribed::value, 0);
  const Term rate = Term::parse("0.01*laplace(u)", names);
  iterate({100, 0.01}, runge_kutta(Scheme::rk4, {{u, {rate}}}, {u}));
  const Term exact = Term::parse("sin(pi*x)*sin(pi*y)*exp(-0.01*t*1024*(1 - cos(pi/16)))", names);
  EXPECT_LT(reduce(op::max, Term::apply("abs", std::array{Term::input(0) - exact}), {u}), 1e-12);
}

TEST(Terms, EachStageSeesTheStartOfTheStep) {
  const Grid grid = grid_of({16});
  const Field<double> u("u", grid);
  const Field<double> v("v", grid);
  iterate({3, 0.5}, stage({{u, {term_in(grid, "u[1] + dt")}}}, {u}),
          stage({{v, {term_in(grid, "100*u + t") + 10 * Term::step()}}}, {u}));
  EXPECT_THAT(all_of(v), Each(171));
}

TEST(Terms, RandomNumbersAreThoseOfTheCellAndTheStep) {
  const Grid grid(world(), {.cells = {2100, 3}, .stencil = D2Q5, .periodic = {true, false}});
  const Field<double> u("u", grid);
  iterate(2, stage({{u, {Term::input(0) + Term::uniform_random(7).shifted({1, 0, 0})}}}, {u}));
  std::vector<double> expected;
  for (Cell cell : cells_of(grid.domain())) {
    cell.x = (cell.x + 1) % 2100;
    expected.push_back(CellRandom(7).uniform(cell, 0) + CellRandom(7).uniform(cell, 1));
  }
  EXPECT_EQ(all_of(u), expected);
  EXPECT_EQ(reduce(op::sum, Term::cell_index(0), {u}), 3 * 2099 * 1050);
  EXPECT_NEAR(reduce(op::sum, term_in(grid, "random_normal()^2"), {u}) / 6300, 1, 0.06);
  EXPECT_LT(reduce(op::min, term_in(grid, "random() - random()"), {u}), -0.9);
}

TEST(Terms, ComponentsLieAtTheirOwnPlaces) {
  const Grid grid = grid_of({16, 8});
  const Field<double> u("u", grid, {.components = 2, .at = At::faces});
  const Term place = term_in(grid, "x + 100*y");
  sweep({{u, {place, place}}});
  EXPECT_EQ(all_of(u, 0).back(), 16 + 750);
  EXPECT_EQ(all_of(u, 1).back(), 15.5 + 800);
}

TEST(Terms, WallsAndTablesKeepALinearSolutionExact) {
  FormulaNames definitions;
  definitions.add("ramp", Table({{0, 0}, {8, 16}}));
  const Grid grid = grid_of({16, 12});
  const auto term = [&](const char* text) {
    return Term::parse(text, {.fields = {"u"}, .dimension = 2, .names = &definitions});
  };
  const Field<double> u("u", grid);
  sweep({{u, {term("3*x - y")}}});
  set_wall(u, {}, Prescribed::value, term("(3 + t)*x - y + ramp(t)"));
  set_wall(u, Face::x_min, Prescribed::gradient, term("-3 - t"));
  set_wall(u, Face::y_max, Prescribed::gradient, -1);
  u.set_blocking({.depth = 3});
  iterate({10, 0.125},
          runge_kutta(Scheme::ssp_rk3, {{u, {term("laplace(u) + x + ramp(1)")}}}, {u}));
  EXPECT_LT(reduce(op::max, term("abs(u - (4.25*x - y + ramp(t)))"), {u}), 1e-12);
}

TEST(Terms, OneFieldIsSteppedInOneBuffer) {
  const Grid grid(
      world(),
      {.cells = {16, 12, 8 * world().size()}, .stencil = D3Q7, .dims = {1, 1, world().size()}});
  const Field<double> u("u", grid);
  const Field<double> v("v", grid);
  v.set_blocking({.depth = 2, .in_place = true});
  iterate(4, runge_kutta(Scheme::euler, {{v, {term_in(grid, "u*laplace(v)")}}}, {u, v}));
  EXPECT_EQ(v.last_blocking().in_place, !detail::on_gpu);
}

TEST(Terms, UnfitStagesAreRefused) {
  const Grid grid = grid_of({16, 8});
  const Field<double> u("u", grid);
  const auto setting = [&](const Term& term) { return [=] { sweep({{u, {term}}}, {u}); }; };
  const Term own = Term::input(0);
  EXPECT_THAT(setting(own.shifted({1, 1, 0})), is_refused("u[1,1]", "outside the grid's stencil"));
  EXPECT_THAT(setting(own.shifted({0, 0, 1})), is_refused("no axis z"));
  EXPECT_THAT(setting(own.shifted({1, 0, 0})), is_refused("cannot write the field 'u'"));
  EXPECT_THAT(setting(Term::dt()), is_refused("has no dt"));
  EXPECT_THAT(setting(Term::input(1)), is_refused("the input 1"));
  EXPECT_THAT(setting(Term::input(0, 1)), is_refused("the component 1"));
  EXPECT_THAT([&] { sweep({{u, {1, 2}}}); }, is_refused("has 1 components"));
  EXPECT_THAT([&] { set_wall(u, {}, Prescribed::value, own); }, is_refused("not on a field"));
}

}  // namespace
}  // namespace cartwright::testing
