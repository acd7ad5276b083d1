// Smaller snapshots, and those that are written in the background.

#include <cartwright/io/series.hpp>

#include "framework/io/files.hpp"
#include "framework/io/plain_file.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <thread>

namespace {

/// How the disk answers threads other than the main one.
enum class Disk { sound, stalled, broken };
std::atomic<Disk> disk = Disk::sound;
std::atomic<int> cores_of_writer = 0;

int allowed_cores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof(cores), &cores);
  return CPU_COUNT(&cores);
}

void set_disk(Disk state) {
  disk = state;
  disk.notify_all();
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int file) {
  if (gettid() != getpid()) {
    cores_of_writer = allowed_cores();
    disk.wait(Disk::stalled);
    if (disk == Disk::broken) {
      errno = EIO;
      return -1;
    }
  }
  return static_cast<int>(syscall(SYS_fsync, file));
}

namespace cartwright::testing {
namespace {

/// What `patterned` puts into every `stride`-th cell, in the order of a file.
template <class T>
std::vector<double> expected_values(const Grid& grid, int components, const SnapshotOptions& kept) {
  std::vector<double> values;
  for (const Cell cell : cells_of(grid.domain())) {
    if (cell.x % kept.stride + cell.y % kept.stride + cell.z % kept.stride != 0) continue;
    for (int component = 0; component < components; ++component) {
      const T value = pattern<T>(cell, component);
      const bool is_rounded = kept.single_precision && std::is_floating_point_v<T>;
      values.push_back(is_rounded ? static_cast<float>(value) : static_cast<double>(value));
    }
  }
  return values;
}

class Smaller : public ::testing::Test {
 protected:
  /// Checks the values through plain HDF5, and the bytes against those from one rank.
  void check(const GridSpec& spec, const SnapshotOptions& options) const {
    SCOPED_TRACE(fmt::format("{} axes, single {}, compress {}, stride {}", spec.cells.size(),
                             options.single_precision, options.compress, options.stride));
    const auto write = [&](const std::filesystem::path& to, const Grid& grid) {
      write_hdf5(to, {patterned<double>("u", grid, 3), patterned<std::int32_t>("n", grid)}, {},
                 options);
    };
    const Grid grid(world(), spec);
    write(path, grid);
    if (world().rank() == 0) {
      const PlainFile file(path);
      EXPECT_TRUE(file.dataset("/VTKHDF/CellData/u") == expected_values<double>(grid, 3, options));
      EXPECT_TRUE(file.dataset("/VTKHDF/CellData/n") ==
                  expected_values<std::int32_t>(grid, 1, options));
      write(folder / "alone.hdf", grid_of(spec.cells, Communicator(MPI_COMM_SELF)));
      EXPECT_TRUE(content_of(path) == content_of(folder / "alone.hdf"));
    }
  }

  const ScratchFolder folder;
  const std::filesystem::path path = folder / "fields.hdf";
};

// With the larger strides, some ranks have no cell in the file.
TEST_F(Smaller, OptionsAloneAndTogetherInEachDimension) {
  for (const GridSpec& spec : {GridSpec{.cells = {37}, .stencil = von_neumann(1)},
                               GridSpec{.cells = {13, 11}, .stencil = D2Q5},
                               GridSpec{.cells = {9, 7, 10}, .stencil = D3Q7}}) {
    check(spec, {.single_precision = true});
    check(spec, {.compress = true});
    check(spec, {.stride = 2});
    check(spec, {.single_precision = true, .compress = true, .stride = 6});
  }
  check({.cells = {13, 11}, .stencil = D2Q5}, {.stride = 1000});
}

// Parts reach across ranks, and the last is cut short: within a row, a plane and the box.
TEST_F(Smaller, SeveralPartsForEachArray) {
  if (world().size() != 3) GTEST_SKIP() << "one rank count is enough for so many cells";
  check({.cells = {180'001, 2}, .stencil = D2Q5, .dims = {3, 1}}, {.compress = true});
  check({.cells = {500, 401, 1}, .stencil = D3Q7, .dims = {1, 3, 1}}, {.compress = true});
  check({.cells = {61, 60, 110}, .stencil = D3Q7, .dims = {1, 1, 3}},
        {.single_precision = true, .compress = true});
  check({.cells = {61, 60, 110}, .stencil = D3Q7, .cuts = {{}, {}, {1, 109}}}, {.compress = true});
  check({.cells = {1001, 803}, .stencil = D2Q5, .cuts = {{1, 2}, {}}}, {.stride = 3});
  check({.cells = {1001, 803}, .stencil = D2Q5}, {.stride = 2});
}

TEST_F(Smaller, CellsKeepTheirCenters) {
  const Grid grid(world(), {.cells = {10, 8}, .stencil = D2Q5, .size = {5, 8}, .origin = {1, 2}});
  write_hdf5(path, {Field<double>("u", grid, {.components = 2, .at = At::faces})}, {},
             {.stride = 3});
  const PlainFile file(path);
  EXPECT_THAT(file.image_attribute("WholeExtent"), ElementsAre(0, 4, 0, 3, 0, 1));
  EXPECT_THAT(file.image_attribute("Origin"), ElementsAre(0.5, 1, 0));
  EXPECT_THAT(file.image_attribute("Spacing"), ElementsAre(1.5, 3, 1.5));
  EXPECT_THAT(file.dataset("/Cartwright/y"), ElementsAre(1, 4, 7, 10));
  EXPECT_EQ(file.dataset("/VTKHDF/CellData/u").size(), 4U * 3 * 2);
}

TEST_F(Smaller, ACompressedOneReadsBackUnlessItIsDamaged) {
  const Grid grid = grid_of({64, 48});
  write_hdf5(path, {patterned<double>("u", grid)}, {}, {.compress = true});
  EXPECT_TRUE(holds_pattern<double>(path, "u", grid));
  if (world().rank() == 0) {
    std::string bytes = content_of(path);
    bytes[bytes.size() / 2] ^= 1;
    std::ofstream(folder / "damaged") << bytes;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_THAT([&] { read_hdf5(folder / "damaged", Field<double>("u", grid)); },
              is_refused("cannot read"));
}

TEST_F(Smaller, BadOptionsAreRefused) {
  const Field<double> u("u", grid_of({16, 16}));
  EXPECT_THAT([&] { write_hdf5(path, {u}, {}, {.stride = 0}); }, is_refused("stride is 0"));
  EXPECT_THAT([&] { SnapshotSeries(path, "u", {.stride = -1}); }, is_refused("stride is -1"));
  if (world().size() == 1) return;
  EXPECT_THAT([&] { write_hdf5(path, {u}, {}, {.stride = 1 + world().rank()}); },
              is_refused("disagree on the snapshot's options"));
}

/// The parameter says whether to compress.
class Background : public ::testing::TestWithParam<bool> {
 protected:
  ~Background() override { set_disk(Disk::sound); }

  /// The first rank always has something to write.
  void set_first_ranks_disk(Disk state) const {
    if (grid.comm().rank() == 0) set_disk(state);
  }

  void expect_only_the_first_snapshot() const {
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_THAT(files_in(folder.path()), ElementsAre("fields.xmf", "fields_00000001.hdf"));
    EXPECT_THAT(content_of(folder / "fields.xmf"), ::testing::Not(HasSubstr("step 2")));
    EXPECT_TRUE(holds_pattern<double>(folder / "fields_00000001.hdf", "u", grid));
  }

  const ScratchFolder folder;
  const Grid grid = grid_of({96, 80});
  const Field<double> u = patterned<double>("u", grid);
  const SnapshotOptions options{.compress = GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Snapshot, Background, ::testing::Bool());

TEST_P(Background, AStalledDiskStopsNobodyAndShowsNoFile) {
  SnapshotSeries series(folder.path(), "fields", options);
  set_first_ranks_disk(Disk::stalled);
  series.start({u}, {1, 0.5});
  write_pattern(u, 5);
  for (int look = 0; look < 5; ++look) EXPECT_FALSE(series.test());
  EXPECT_FALSE(std::filesystem::exists(series.path_of(1)));
  EXPECT_FALSE(std::filesystem::exists(folder / "fields.xmf"));
  MPI_Barrier(MPI_COMM_WORLD);
  set_disk(Disk::sound);
  while (!series.test()) std::this_thread::yield();
  expect_only_the_first_snapshot();
}

TEST_P(Background, GivesTheSameFilesAsWaiting) {
  {
    SnapshotSeries started(folder / "started", "fields", options);
    SnapshotSeries written(folder / "written", "fields", options);
    for (int step = 0; step < 3; ++step) {
      const Field<float> passing = patterned<float>("v", grid, 3 - step, step);
      started.start({passing, u}, {step, 0.1 * step});
      written.write({passing, u}, {step, 0.1 * step});
    }
  }
  ASSERT_EQ(files_in(folder / "started"), files_in(folder / "written"));
  for (const std::string& name : files_in(folder / "written"))
    EXPECT_TRUE(content_of(folder / "started" / name) == content_of(folder / "written" / name));
}

TEST_P(Background, OneRanksFailureReachesAllAndLosesNothingEarlier) {
  SnapshotSeries series(folder.path(), "fields", options);
  series.write({u}, {1, 0});
  set_first_ranks_disk(Disk::broken);
  series.start({u}, {2, 0});
  EXPECT_THAT([&] { series.start({u}, {3, 0}); },
              fails_with<Error>("fields_00000002.hdf", "Input/output error"));
  EXPECT_TRUE(series.test());
  expect_only_the_first_snapshot();
}

TEST_P(Background, AFolderThatVanishes) {
  SnapshotSeries series(folder / "gone", "fields", options);
  series.start({u}, {1, 0});
  if (world().rank() == 0) std::filesystem::rename(folder / "gone", folder / "moved");
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_THAT([&] { series.wait(); }, fails_with<Error>("fields_00000001.hdf", "No such file"));
}

TEST_P(Background, AnExceptionDropsTheSnapshotThatIsUnderWay) {
  const auto fail = [&] {
    SnapshotSeries series(folder.path(), "fields", options);
    series.start({u}, {1, 0});
    series.start({u}, {2, 0});
    throw Error("the user's");
  };
  EXPECT_THAT(fail, fails_with<Error>("the user's"));
  expect_only_the_first_snapshot();
}

TEST_P(Background, TheThreadIsNotBoundToItsRanksCore) {
  cpu_set_t before;
  sched_getaffinity(0, sizeof(before), &before);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof(one), &one);
  cores_of_writer = 0;
  SnapshotSeries series(folder.path(), "fields", options);
  series.start({u}, {1, 0});
  series.wait();
  EXPECT_EQ(allowed_cores(), 1);
  sched_setaffinity(0, sizeof(before), &before);
  if (grid.comm().rank() != 0) return;
  EXPECT_GE(cores_of_writer, CPU_COUNT(&before));
}

TEST(BackgroundAsInTheManual, WritesEachState) {
  const ScratchFolder scratch;
  const std::filesystem::path& folder = scratch.path();
  const Field<double> u = patterned<double>("u", grid_of({32, 24}));
  int state = 0;
  const auto take_steps = [&] { write_pattern(u, ++state); };

  SnapshotSeries series(folder, "fields", {.single_precision = true, .compress = true});
  for (int step = 1; step <= 30; ++step) {
    take_steps();
    if (step % 10 == 0) series.start({u}, {.step = step, .time = 0.1 * step});
    series.test();
  }
  series.wait();

  for (const int step : {10, 20, 30}) {
    const std::vector<double> values =
        PlainFile(series.path_of(step)).dataset("/VTKHDF/CellData/u");
    EXPECT_EQ(values.at(0), static_cast<float>(pattern<double>({}, step)));
  }
}

}  // namespace
}  // namespace cartwright::testing
