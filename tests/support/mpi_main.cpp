#include "support/world.hpp"

#include <cartwright/comm/environment.hpp>

#include <gmock/gmock.h>

#include <cstdio>

namespace cartwright::testing {
namespace {

const Environment* environment = nullptr;

/// Prints at once, since a failure on one rank may leave the job hanging.
class FailurePrinter : public ::testing::EmptyTestEventListener {
  void OnTestStart(const ::testing::TestInfo& test) override {
    test_ = std::string(test.test_suite_name()) + "." + test.name();
  }

  void OnTestPartResult(const ::testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "[rank %d] %s:%d: failure in %s\n%s\n", world().rank(),
                 result.file_name() == nullptr ? "unknown file" : result.file_name(),
                 result.line_number(), test_.c_str(), result.message());
  }

  std::string test_;
};

int run_tests(int argc, char** argv) {
  const Environment started(argc, argv);
  environment = &started;
  ::testing::InitGoogleMock(&argc, argv);
  if (world().rank() != 0) {
    ::testing::TestEventListeners& listeners = ::testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    delete listeners.Release(listeners.default_xml_generator());
    listeners.Append(new FailurePrinter);
  }
  // A filter that matches nothing must not pass.
  const bool passed =
      RUN_ALL_TESTS() == 0 && ::testing::UnitTest::GetInstance()->test_to_run_count() > 0;
  int failed_ranks = passed ? 0 : 1;
  MPI_Allreduce(MPI_IN_PLACE, &failed_ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (failed_ranks > 0 && world().rank() == 0) {
    std::printf("[  FAILED  ] on %d of %d ranks\n", failed_ranks, world().size());
  }
  return failed_ranks > 0 ? 1 : 0;
}

}  // namespace

const Communicator& world() { return environment->world(); }

}  // namespace cartwright::testing

int main(int argc, char** argv) { return cartwright::testing::run_tests(argc, argv); }
