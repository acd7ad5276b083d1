// Asks which algorithm a broadcast gets, and forces another for a sum. To see the choice change:
//   CARTWRIGHT_NODES=1x2/1x2 mpirun -n 4 example-sites
#include <cartwright/comm/environment.hpp>

#include <iostream>

using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Communicator& world = env.world();
  std::vector<double> table(100'000, world.rank() == 0 ? 0.5 : 0.0);

  world.bcast(table);
  const Explanation why = world.explain({"bcast", table.size() * sizeof(double)});
  if (world.rank() == 0) std::cout << why.algorithm << ": " << why.reason << '\n';

  world.with_algorithm("ring").allreduce(table, table, op::sum);
  if (world.rank() == 0) std::cout << "sum " << table.back() << '\n';
}
