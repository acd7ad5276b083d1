#include "map/weights.hpp"

#include <cartwright/error.hpp>
#include <cartwright/images/image.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace cartwright::app {
namespace {

/// Gives the voxels of some values the weight 1.
class Selection {
 public:
  explicit Selection(const std::string& list) {
    for (const std::string_view part : split(list, ',')) {
      const std::optional<std::int64_t> value = parse_integer(part);
      if (!value) {
        throw InputError(
            fmt::format("--values: cannot take '{}'; give whole numbers, as in 0,255", part));
      }
      is_found_[*value] = false;
    }
  }

  float operator()(std::int64_t value) {
    if (last_ == value) return last_weight_;
    last_ = value;
    lowest_held_.insert(value);
    if (lowest_held_.size() > most_listed + 1) lowest_held_.erase(std::prev(lowest_held_.end()));
    const auto wanted = is_found_.find(value);
    if (wanted != is_found_.end()) wanted->second = true;
    return last_weight_ = wanted != is_found_.end() ? 1 : 0;
  }

  void require_all_found() const {
    for (const auto& [value, is_found] : is_found_) {
      if (is_found) continue;
      std::vector<std::int64_t> held(lowest_held_.begin(), lowest_held_.end());
      held.resize(std::min(held.size(), most_listed));
      throw InputError(fmt::format("no voxel has the value {} of --values; the image holds {}{}",
                                   value, fmt::join(held, ", "),
                                   lowest_held_.size() > most_listed ? " and more" : ""));
    }
  }

 private:
  static constexpr std::size_t most_listed = 16;

  std::map<std::int64_t, bool> is_found_;
  std::set<std::int64_t> lowest_held_;
  std::optional<std::int64_t> last_;
  float last_weight_ = 0;
};

template <class Number, class Weigh>
CellWeights weigh_voxels(const Image& image, Weigh&& weigh) {
  const Voxel extents = image.extents();
  CellWeights weights{.extents = extents};
  std::vector<Number> plane(std::int64_t{extents[0]} * extents[1]);
  weights.values.reserve(plane.size() * extents[2]);
  for (int z = 0; z < extents[2]; ++z) {
    image.read({0, 0, z}, {extents[0], extents[1], z + 1}, plane);
    for (const Number number : plane) weights.values.push_back(weigh(number));
  }
  return weights;
}

}  // namespace

Weights read_weights(const std::string& file, const std::optional<std::string>& values) {
  std::optional<Selection> selection;
  if (values) selection.emplace(*values);
  const Image image = Image::open(file);
  if (selection) image.require_integers();
  CellWeights weights =
      selection ? weigh_voxels<std::int64_t>(image, *selection)
                : weigh_voxels<double>(image, [](double each) { return static_cast<float>(each); });
  const std::vector<int> cells(weights.extents.begin(),
                               weights.extents.begin() + image.dimension());
  try {
    if (selection) selection->require_all_found();
    const float greatest = greatest_weight(weights, image.dimension());
    return {cells, work_sums(cells, std::move(weights), greatest)};
  } catch (const InputError& error) {
    throw InputError(fmt::format("--weights {}: {}", file, error.what()));
  }
}

}  // namespace cartwright::app
