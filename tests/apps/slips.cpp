// A solver on the driver that makes the slip that its case names. Without one, its only cell adds
// up the numbers of the steps, which a wall tells it.
#include <cartwright/driver.hpp>
#include <cartwright/grid/sweep.hpp>

#include <cmath>
#include <cstdlib>

using namespace cartwright;
using namespace cartwright::driver;

void solve(const Job& job) {
  const std::string slip = job.root.at("slip").word();
  if (slip == "call") std::ignore = job.root.at("slip").number();
  if (slip == "key") std::ignore = job.root.find("undeclared");
  const Grid grid(job.world, job.grid);
  const Field<float> sum("sum", grid);
  const Field<float> clock(slip == "name" ? "sum" : "clock", grid);
  clock.set_boundary(KOKKOS_LAMBDA(Ghost<float> ghost) { return static_cast<float>(ghost.step); });
  const auto add = KOKKOS_LAMBDA(float own, Near<float> near) { return own + near(-1); };
  FieldSolver solver{{sum, clock}, 1, [&] { sweep(sum, add, pointwise(sum), clock); }};
  if (slip == "advance")
    solver.advance = [step = std::exchange(solver.step, {})](std::int64_t) { step(); };
  if (slip == "result") solver.measure = [] { return Measurements{{"", "", "time", 1}}; };
  if (slip == "own") {
    const double product = job.root.at("parameters.x").number() * job.root.at("tables").number() *
                           job.root.at("lines").number();
    solver.measure = [=] { return Measurements{{"", "", "own", product}}; };
  }
  if (slip == "odd") {
    solver.measure = [&] {
      const auto step = static_cast<double>(sum.step());
      return Measurements{{"odd", "spike", "<i>", step == 12'345 ? 1.0 : 0.0, "<u>"},
                          {"odd", "gap", "<i>", step > 100 && step < 10'000 ? NAN : -1.0, "<u>"},
                          {"odd", "none", "huge", NAN},
                          {"odd", "both", "huge", step < 1 ? -1.7e308 : 1.7e308}};
    };
  }
  run_fields(job, solver);
}

int main(int argc, char** argv) {
  const Form slips =
      takes::word({"none", "call", "key", "name", "advance", "result", "own", "odd"});
  std::vector<Key> keys{{"slip", slips}, {"unread", takes::number()}};
  if (std::getenv("OWN_KEYS") != nullptr) {  // with the names of the driver's
    keys.insert(keys.end(), {{"parameters", takes::keys({{"x", takes::number()}})},
                             {"tables", takes::number()},
                             {"lines", takes::number()}});
  }
  return run_program(
      argc, argv,
      {.name = "slips", .description = "", .keys = keys, .fields = {"sum"}, .run = solve});
}
