// Starts a snapshot in FOLDER, says whether its file is there, and never waits for it.
// Usage: started_snapshot FOLDER sound|vanishing|threadless
#include <cartwright/comm/environment.hpp>
#include <cartwright/io/series.hpp>

#include <iostream>

int main(int argc, char** argv) {
  using namespace cartwright;
  if (argc != 3) return 2;
  const std::string folder = argv[1];
  const std::string mode = argv[2];
  int level = MPI_THREAD_SINGLE;
  if (mode == "threadless") MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &level);
  {
    const Environment env(argc, argv);
    const Grid grid(env.world(), {.cells = {16, 8}, .stencil = D2Q5});
    SnapshotSeries series(folder);
    series.start({Field<double>("u", grid)}, {});
    if (env.world().rank() == 0) {
      std::cout << (std::filesystem::exists(series.path_of(0)) ? "there" : "under way") << '\n';
      if (mode == "vanishing") std::filesystem::rename(folder, folder + ".moved");
    }
  }
  if (mode == "threadless") MPI_Finalize();
}
