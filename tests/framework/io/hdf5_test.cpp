#include <cartwright/grid/gather.hpp>
#include <cartwright/io/hdf5.hpp>

#include "framework/io/files.hpp"
#include "framework/io/plain_file.hpp"
#include "framework/serial_field.hpp"

#include <hdf5.h>

namespace cartwright::testing {
namespace {

using Path = std::filesystem::path;

class Hdf5 : public ::testing::Test {
 protected:
  const ScratchFolder folder;
  const Path path = folder / "fields.hdf";
};
using Repeatedly = Hdf5;

TEST_F(Hdf5, PlainHdf5FindsTheValuesWithXFastestAndComponentsSideBySide) {
  const Grid grid(world(),
                  {.cells = {9, 4, 2}, .stencil = D3Q7, .size = {9, 2, 4}, .origin = {1, 2, 3}});
  write_hdf5(path, patterned<float>("v", grid, 3));
  if (world().rank() != 0) return;
  const PlainFile file(path);
  std::vector<double> expected;
  for (const Cell cell : cells_of(grid.domain())) {
    for (const int component : {0, 1, 2}) expected.push_back(pattern<float>(cell, component));
  }
  EXPECT_EQ(file.dataset("/VTKHDF/CellData/v"), expected);
  EXPECT_THAT(file.image_attribute("WholeExtent"), ElementsAre(0, 9, 0, 4, 0, 2));
  EXPECT_THAT(file.image_attribute("Origin"), ElementsAre(1, 2, 3));
  EXPECT_THAT(file.image_attribute("Spacing"), ElementsAre(1, 0.5, 2));
  EXPECT_THAT(file.dataset("/Cartwright/y"), ElementsAre(2, 2.5, 3, 3.5, 4));
}

TEST_F(Hdf5, FieldsOfAnyTypeReadBackOnOtherRankCounts) {
  const DeclaredNodes nodes;
  for (const std::vector<int>& cells : {std::vector{23}, {7, 5}, {5, 9, 6}}) {
    const Grid grid = grid_of(cells);
    write_hdf5(path,
               {patterned<double>("d", grid), patterned<float>("f", grid, 3),
                patterned<std::int64_t>("i", grid, 2), patterned<bool>("b", grid)},
               {.step = 1L << 40, .time = 0.1});
    const std::optional<Communicator> readers = fewer_ranks();
    if (!readers) continue;
    const Grid other = grid_of(cells, *readers);
    EXPECT_TRUE(holds_pattern<double>(path, "d", other));
    EXPECT_TRUE(holds_pattern<float>(path, "f", other, 3));
    EXPECT_TRUE(holds_pattern<std::int64_t>(path, "i", other, 2));
    EXPECT_TRUE(holds_pattern<bool>(path, "b", other));
    const Moment moment = read_hdf5(path, Field<double>("renamed", other), "d");
    EXPECT_EQ(moment.step, 1L << 40);
    EXPECT_EQ(moment.time, 0.1);
  }
}

TEST_F(Hdf5, TheFileIsTheSameBytesAsFromOneRank) {
  write_hdf5(path, patterned<double>("u", grid_of({13, 11}), 2));
  if (world().rank() != 0) return;
  write_hdf5(folder / "alone.hdf",
             patterned<double>("u", grid_of({13, 11}, Communicator(MPI_COMM_SELF)), 2));
  EXPECT_TRUE(content_of(path) == content_of(folder / "alone.hdf"));
}

TEST_F(Hdf5, ADerivedFieldIsWrittenAndGatheredLikeAStoredOne) {
  const Grid grid = grid_of({13, 11, 5});
  const DerivedField<float> derived("u", grid, Patterns<float, 0, 1>{});
  const Field<float> stored = patterned<float>("u", grid, 2);
  const std::vector<Cell> cells{{12, 10, 4}, {0, 0, 0}, {6, 5, 2}, {0, 0, 0}};
  EXPECT_EQ(gather(derived, cells, 1), gather(stored, cells, 1));
  write_hdf5(path, derived);
  write_hdf5(folder / "stored.hdf", stored);
  EXPECT_TRUE(content_of(path) == content_of(folder / "stored.hdf"));
}

TEST_F(Hdf5, ReadingConvertsTheValueType) {
  const Grid grid = grid_of({40});
  write_hdf5(path, patterned<std::uint8_t>("n", grid));
  const Field<double> wide("n", grid);
  const Field<bool> flags("n", grid);
  read_hdf5(path, wide);
  read_hdf5(path, flags);
  write_hdf5(path, wide);
  EXPECT_TRUE(holds_pattern<std::uint8_t>(path, "n", grid));
  // As bytes, since a bool that is neither 0 nor 1 may pass for either.
  write_hdf5(path, flags);
  if (world().rank() != 0) return;
  std::vector<double> expected;
  for (const Cell cell : cells_of(grid.domain()))
    expected.push_back(pattern<std::uint8_t>(cell) != 0);
  EXPECT_EQ(PlainFile(path).dataset("/VTKHDF/CellData/n"), expected);
}

// On two ranks, one block takes two transfers and the other one.
TEST_F(Hdf5, BlocksLargerThanOneTransfer) {
  if (world().size() > 2) GTEST_SKIP() << "blocks would be small";
  for (const std::vector<int>& cells : {std::vector{64, 64, 129}, {1 << 19 | 1}}) {
    const Grid grid = grid_of(cells);
    write_hdf5(path, patterned<double>("u", grid, 4));
    EXPECT_TRUE(holds_pattern<double>(path, "u", grid, 4));
  }
}

// More parts than ranks, which end within a row.
TEST_F(Hdf5, RanksThatShareRowsCollectThemInSeveralRounds) {
  if (world().size() != 3) GTEST_SKIP() << "one rank count is enough for so many cells";
  const Grid grid(world(), {.cells = {1 << 18 | 1, 1, 2}, .stencil = D3Q7, .dims = {3, 1, 1}});
  write_hdf5(path, patterned<double>("u", grid, 4));
  EXPECT_TRUE(holds_pattern<double>(path, "u", grid, 4));
}

TEST_F(Hdf5, AHundredCellsSquareReadsBack) {
  const Grid grid = grid_of({100, 100});
  write_hdf5(path, patterned<double>("u", grid));
  EXPECT_TRUE(holds_pattern<double>(path, "u", grid));
}

// Open MPI 4.1 corrupts many such files in a collective write (open-mpi/ompi#12718), and reads its
// settings for the last time when the host opens a file.
TEST_F(Repeatedly, RowsThatRanksShareSurviveOnACartesianParentAfterTheHostUsedMpiIo) {
  MPI_File hosts = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, (folder / "host").c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY,
                MPI_INFO_NULL, &hosts);
  MPI_File_close(&hosts);
  const int dims[] = {world().size(), 1};
  const int periods[] = {0, 0};
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 0, &cart);
  {
    const Grid grid(Communicator(cart),
                    {.cells = {10, 10}, .stencil = D2Q5, .dims = {dims[0], 1}, .mapping = "none"});
    int corrupt = 0;
    for (int round = 0; round < 300; ++round) {
      write_hdf5(path, patterned<double>("u", grid, 1, round));
      corrupt += holds_pattern<double>(path, "u", grid, 1, round) ? 0 : 1;
    }
    EXPECT_EQ(corrupt, 0);
  }
  MPI_Comm_free(&cart);
}

// MPI-IO may take what stands before a colon for the name of a file system.
TEST_F(Hdf5, PathsMayHoldSpacesAndColons) {
  const Grid grid = grid_of({8, 8});
  for (const Path& name : {Path("a run/at noon.hdf"), Path("run 12:30/t:1.hdf")}) {
    if (world().rank() == 0) std::filesystem::create_directory(folder / name.parent_path());
    write_hdf5(folder / name, patterned<double>("u", grid));
    EXPECT_TRUE(holds_pattern<double>(folder / name, "u", grid)) << name;
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_THAT(files_in(folder / name.parent_path()), ElementsAre(name.filename()));
  }
}

TEST_F(Hdf5, APathForEachRankIsRefused) {
  if (world().size() == 1) GTEST_SKIP();
  const Field<double> u = patterned<double>("u", grid_of({8, 8}));
  const Path own = folder / std::to_string(world().rank());
  EXPECT_THAT([&] { write_hdf5(own, u); }, is_refused("disagree on the path"));
  EXPECT_THAT([&] { read_hdf5(own, u); }, is_refused("disagree on the path"));
}

// Open MPI overflows a buffer of 256 bytes.
TEST_F(Hdf5, LongPathsWorkOrAreRefused) {
  const Grid grid = grid_of({8, 8});
  for (const int length : {227, 228, 237, 250}) {
    const Path far = folder / std::string(length - folder.path().string().size() - 1, 'f');
    const InputError refusal = refusal_of([&] { write_hdf5(far, patterned<double>("u", grid)); });
    if (length == 227 || *refusal.what() == '\0') {
      EXPECT_TRUE(holds_pattern<double>(far, "u", grid));
    } else {
      EXPECT_THAT(refusal.what(), HasSubstr("too long for Open MPI"));
    }
  }
}

TEST_F(Hdf5, AWriteWithoutRoomLeavesTheEarlierFileAndNothingElse) {
  const Grid grid = grid_of({256, 256});
  write_hdf5(path, patterned<double>("u", grid));
  const Field<double> later = patterned<double>("u", grid, 1, 7);
  {
    const FileSizeLimit limit(200'000);
    EXPECT_THAT([&] { write_hdf5(path, later); }, fails_with<Error>("fields.hdf", "no room"));
  }
  EXPECT_TRUE(holds_pattern<double>(path, "u", grid));
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_THAT(files_in(folder.path()), ElementsAre("fields.hdf"));
  // The room that was claimed beyond the values is given back.
  EXPECT_LT(std::filesystem::file_size(path), 256 * 256 * 8 + 20'000);
}

TEST_F(Hdf5, WriteErrorsGiveTheReasonOnAllRanks) {
  const Grid grid = grid_of({8, 8});
  const Field<double> u("u", grid);
  if (world().rank() == 0) std::filesystem::create_directory(path);
  EXPECT_THAT([&] { write_hdf5(path, u); }, fails_with<Error>("fields.hdf", "Is a directory"));
  EXPECT_THAT([&] { write_hdf5(folder / "no/u.hdf", u); },
              fails_with<Error>("no/u.hdf", "No such"));
  EXPECT_THAT([&] { write_hdf5(path, u, u); }, is_refused("names must differ"));
  EXPECT_THAT([&] { write_hdf5(path, Field<double>("a/b", grid)); }, is_refused("'a/b'"));
  EXPECT_THAT([&] { write_hdf5(path, u, Field<double>("v", grid_of({8, 8}))); },
              is_refused("different grids"));
  EXPECT_THAT([&] { write_hdf5(path, {}, {}); }, is_refused("at least one field"));
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_THAT(files_in(folder.path()), ElementsAre("fields.hdf"));
}

TEST_F(Hdf5, AFailedReadLeavesTheFieldAsItWas) {
  const Grid grid = grid_of({8, 9});
  write_hdf5(path, patterned<double>("u", grid, 1, 5));
  if (world().rank() == 0) {  // a time that is two numbers
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    const hsize_t count = 2;
    const hid_t pair = H5Screate_simple(1, &count, nullptr);
    H5Adelete_by_name(file, "/Cartwright", "time", H5P_DEFAULT);
    H5Aclose(H5Acreate_by_name(file, "/Cartwright", "time", H5T_NATIVE_DOUBLE, pair, H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT));
    H5Sclose(pair);
    H5Fclose(file);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const Field<double> u = patterned<double>("u", grid);
  EXPECT_THAT([&] { read_hdf5(path, u); }, is_refused("cannot read"));
  EXPECT_TRUE(SerialField<double>(grid).equals(u));
}

TEST_F(Hdf5, ReadErrorsGiveTheReasonOnAllRanks) {
  const Grid grid = grid_of({8, 9});
  const Field<double> u("u", grid);
  write_hdf5(path, u);
  if (world().rank() == 0) {
    const std::string whole = content_of(path);
    std::ofstream(folder / "text") << "not HDF5";
    std::ofstream(folder / "empty").flush();
    std::ofstream(folder / "cut short") << whole.substr(0, whole.size() - 100);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (const char* name : {"text", "empty", "cut short"}) {
    EXPECT_THAT([&] { read_hdf5(folder / name, u); }, is_refused("cannot read", name));
  }
  EXPECT_THAT([&] { read_hdf5(folder / "missing", u); }, is_refused("missing", "No such file"));
  EXPECT_THAT([&] { read_hdf5(folder.path(), u); }, is_refused("not a file"));
  EXPECT_THAT([&] { read_hdf5(path, u, "v"); }, is_refused("no field 'v', only: u"));
  EXPECT_THAT([&] { read_hdf5(path, Field<double>("u", grid_of({9, 8}))); },
              is_refused("(1, 9, 8)", "(1, 8, 9)"));
  EXPECT_THAT([&] { read_hdf5(path, Field<double>("u", grid, {.components = 2})); },
              is_refused("(1, 9, 8, 2)"));
}

}  // namespace
}  // namespace cartwright::testing
