#include <cartwright/files.hpp>
#include <cartwright/io/series.hpp>

#include "framework/io/files.hpp"
#include "support/mpi_test.hpp"

namespace cartwright::testing {
namespace {

class Series : public ::testing::Test {
 protected:
  const ScratchFolder folder;
  const Grid grid{world(), {.cells = {32, 8}, .stencil = D2Q5}};
  const Field<double> u{"u", grid};
};

std::vector<std::string> times_in(const std::string& index) {
  constexpr std::string_view mark = "<Time Value=\"";
  std::vector<std::string> times;
  for (auto at = index.find(mark); at != std::string::npos; at = index.find(mark, at)) {
    at += mark.size();
    times.push_back(index.substr(at, index.find('"', at) - at));
  }
  return times;
}

TEST_F(Series, MakesItsFolderAndListsEachStepOnce) {
  SnapshotSeries series(folder / "new/deep", "heat");
  series.write({u}, {0, 0});
  series.write({u}, {20, 0.25});
  const std::filesystem::path last = series.write({u}, {20, 0.5});
  EXPECT_EQ(last, series.path_of(20));
  EXPECT_THAT(files_in(folder / "new/deep"),
              ElementsAre("heat.xmf", "heat_00000000.hdf", "heat_00000020.hdf"));
  EXPECT_THAT(times_in(content_of(folder / "new/deep/heat.xmf")), ElementsAre("0", "0.5"));
  EXPECT_EQ(read_hdf5(last, u).time, 0.5);
}

TEST_F(Series, ResumesAtAStepAndForgetsWhatCameLater) {
  const Field<float> other("<v>", grid, {.components = 3});
  for (const char* name : {"whole", "broken"}) {
    SnapshotSeries series(folder / name);
    for (const int step : {0, 10, 20}) series.write({u, other}, {step, 0.1 * step});
    if (name == std::string("broken")) series.write({u}, {25, 9});
    if (name == std::string("whole")) series.write({u, other}, {30, 3});
  }
  SnapshotSeries resumed(folder / "broken");
  resumed.resume(grid.comm(), 20);
  resumed.write({u, other}, {30, 3});
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(files_in(folder / "broken"), files_in(folder / "whole"));
  EXPECT_EQ(content_of(folder / "broken/fields.xmf"), content_of(folder / "whole/fields.xmf"));
}

TEST_F(Series, ResumingLeavesFilesThatOnlyHaveTheNameOfASnapshot) {
  SnapshotSeries series(folder.path());
  series.write({u}, {30, 3});
  write_hdf5(series.path_of(20240101), {u}, {30, 3});
  if (world().rank() == 0) replace_file(series.path_of(40), "mine");
  series.resume(grid.comm(), 20);
  EXPECT_THAT(files_in(folder.path()), ElementsAre("fields_00000040.hdf", "fields_20240101.hdf"));
}

TEST_F(Series, DescribesShapesAndTypesAndEscapesNames) {
  const Field<std::uint8_t> odd("<a & \"b\">", grid, {.components = 3});
  SnapshotSeries(folder.path(), "R&D").write({u, odd}, {1, 1});
  const std::string index = content_of(folder / "R&D.xmf");
  EXPECT_THAT(index, HasSubstr(R"(TopologyType="3DRectMesh" Dimensions="2 9 33")"));
  EXPECT_THAT(index, HasSubstr(R"(Dimensions="1 8 32" NumberType="Float" Precision="8")"));
  EXPECT_THAT(index, HasSubstr(R"(Dimensions="1 8 32 3" NumberType="UChar" Precision="1")"));
  EXPECT_THAT(index, HasSubstr(R"(Name="&#60;a &#38; &#34;b&#34;&#62;" AttributeType="Vector")"));
  EXPECT_THAT(index, HasSubstr(">R&#38;D_00000001.hdf:/VTKHDF/CellData/&#60;a &#38; "));
}

TEST_F(Series, RefusesBadNamesAndFolders) {
  if (world().rank() == 0) replace_file(folder / "file", "");
  EXPECT_THAT([&] { SnapshotSeries(folder.path(), "a:b"); }, is_refused("'a:b'"));
  EXPECT_THAT([&] { SnapshotSeries(folder / "file/below").write({u}, {}); },
              fails_with<Error>("cannot make the folder", "file/below"));
}

TEST(ReplaceFile, SwapsInTheWholeContentOrLeavesNoTrace) {
  const ScratchFolder folder;
  if (world().rank() != 0) return;
  replace_file(folder / "a", "the first and longer text");
  replace_file(folder / "a", std::string("n\0l", 3));
  EXPECT_EQ(content_of(folder / "a"), std::string("n\0l", 3));
  std::filesystem::create_directory(folder / "b");
  EXPECT_THAT([&] { replace_file(folder / "b", "text"); }, fails_with<Error>("Is a directory"));
  EXPECT_THAT([&] { replace_file(folder / "c/d", "text"); }, fails_with<Error>("c/d", "No such"));
  EXPECT_THAT(files_in(folder.path()), ElementsAre("a", "b"));
}

}  // namespace
}  // namespace cartwright::testing
