// Ways for a job to end, chosen by the first argument. expect_ending.cmake judges the outcome.

#include <cartwright/comm/environment.hpp>
#include <cartwright/comm/group.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

#include <cstdio>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

using namespace cartwright;

namespace {

int inside_a_host_program(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const std::terminate_handler handler = std::get_terminate();
  double sum = 0;
  for (int round = 0; round < 2; ++round) {
    const Environment environment(argc, argv);
    const Field<double> u("u", Grid(environment.world(), {.cells = {12}, .stencil = D1Q3}));
    fill(u, 1);
    sum += reduce(op::sum, u);
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);  // aborts if MPI was ended
  if (!Kokkos::is_initialized() || std::get_terminate() != handler) return 1;
  if (rank == 0) std::printf("the host goes on after a sum of %g\n", sum);
  Kokkos::finalize();
  MPI_Finalize();
  return 0;
}

int error_on_all_caught_outside(int argc, char** argv) {
  int rank = 0;
  try {
    const Environment environment(argc, argv);
    rank = environment.world().rank();
    throw Error("it diverged");
  } catch (const Error& error) {
    if (rank != 0) return 0;
    std::printf("caught: %s\n", error.what());
    return 5;
  }
}

int kokkos_arguments() {
  std::string words[] = {"program", "--help", "--kokkos-disable-warnings", "last"};
  char* argv[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  int argc = 4;
  const Environment environment(argc, argv);
  if (argc != 3 || argv[3] != nullptr) return 1;
  if (environment.world().rank() == 0) std::printf("left: %s %s\n", argv[1], argv[2]);
  return 0;
}

/// Open MPI writes past the end of the receive buffer, so more memory follows it here.
void receive_too_long_a_message(const Communicator& world) {
  std::vector<char> data(100000);
  if (world.rank() == 0) world.send(data, 1);
  if (world.rank() == 1) world.recv(std::span(data).first(50000), 0);
}

struct Singer {
  void sing() { throw std::runtime_error("out of tune"); }
};

void fail_in_a_group(const Communicator& world, std::string_view scenario) {
  const Group<Singer> choir(world);
  const auto sing = choir.stub<&Singer::sing>().on(2);
  if (scenario == "exception_in_a_member" && world.rank() == 0) sing();
  if (scenario == "exception_in_a_discarded_call" && world.rank() == 0) sing.discarded()();
  if (scenario == "exception_past_a_group" && world.rank() == 1)
    throw std::runtime_error("only here");
  world.barrier();
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that is what is tested
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  if (scenario == "inside_a_host_program") return inside_a_host_program(argc, argv);
  if (scenario == "error_on_all_caught_outside") return error_on_all_caught_outside(argc, argv);
  if (scenario == "kokkos_arguments") return kokkos_arguments();

  const Environment environment(argc, argv);
  const Communicator& world = environment.world();
  const Field<double> alive("alive", Grid(world, {.cells = {12}, .stencil = D1Q3}));
  if (scenario == "input_error_on_all") Grid(world, {.cells = {2}, .stencil = D1Q3});
  if (scenario == "error_on_all_reported") return environment.report(Error("it diverged"));
  if (scenario == "exception_on_one" && world.rank() == 1) throw std::runtime_error("only here");
  if (scenario == "input_error_on_one" && world.rank() == 2) throw InputError("only here");
  if (scenario == "unknown_exception_on_one" && world.rank() == 1) throw 42;
  try {
    if (scenario.starts_with("exception_in_a") || scenario == "exception_past_a_group")
      fail_in_a_group(world, scenario);
  } catch (const std::exception& failure) {
    return environment.report(failure);
  }
  if (scenario == "too_long_a_message") receive_too_long_a_message(world);
  if (scenario.ends_with("bcast")) {
    for (int call = 0; call < first_checked_calls; ++call) world.barrier();
    const int too_few = scenario == "empty_for_bcast" ? 0 : 2;
    std::vector<int> data(world.rank() == 1 ? too_few : 3);
    world.bcast(data);
  }
  if (scenario == "late_disagreement") {
    const Communicator part = world.split(0);
    for (int call = 0; call < first_checked_calls; ++call) part.barrier();
    std::vector<int> data(world.rank() == 1 ? 4 : 3);
    part.bcast(data);
  }
  if (scenario == "early_end" && world.rank() == 1) return 0;
  if (scenario == "too_long_for_a_released_handle") {
    int room = 0;
    if (world.rank() == 0) world.send(std::vector{1, 2}, 1);
    Request request = world.irecv(room, world.rank() == 1 ? 0 : no_rank);
    MPI_Request handle = request.release_handle();
    MPI_Wait(&handle, MPI_STATUS_IGNORE);
  }
  if (scenario == "different_roots") {
    int value = 0;
    world.bcast(value, world.rank());
  }
  // The others wait for the rank that failed.
  return world.allreduce(0, op::sum);
}
