// What the text of a term reads and costs, and how its mistakes are refused.

#include <cartwright/solvers/term.hpp>

#include "support/errors.hpp"

namespace cartwright::testing {
namespace {

const TermNames plane{.fields = {"u", "Velocity", "T"}, .dimension = 2};

TermSummary summary_of(const std::vector<std::string>& texts, const TermNames& names = plane) {
  std::vector<Term> terms;
  terms.reserve(texts.size());
  for (const std::string& text : texts) terms.push_back(Term::parse(text, names));
  return summarize(terms);
}

auto parsing(const std::string& text, const TermNames& names = plane) {
  return [=] { return Term::parse(text, names, "rates.u"); };
}

TEST(TermText, TheStencilIsWhatIsRead) {
  const TermSummary summary = summary_of({"U[1, 0] + velocity[-2,+1] * T", "d_dy(u) + t"});
  EXPECT_THAT(summary.stencil(2)->offsets(),
              ElementsAre(Offset{-2, 1}, Offset{0, -1}, Offset{0, 1}, Offset{1, 0}));
  EXPECT_THAT(summary.stencil(2, 1)->offsets(), ElementsAre(Offset{-2, 1}));
  EXPECT_FALSE(summary.stencil(2, 2));
  EXPECT_TRUE(summary.has_time);
  EXPECT_FALSE(summary.has_random);
  EXPECT_EQ(summary_of({"laplace(laplace(u))"}).stencil(2)->offsets(), von_neumann(2, 2).offsets());
  EXPECT_EQ(summary_of({"laplace(u)"}, {{"u"}, 3, 8}).stencil(3)->size(), 24);
}

TEST(TermText, WhatIsCommonOrUniformCostsNothingMore) {
  EXPECT_EQ(summary_of({"u*T^2"}).operations, 2);
  EXPECT_EQ(summary_of({"1 - u*T^2", "T*T*u + 2"}).operations, 4);
  EXPECT_EQ(summary_of({"u * (exp(-t) * sin(y) / dx^2)"}).operations, 1);
  EXPECT_EQ(summary_of({"random() - random()"}).operations, 1);
  EXPECT_TRUE(summary_of({"random_normal()"}).has_random);
}

TEST(TermText, DefinitionsHideBuiltInWords) {
  FormulaNames definitions;
  definitions.add("dt", 0.25);
  definitions.add("n", 2.0);
  const TermNames names{.fields = {"u"}, .dimension = 1, .names = &definitions};
  EXPECT_EQ(Term::parse("4*dt", names).constant(), 1);
  EXPECT_EQ(summary_of({"u[-n]"}, names).reads.front().offset.x, -2);
  EXPECT_THAT([&] { names.check_new_field("N"); }, is_refused("taken by a parameter"));
  EXPECT_THAT([&] { names.check_new_field("U"); }, is_refused("taken by another field"));
  EXPECT_THAT([&] { names.check_new_field("t"); }, is_refused("the time"));
  EXPECT_THAT([&] { names.check_new_field("Laplace"); }, is_refused("meaning of its own"));
  EXPECT_NO_THROW(names.check_new_field("T"));
}

TEST(TermText, MistakesAreNamed) {
  EXPECT_THAT(parsing("laplac(u)"), is_refused("character 1", "did you mean 'laplace'"));
  EXPECT_THAT(parsing("2*velocty"), is_refused("character 3", "did you mean 'Velocity'"));
  for (const char* text : {"u(1,0)", "u[1]", "u[1,0,0]", "u[0.5,0]", "u[x,0]", "u[1e300,0]"})
    EXPECT_THAT(parsing(text), is_refused("write a neighbor as u[1,0]")) << text;
  for (const char* text : {"d_dz(u)", "u*z"})
    EXPECT_THAT(parsing(text), is_refused("no axis z")) << text;
  for (const char* text : {"du/dx", "u_xx", "d2u", "d3_dx3(u)", "grad(u)"})
    EXPECT_THAT(parsing(text), is_refused("derivatives are d_dx(u)")) << text;
  EXPECT_THAT(parsing("u(1 - u)"), is_refused("multiply with *"));
  EXPECT_THAT(parsing("u[i + 1, j]"), is_refused("only the offset", "u[1,0]"));
  EXPECT_THAT(parsing("u - mean(u)"), is_refused("only the cells nearby"));
  EXPECT_THAT(parsing("sech(u)"), is_refused("1/cosh(a)"));
  EXPECT_THAT(parsing("u > 0 & u < 1"), is_refused("'and'"));
  EXPECT_THAT(parsing("u % 2"), is_refused("mod(a, b)"));
  EXPECT_THAT(parsing("if(u = 1, 0, 1)"), is_refused("=="));
  EXPECT_THAT(parsing("around(u)"), is_refused("stencil: moore"));
  EXPECT_THAT(parsing("random(1)"), is_refused("0 arguments"));
  EXPECT_THAT(parsing("1/0"), is_refused("not a finite number"));
  EXPECT_THAT(parsing("T", {{"u"}, 2}), is_refused("no field T"));
  const auto outside = parsing("u[1,1]", {{"u"}, 2, 2, Stencil(D2Q5)});
  EXPECT_THAT(outside, is_refused("u[1,1]", "outside the stencil D2Q5"));
  EXPECT_EQ(refusal_of(outside).setting(), "rates.u");
}

TEST(TermText, LimitsHold) {
  EXPECT_NO_THROW(parsing("u[15,-15]")());
  EXPECT_THAT(parsing("d_dy(u[0,-15])"), is_refused("15 cells away", "16 along y"));
  std::string nested = "u";
  for (int i = 0; i < 12; ++i) nested.insert(0, "laplace(").append(")");
  EXPECT_THAT(parsing(nested, {{"u"}, 3}), is_refused("50000 operations"));
  std::string powers = "u";
  for (int i = 0; i < 50; ++i) powers.insert(0, "(").append(")^8");
  EXPECT_NO_THROW(parsing("div_grad(" + powers + ", u)")());
  std::string longest = "u";
  while (longest.size() < 9'999) longest += "+u";
  EXPECT_EQ(summary_of({longest}).operations, 4'999);
  EXPECT_THAT(parsing(longest + "+u"), is_refused("10000 characters"));
  const auto chain = [] {
    Term sum = Term::input(0);
    for (int i = 0; i <= Term::longest_chain; ++i) sum = sum + 1;
  };
  EXPECT_THAT(chain, is_refused("5000 operations in a row"));
}

}  // namespace
}  // namespace cartwright::testing
