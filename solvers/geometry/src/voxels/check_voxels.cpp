#include <cartwright/error.hpp>
#include <cartwright/solvers/voxels.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace cartwright {
namespace {

/// Calls `visit(values)` for the blocks that make up this rank's share of an image. The shares
/// follow each other as in the file.
void scan_share(const Communicator& comm, const Image& image,
                const std::function<void(std::span<const std::int64_t>)>& visit) {
  constexpr int block_size = 1 << 16;
  const Voxel extents = image.extents();
  const int columns = std::min(extents[0], block_size);
  const int rows = block_size / columns;
  const Box blocks{{}, {(extents[0] - 1) / columns + 1, (extents[1] - 1) / rows + 1, extents[2]}};
  const auto first_of = [&](int rank) { return blocks.size() * rank / comm.size(); };
  comm.fail_together([&] {
    std::vector<std::int64_t> values;
    for (std::int64_t i = first_of(comm.rank()); i < first_of(comm.rank() + 1); ++i) {
      const Cell block = blocks.cell(i);
      const Voxel begin{block.x * columns, block.y * rows, block.z};
      const Voxel end{std::min(begin[0] + columns, extents[0]),
                      std::min(begin[1] + rows, extents[1]), block.z + 1};
      values.resize(static_cast<std::size_t>(end[0] - begin[0]) * (end[1] - begin[1]));
      image.read(begin, end, values);
      visit(values);
    }
  });
}

std::string values_held(const Communicator& comm, const Image& image) {
  constexpr std::size_t most_listed = 20;
  std::set<std::int64_t> lowest;
  std::int64_t highest = INT64_MIN;
  const auto add = [&](std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) {
      highest = std::max(highest, value);
      if (lowest.size() > most_listed && value > *lowest.rbegin()) continue;
      lowest.insert(value);
      if (lowest.size() > most_listed + 1) lowest.erase(std::prev(lowest.end()));
    }
  };
  scan_share(comm, image, add);
  highest = comm.allreduce(highest, op::max);
  std::vector<std::int64_t> listed;
  while (listed.size() < most_listed && (listed.empty() || listed.back() < highest)) {
    const auto next = listed.empty() ? lowest.begin() : lowest.upper_bound(listed.back());
    listed.push_back(comm.allreduce(next == lowest.end() ? highest : *next, op::min));
  }
  return fmt::format("{}{}", fmt::join(listed, ", "),
                     listed.back() < highest ? fmt::format(" and others up to {}", highest) : "");
}

std::string in_words(ValueRange range) {
  if (range.from == range.to) return fmt::format("the value {}", range.from);
  if (range.from == INT64_MIN) return fmt::format("a value up to {}", range.to);
  if (range.to == INT64_MAX) return fmt::format("a value of {} or more", range.from);
  return fmt::format("a value from {} to {}", range.from, range.to);
}

/// For a value that no voxel of this type can have.
std::string limits_of(ElementType type, ValueRange range) {
  if (type.bits == 64) return "";
  const bool is_signed = type.kind == ElementType::Kind::signed_integer;
  const auto most = static_cast<std::int64_t>((1ULL << (type.bits - (is_signed ? 1 : 0))) - 1);
  const std::int64_t least = is_signed ? -most - 1 : 0;
  if (range.from <= most && range.to >= least) return "";
  return fmt::format(" ({} runs from {} to {})", type.name(), least, most);
}

}  // namespace

void check_voxels(const Communicator& comm, const Image& image,
                  const std::vector<ValueRange>& values) {
  std::vector<int> found(values.size());
  scan_share(comm, image, [&](std::span<const std::int64_t> block) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto is_in = [range = values[i]](std::int64_t value) {
        return value >= range.from && value <= range.to;
      };
      if (found[i] == 0 && std::ranges::any_of(block, is_in)) found[i] = 1;
    }
  });
  if (values.empty()) return;
  comm.allreduce(found, found, op::max);
  const auto missing = std::ranges::find(found, 0);
  if (missing == found.end()) return;
  const ValueRange range = values[missing - found.begin()];
  throw InputError(
      fmt::format("no voxel of '{}' has {}{}; it holds {}", image.path().string(), in_words(range),
                  limits_of(image.type(), range), values_held(comm, image)),
      "values");
}

}  // namespace cartwright
