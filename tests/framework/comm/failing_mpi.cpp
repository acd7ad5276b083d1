// Jobs in which MPI fails on rank 1 alone, in a program that has asked for errors to be returned.
// The first argument chooses the failure. expect_ending.cmake judges the outcome.

#include <cartwright/comm/environment.hpp>

#include <cstdio>
#include <string_view>
#include <vector>

using namespace cartwright;

namespace {

bool spoils_votes = false;

/// Open MPI has 65,535 and MPICH 2,048.
void leave_communicators(int spare) {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  std::vector<MPI_Comm> taken;
  for (MPI_Comm copy = MPI_COMM_NULL; MPI_Comm_dup(MPI_COMM_SELF, &copy) == MPI_SUCCESS;) {
    taken.push_back(copy);
    if (taken.size() < 100'000) continue;
    std::puts("this MPI does not run out of communicators");
    std::fflush(stdout);
    MPI_Abort(MPI_COMM_WORLD, 0);
  }
  for (int i = 1; i <= spare; ++i) MPI_Comm_free(&taken[taken.size() - i]);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): MPI libraries differ
extern "C" int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type,
                             MPI_Op op, MPI_Comm comm) {
  if (spoils_votes && op == MPI_LAND) type = MPI_DATATYPE_NULL;
  return PMPI_Allreduce(send, receive, count, type, op, comm);
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the Environment reports it
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  const Environment environment(argc, argv);
  const Communicator line = environment.world().with_naming(CartesianNaming({3}, {true}));
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  const bool fails = line.rank() == 1;
  if (scenario == "no_communicator_to_adopt") {
    if (fails) leave_communicators(0);
    Communicator(MPI_COMM_WORLD).barrier();
  }
  if (scenario == "too_few_communicators" && fails) leave_communicators(3);
  const Communicator graph = line.make_graph(D1Q3);
  spoils_votes = scenario == "failed_vote_on_shared_memory" && fails;
  int sum = 0;
  graph.allreduce_init(1, sum, op::sum).start();
}
