#include "bench/device/run.hpp"
#include "support/mpi_test.hpp"

#include <cmath>

namespace cartwright::testing {
namespace {

using bench::DeviceCheck;

TEST(DeviceChecks, TheSolversMatchTheirClosedForms) {
  for (const DeviceCheck& check : bench::device_checks()) {
    for (const bool stages : {false, true}) {
      const int side = bench::least_checked_side + (stages ? 1 : 0);
      EXPECT_LE(check.solve(world().with_staging(stages), side).error, check.tolerance)
          << check.name << ", staging " << stages;
    }
  }
}

template <int Thousandths>
bench::SolvedProblem off_by(const Communicator& /*comm*/, int /*side*/) {
  return {Thousandths < 0 ? NAN : Thousandths / 1000.0, [](int count) { return count; }};
}

TEST(DeviceChecks, ThoseThatFailAreNamed) {
  const std::vector<DeviceCheck> checks{{"far", 0.01, 8, 16, off_by<11>},
                                        {"near", 0.01, 8, 16, off_by<9>},
                                        {"nan", 0.01, 8, 16, off_by<-1>}};
  bench::Options options;
  options.variants = {"far", "near", "nan"};
  options.sizes = {16};
  options.repeats = 1;
  EXPECT_THAT([&] { run_checks(world(), options, checks); }, fails_with<Error>("from far, nan on"));
}

}  // namespace
}  // namespace cartwright::testing
