#include <cartwright/io/checkpoint.hpp>

#include <cartwright/comm/stop_signals.hpp>
#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/io/hdf5.hpp>

#include "framework/io/files.hpp"
#include "framework/serial_field.hpp"

#include <array>
#include <bit>
#include <limits>

namespace cartwright::testing {
namespace {

class Checkpoint : public ::testing::Test {
 protected:
  template <class T>
  ::testing::AssertionResult holds_pattern(const std::string& name, const Grid& grid,
                                           int components = 1) const {
    const Field<T> field(name, grid, {.components = components});
    read_checkpoint(path, {field});
    return SerialField<T>(grid, components).equals(field) << " in '" << name << "'";
  }

  void replace_content(const std::string& bytes) const {
    MPI_Barrier(MPI_COMM_WORLD);
    if (world().rank() == 0) std::ofstream(path, std::ios::binary) << bytes;
    MPI_Barrier(MPI_COMM_WORLD);
  }

  const ScratchFolder folder;
  const std::filesystem::path path = folder / "state.h5";
};
using Damage = Checkpoint;
using SlowCheckpoint = Checkpoint;

TEST_F(Checkpoint, FieldsOfSeveralGridsComeBackOnOtherRanks) {
  const DeclaredNodes nodes;
  const Grid cube = grid_of({5, 9, 6});
  const Field<double> u = patterned<double>("100% u", cube, 2);
  u.set_step(1L << 40);
  write_checkpoint(path, {u, patterned<bool>("b", cube), patterned<float>("f", grid_of({23}))});
  const std::optional<Communicator> readers = fewer_ranks();
  if (!readers) return;
  const Grid other = grid_of({5, 9, 6}, *readers);
  EXPECT_TRUE(holds_pattern<double>("100% u", other, 2));
  EXPECT_TRUE(holds_pattern<bool>("b", other));
  EXPECT_TRUE(holds_pattern<float>("f", grid_of({23}, *readers)));
  const Field<double> again("100% u", other, {.components = 2});
  read_checkpoint(path, {again});
  EXPECT_EQ(again.step(), 1L << 40);
}

TEST_F(Checkpoint, TheFileIsTheSameBytesAsFromOneRank) {
  write_checkpoint(path, {patterned<double>("u", grid_of({13, 11}), 2)});
  if (world().rank() != 0) return;
  write_checkpoint(folder / "alone.h5",
                   {patterned<double>("u", grid_of({13, 11}, Communicator(MPI_COMM_SELF)), 2)});
  EXPECT_TRUE(content_of(path) == content_of(folder / "alone.h5"));
}

TEST_F(Checkpoint, ValuesComeBackExactly) {
  const std::vector<double> numbers{0.1, -0.0, 5e-324, 1.7976931348623157e308, HUGE_VAL, 1.0 / 3};
  CheckpointValues values;
  for (std::size_t i = 0; i < numbers.size(); ++i) values.set(std::to_string(i), numbers[i]);
  values.set("least", std::numeric_limits<std::int64_t>::min());
  values.set("a b\n%20", std::string(" two\r\nlines %0A \0 ", 18));
  values.set("", "");
  write_checkpoint(path, {Field<double>("u", grid_of({8, 8}))}, values);

  const CheckpointValues read = read_checkpoint_values(world(), path);
  EXPECT_EQ(read.texts(), values.texts());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    EXPECT_EQ(std::bit_cast<std::uint64_t>(read.number(std::to_string(i))),
              std::bit_cast<std::uint64_t>(numbers[i]));
  }
  EXPECT_EQ(read.integer("least"), std::numeric_limits<std::int64_t>::min());
  EXPECT_THAT([&] { std::ignore = read.integer("0"); }, is_refused("'0.1', not a whole number"));
  EXPECT_THAT([&] { std::ignore = read.text("absent"); }, is_refused("no value 'absent'"));
}

TEST_F(Checkpoint, AHundredCellsSquareReadsBack) {
  const Grid grid = grid_of({100, 100});
  write_checkpoint(path, {patterned<double>("u", grid)});
  EXPECT_TRUE(holds_pattern<double>("u", grid));
}

TEST_F(Checkpoint, AWriteWithoutRoomLeavesTheEarlierOne) {
  const Grid grid = grid_of({256, 256});
  write_checkpoint(path, {patterned<double>("u", grid)});
  const Field<double> later = patterned<double>("u", grid, 1, 7);
  {
    const FileSizeLimit limit(200'000);
    EXPECT_THAT([&] { write_checkpoint(path, {later}); }, fails_with<Error>("state.h5", "no room"));
  }
  EXPECT_TRUE(holds_pattern<double>("u", grid));
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_THAT(files_in(folder.path()), ElementsAre("state.h5"));
}

TEST_F(Checkpoint, WhatDoesNotFitIsRefusedByName) {
  const Grid grid = grid_of({8, 9});
  const Field<double> u("u", grid);
  EXPECT_THAT([&] { read_checkpoint(path, {u}); }, is_refused("state.h5", "No such file"));
  write_hdf5(path, u);
  EXPECT_THAT([&] { read_checkpoint(path, {u}); }, is_refused("no checkpoint"));
  EXPECT_THAT([&] { write_checkpoint(path, {}); }, is_refused("at least one field"));
  EXPECT_THAT([&] { write_checkpoint(path, {u, u}); }, is_refused("names must differ"));
  write_checkpoint(path, {u});
  EXPECT_THAT([&] { read_checkpoint(path, {Field<double>("v", grid)}); },
              is_refused("no field 'v', only: u"));
  EXPECT_THAT([&] { read_checkpoint(path, {Field<float>("u", grid)}); },
              is_refused("float64", "float32"));
  EXPECT_THAT([&] { read_checkpoint(path, {Field<double>("u", grid_of({9, 8}))}); },
              is_refused("(1, 9, 8)", "(1, 8, 9)"));
}

TEST_F(Checkpoint, AFailedReadLeavesAllFieldsAsTheyWere) {
  const Grid grid = grid_of({8, 9});
  write_checkpoint(path, {patterned<double>("u", grid, 1, 5), patterned<double>("v", grid, 1, 6)});
  const Field<double> u = patterned<double>("u", grid);
  const Field<double> v = patterned<double>("v", grid);
  u.set_step(7);
  const auto expect_no_change = [&](const AnyField& second, const char* why) {
    EXPECT_THAT([&] { read_checkpoint(path, {u, second}); }, is_refused(why));
    EXPECT_TRUE(SerialField<double>(grid).equals(u)) << why;
    EXPECT_TRUE(SerialField<double>(grid).equals(v)) << why;
    EXPECT_EQ(u.step(), 7);
  };
  expect_no_change(Field<double>("absent", grid), "no field 'absent'");
  expect_no_change(Field<float>("v", grid), "float32");
  expect_no_change(Field<double>("v", grid, {.components = 2}), "shape");
  std::string bytes = content_of(path);
  const auto last = std::bit_cast<std::array<char, 8>>(pattern<double>({7, 8, 0}, 6));
  bytes.at(bytes.find(last.data(), 0, last.size())) ^= 1;
  replace_content(bytes);
  expect_no_change(v, "'v' fails its checksum");
}

TEST_F(Checkpoint, ASignalToOneRankReachesAll) {
  for (const auto& [number, name] : {std::pair{SIGTERM, "SIGTERM"},
                                     {SIGINT, "SIGINT"},
                                     {SIGUSR1, "SIGUSR1"},
                                     {SIGXCPU, "SIGXCPU"}}) {
    const StopSignals signals;
    EXPECT_EQ(signals.received(world()), std::nullopt);
    if (is_last()) std::raise(number);
    EXPECT_EQ(signals.received(world()), name);
  }
}

// Padding, which nothing reads, may change without harm.
TEST_F(Damage, NoFlippedByteGivesAWrongValue) {
  const Grid grid = grid_of({6, 4});
  CheckpointValues values;
  values.set("time", 0.25);
  write_checkpoint(path, {patterned<float>("u", grid, 2)}, values);
  const std::string whole = content_of(path);
  const Field<float> u("u", grid, {.components = 2});
  std::size_t refused = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ (1U << at % 8));
    replace_content(bytes);
    try {
      EXPECT_EQ(read_checkpoint(path, {u}).texts(), values.texts()) << at;
      EXPECT_TRUE(SerialField<float>(grid, 2).equals(u)) << at;
    } catch (const InputError& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr("state.h5")) << at;
      ++refused;
    }
  }
  EXPECT_GT(refused, whole.size() / 2);
}

TEST_F(Damage, AFileThatIsCutShortIsRefused) {
  const Field<double> u = patterned<double>("u", grid_of({6, 4}));
  write_checkpoint(path, {u});
  const std::string whole = content_of(path);
  constexpr std::size_t signature = 8;
  constexpr std::size_t superblock = 48;  // it holds the file's size
  for (std::size_t missing = 1; missing <= whole.size(); missing += 13) {
    const std::size_t left = whole.size() - missing;
    replace_content(whole.substr(0, left));
    const std::string why = left >= superblock ? "it is cut short" : "";
    EXPECT_THAT([&] { read_checkpoint(path, {u}); }, is_refused("state.h5' is damaged: " + why))
        << left;
  }
  replace_content(whole.substr(0, signature - 1));
  EXPECT_THAT([&] { read_checkpoint(path, {u}); }, is_refused("does not begin as an HDF5 file"));
}

struct Stripes {
  int shift;  // along z
  KOKKOS_INLINE_FUNCTION int operator()(Cell c) const {
    return c.z < shift ? 0 : (c.x + 2 * c.y + 3 * (c.z - shift)) % 7;
  }
};

struct FromBelow {
  KOKKOS_INLINE_FUNCTION std::uint8_t operator()(Near<std::uint8_t> n) const { return n(0, 0, -1); }
};

struct IsWrong {
  KOKKOS_INLINE_FUNCTION std::int64_t operator()(Near<std::uint8_t> n) const {
    return n() == Stripes{2}(n.cell()) ? 0 : 1;
  }
};

// Takes 5 GB of memory and 4.4 GB of disk.
TEST_F(SlowCheckpoint, MoreCellsThanAnIntCounts) {
  const Grid grid = grid_of({1300, 1300, 1300});
  const Field<std::uint8_t> u("u", grid);
  u.set_boundary(GhostValue{std::uint8_t{0}});
  fill(u, Stripes{0});
  iterate(u, 2, FromBelow{});
  const auto errors = [&] { return reduce(op::sum, IsWrong{}, pointwise(u)); };
  EXPECT_EQ(errors(), 0);
  EXPECT_THAT(gather(u, std::vector(1, Cell{1299, 1299, 1299}), 0),
              ElementsAre((3 * 1299 + 3 * 1297) % 7));
  write_checkpoint(path, {u});
  fill(u, 9);
  EXPECT_EQ(errors(), 1300L * 1300 * 1300);
  read_checkpoint(path, {u});
  EXPECT_EQ(errors(), 0);
  write_hdf5(path, u);
  fill(u, 9);
  read_hdf5(path, u);
  EXPECT_EQ(errors(), 0);
}

}  // namespace
}  // namespace cartwright::testing
