// What parallel file systems need, seen through MPI's profiling interface.

#include <cartwright/io/arrays.hpp>
#include <cartwright/io/checkpoint.hpp>

#include "framework/io/plain_file.hpp"

namespace {

int files_created_by_mpi = 0;
int reads_of_this_rank_alone = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_File_open(MPI_Comm comm, const char* name, int mode, MPI_Info info,
                             MPI_File* file) {
  const bool is_new = !std::filesystem::exists(name);
  const int status = PMPI_File_open(comm, name, mode, info, file);
  if (is_new && status == MPI_SUCCESS) ++files_created_by_mpi;
  return status;
}

extern "C" int MPI_File_read_at(MPI_File file, MPI_Offset offset, void* data, int count,
                                MPI_Datatype type, MPI_Status* status) {
  ++reads_of_this_rank_alone;
  return PMPI_File_read_at(file, offset, data, count, type, status);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace cartwright::testing {
namespace {

class OnACluster : public ::testing::Test {
 protected:
  const ScratchFolder folder;
  const Field<double> u = patterned<double>("u", grid_of({16, 12}));
};

TEST_F(OnACluster, MpiIoCreatesEachFileSoThatItsHintsSetTheStripes) {
  files_created_by_mpi = 0;
  write_checkpoint(folder / "checkpoint.h5", {u});
  write_hdf5(folder / "plain.hdf", u);
  write_hdf5(folder / "packed.hdf", {u}, {}, {.compress = true});
  write_npy(folder / "u.npy", u);
  write_dataset(folder / "arrays.h5", "new", u);
  write_dataset(folder / "arrays.h5", "added", u);
  EXPECT_EQ(files_created_by_mpi, world().rank() == 0 ? 6 : 0);
}

TEST_F(OnACluster, OneRankReadsTheRecordsOfACheckpointForAll) {
  if (!H5_VERSION_GE(1, 12, 2)) GTEST_SKIP() << "this HDF5 may be too old to do so safely";
  write_checkpoint(folder / "checkpoint.h5", {u});
  reads_of_this_rank_alone = 0;
  read_checkpoint(folder / "checkpoint.h5", {u});
  EXPECT_EQ(reads_of_this_rank_alone > 0, u.grid().comm().rank() == 0);
}

TEST_F(OnACluster, LargeDatasetsBeginAtAStripe) {
  if (world().size() > 2) GTEST_SKIP() << "few rank counts are enough for so many cells";
  const Field<double> large("large", grid_of({1025, 512}), {.components = 4});
  write_checkpoint(folder / "checkpoint.h5", {large});
  write_hdf5(folder / "fields.hdf", large);
  EXPECT_EQ(PlainFile(folder / "checkpoint.h5").offset_of("/fields/large"), 1U << 20U);
  EXPECT_EQ(PlainFile(folder / "fields.hdf").offset_of("/VTKHDF/CellData/large"), 1U << 20U);
}

}  // namespace
}  // namespace cartwright::testing
