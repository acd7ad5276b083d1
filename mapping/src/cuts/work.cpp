#include <cartwright/mapping/work.hpp>

#include <cartwright/error.hpp>

#include "box_sums.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>

namespace cartwright {
namespace {

class WorkTable {
 public:
  WorkTable(CellWeights part, double scale) : part_(std::move(part)), scale_(scale) {}

  std::vector<std::int64_t> sums(const Cuts& cuts, Tally tally) {
    std::array<std::vector<Piece>, 3> pieces;
    std::size_t boxes = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::vector<int> along = axis < cuts.size() ? cuts[axis] : std::vector<int>{};
      pieces[axis] = pieces_along(axis, along, boxes);
      boxes *= along.size() + 1;
    }
    const detail::BoxSums& sum = table_of(tally);
    std::vector<std::int64_t> result(boxes);
    for (const Piece& z : pieces[2]) {
      for (const Piece& y : pieces[1]) {
        for (const Piece& x : pieces[0])
          result[x.at + y.at + z.at] = sum({x.begin, y.begin, z.begin}, {x.end, y.end, z.end});
      }
    }
    return result;
  }

 private:
  /// What the part has of the cells between two cuts.
  struct Piece {
    int begin;
    int end;
    std::size_t at;
  };

  [[nodiscard]] std::vector<Piece> pieces_along(std::size_t axis, const std::vector<int>& cuts,
                                                std::size_t stride) const {
    const int first = part_.begin[axis];
    const int extent = part_.extents[axis];
    std::vector<Piece> pieces;
    std::size_t box = std::ranges::upper_bound(cuts, first) - cuts.begin();
    for (int begin = 0; begin < extent; begin = pieces.back().end, ++box) {
      pieces.push_back(
          {begin, box < cuts.size() ? std::min(extent, cuts[box] - first) : extent, box * stride});
    }
    return pieces;
  }

  const detail::BoxSums& table_of(Tally tally) {
    const float* const weights = part_.values.data();
    if (tally == Tally::working_cells) {
      if (!working_) working_.emplace(part_.extents, [&](std::size_t i) { return weights[i] > 0; });
      return *working_;
    }
    if (!work_) {
      work_.emplace(part_.extents,
                    [&](std::size_t i) { return static_cast<std::int64_t>(weights[i] * scale_); });
    }
    return *work_;
  }

  CellWeights part_;
  double scale_;
  std::optional<detail::BoxSums> work_;
  std::optional<detail::BoxSums> working_;
};

}  // namespace

float greatest_weight(const CellWeights& part, int dimension) {
  constexpr float most = std::numeric_limits<float>::max();
  float greatest = 0;
  for (std::size_t i = 0; i < part.values.size(); ++i) {
    const float weight = part.values[i];
    greatest = std::max(greatest, weight);
    if (weight >= 0 && weight <= most) continue;
    std::vector<std::size_t> cell;
    for (std::size_t rest = i; std::ssize(cell) < dimension;) {
      const int extent = part.extents[cell.size()];
      cell.push_back(part.begin[cell.size()] + rest % extent);
      rest /= extent;
    }
    throw InputError(fmt::format("the cell ({}) has the weight {}; give each a number from 0 to "
                                 "{:.2g}, in proportion to its work",
                                 fmt::join(cell, ", "), weight, most),
                     "weights");
  }
  return greatest;
}

void require_work(float greatest) {
  if (greatest > 0) return;
  throw InputError(
      "the weights of all cells are 0, so there is no work to share out; give some cells a weight "
      "above 0, or give no weights",
      "weights");
}

WorkSums work_sums(const std::vector<int>& cells, CellWeights part, float greatest) {
  require_work(greatest);
  // The finest unit with which the whole grid's work stays below 2^60.
  int bits = 60;
  double count = 1;
  for (const int extent : cells) count *= extent;
  bits -= std::ilogb(count) + 1 + std::ilogb(greatest) + 1;
  const auto table = std::make_shared<WorkTable>(std::move(part), std::ldexp(1.0, bits));
  return [table](const Cuts& cuts, Tally tally) { return table->sums(cuts, tally); };
}

}  // namespace cartwright
