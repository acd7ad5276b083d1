// The variables are as Slurm sets them. tests/slurm has the real thing.

#include <cartwright/mapping/mpi.hpp>

#include "support/mpi_test.hpp"

#include <array>

namespace cartwright::testing {
namespace {

// While it is set, each rank is a node of its own.
bool are_ranks_apart = false;

/// Whether rank 0 at the first address and the others at the second are found to be in one site.
/// An address is the switches and the node's name.
bool share_a_site(const std::array<std::string, 2>& first, const std::array<std::string, 2>& second,
                  bool is_node_named = true) {
  const auto& [switches, node] = world().rank() == 0 ? first : second;
  const ScopedVariable address("SLURM_TOPOLOGY_ADDR", switches + node);
  const ScopedVariable name("SLURMD_NODENAME", is_node_named ? node : "");
  are_ranks_apart = true;
  const Machine machine = detect_machine(MPI_COMM_WORLD);
  are_ranks_apart = false;
  return machine.location(0).site == machine.location(1).site;
}

TEST(Switches, AreTheSitesWhateverDotsTheNamesHold) {
  EXPECT_TRUE(share_a_site({"top.leaf1.", "n1"}, {"top.leaf1.", "n2"}));
  EXPECT_FALSE(share_a_site({"top.leaf1.", "n1"}, {"top.leaf2.", "n2"}));
  EXPECT_TRUE(share_a_site({"top.leaf1.", "n1.example.org"}, {"top.leaf1.", "n2.example.org"}));
  EXPECT_FALSE(share_a_site({"top.leaf.1.", "n1.example.org"}, {"top.leaf.2.", "n2"}));
  EXPECT_TRUE(share_a_site({"", "n1.example.org"}, {"", "n2.example.org"}));
  EXPECT_TRUE(share_a_site({"leaf1.", "n1"}, {"leaf1.", "n2"}, /*is_node_named=*/false));
  EXPECT_FALSE(share_a_site({"leaf1.", "n1"}, {"leaf2.", "n2"}, /*is_node_named=*/false));
}

}  // namespace
}  // namespace cartwright::testing

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): MPI libraries differ
extern "C" int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info,
                                   MPI_Comm* made) {
  if (cartwright::testing::are_ranks_apart) return PMPI_Comm_dup(MPI_COMM_SELF, made);
  return PMPI_Comm_split_type(comm, type, key, info, made);
}
