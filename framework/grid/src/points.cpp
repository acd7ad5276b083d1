#include <cartwright/grid/points.hpp>

#include <cartwright/comm/checksum.hpp>

#include "grid_state.hpp"
#include "places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace cartwright::detail {
namespace {

template <class T>
Kokkos::View<T*, MemorySpace> for_kernels(const std::vector<T>& list) {
  Kokkos::View<T*, MemorySpace> copy("cartwright::grid::points", list.size());
  Kokkos::deep_copy(copy, Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  return copy;
}

/// Next to a wall, all goes to the nearest values.
double weight_of(const Corners& corners, int corner) {
  double weight = 1;
  for (int axis = 0; axis < corners.dimension; ++axis) {
    const double share = std::clamp(corners.share[axis], 0.0, 1.0);
    weight *= has(corner, axis) ? share : 1 - share;
  }
  return weight;
}

struct CopyValues {
  const std::uint8_t* data;
  Layout layout;
  Box box;
  const SharedValue* values;
  std::uint8_t* record;
  int bytes;

  /// The x of `item` counts the values.
  KOKKOS_INLINE_FUNCTION void operator()(Cell item) const {
    const SharedValue& value = values[item.x];
    if (!box.contains(value.cell)) return;
    memcpy(record + static_cast<std::ptrdiff_t>(item.x) * bytes,
           data + layout.any_index(value.cell, value.component) * bytes, bytes);
  }
};

}  // namespace

PointShares::PointShares(const AnyField& field, const std::vector<Point>& points) {
  const Grid& grid = field.grid();
  grid.comm().require_same("points", fmt::format("{} with the checksum {:x}", points.size(),
                                                 checksum(std::as_bytes(std::span(points)))));
  std::map<std::tuple<int, int, int, int>, std::vector<PointShare>> by_value;
  for (int component = 0; component < field.components(); ++component) {
    const Box owned = field.owned(component);
    for (int point = 0; point < std::ssize(points); ++point) {
      const Corners corners(grid, points[point], staggered_axes(field.at(), component));
      for (int corner = 0; corner < 1 << grid.dimension(); ++corner) {
        const Cell cell = corners[corner];
        if (owned.contains(cell))
          by_value[{cell.z, cell.y, cell.x, component}].push_back(
              {point, corner, weight_of(corners, corner)});
      }
    }
  }
  for (const auto& [key, own] : by_value) {
    const auto [z, y, x, component] = key;
    const auto first = static_cast<int>(shares.size());
    shares.insert(shares.end(), own.begin(), own.end());
    values.push_back({{x, y, z}, component, first, static_cast<int>(shares.size())});
  }
  values_for_kernels = for_kernels(values);
  shares_for_kernels = for_kernels(shares);
}

std::span<const SharedValue> PointShares::near(const Box& box) const {
  const auto first_from = [&](int z, int y, int x) {
    const auto key = [](const SharedValue& value) {
      return std::tuple(value.cell.z, value.cell.y, value.cell.x);
    };
    return std::ranges::lower_bound(values, std::tuple(z, y, x), {}, key) - values.begin();
  };
  const SharedValue* all = values_for_kernels.data();
  return {all + first_from(box.begin.z, box.begin.y, box.begin.x),
          all + first_from(box.end.z - 1, box.end.y - 1, box.end.x)};
}

/// The values that this rank owns around the points, at each of the times.
class Recording {
 public:
  Recording(const AnyField& recorded, const std::vector<Point>& at)
      : field(recorded), points(at), own(recorded, at), value_bytes(recorded.state().type.bytes) {}

  [[nodiscard]] std::size_t record_bytes() const { return own.values.size() * value_bytes; }

  /// Returns the new record's number.
  std::int64_t add(double time) {
    times.push_back(time);
    if (records.size() < times.size() * record_bytes()) {
      // Not by Kokkos::resize, which has the empty View that DeviceList tells of.
      const DeviceBytes larger(records.label(), 2 * times.size() * record_bytes());
      Kokkos::deep_copy(Kokkos::subview(larger, std::pair(std::size_t{0}, records.size())),
                        records);
      records = larger;
    }
    return std::ssize(times) - 1;
  }

  /// Of some records, by point, corner and component. Collective.
  void collect(std::size_t first, std::size_t count, std::span<std::uint8_t> corners) const {
    const std::pair range(first * record_bytes(), (first + count) * record_bytes());
    const auto mine =
        Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), Kokkos::subview(records, range));
    const int dimension = field.grid().dimension();
    const std::uint8_t* next = mine.data();
    for (std::size_t record = 0; record < count; ++record) {
      for (const SharedValue& value : own.values) {
        for (int i = value.first; i < value.last; ++i) {
          const std::size_t corner =
              ((record * points.size() + own.shares[i].point) << dimension) + own.shares[i].corner;
          std::memcpy(&corners[(corner * field.components() + value.component) * value_bytes], next,
                      value_bytes);
        }
        next += value_bytes;
      }
    }
    field.grid().comm().allreduce(corners, corners, op::bit_or);
  }

  template <class Real>
  void interpolate(Real* results) const {
    const std::size_t parts = field.state().type.parts();
    const std::size_t numbers = field.components() * parts;
    const std::size_t per_point = numbers << field.grid().dimension();
    std::vector<Corners> around;
    for (const Point point : points) {
      for (int component = 0; component < field.components(); ++component)
        around.emplace_back(field.grid(), point, staggered_axes(field.at(), component));
    }
    constexpr std::size_t numbers_at_once = 1 << 20;
    const std::size_t at_once = numbers_at_once / (points.size() * per_point + 1) + 1;
    for (std::size_t first = 0; first < times.size(); first += at_once) {
      const std::size_t count = std::min(at_once, times.size() - first);
      std::vector<Real> corners(count * points.size() * per_point);
      collect(first, count,
              {reinterpret_cast<std::uint8_t*>(corners.data()), corners.size() * sizeof(Real)});
      for (std::size_t i = 0; i < count * points.size(); ++i) {
        for (std::size_t k = 0; k < numbers; ++k) {
          *results++ = around[i % points.size() * field.components() + k / parts].blend(
              &corners[i * per_point + k], numbers);
        }
      }
    }
  }

  AnyField field;
  std::vector<Point> points;
  PointShares own;
  int value_bytes;
  std::vector<double> times;
  DeviceBytes records = DeviceBytes("cartwright::grid::records", 0);
};

AnyReceivers::AnyReceivers(const AnyField& field, const std::vector<Point>& points)
    : recording_(std::make_shared<Recording>(field, points)) {}

Stage AnyReceivers::record() const {
  const auto update = [self = recording_](const KernelOperands& operands, const Box& box,
                                          const LoopTuning& tuning) {
    const std::span<const SharedValue> values = self->own.near(box);
    const std::ptrdiff_t skipped = values.data() - self->own.values_for_kernels.data();
    std::uint8_t* record =
        self->records.data() + operands.ticket * self->record_bytes() + skipped * self->value_bytes;
    const Source& source = operands.sources.front();
    visit_cells<Run::along_y>(
        "cartwright::grid::record", {{}, {static_cast<int>(values.size()), 1, 1}},
        CopyValues{static_cast<const std::uint8_t*>(source.data), source.layout, box, values.data(),
                   record, self->value_bytes},
        tuning.in_a_kernel);
  };
  return Stage({.outputs = {},
                .inputs = {{recording_->field, std::nullopt, false}},
                .update = update,
                .begin = [self = recording_](double time) { return self->add(time); },
                .fingerprint = 1,
                .is_sparse = true});
}

const std::vector<double>& AnyReceivers::times() const { return recording_->times; }

std::size_t AnyReceivers::values_per_record() const {
  return recording_->points.size() * recording_->field.components();
}

void AnyReceivers::interpolate(void* values) const {
  recording_->field.grid().comm().require_same("number of records", std::to_string(times().size()));
  with_real_type(recording_->field.state().type, [&]<class Real>(Real /*type*/) {
    recording_->interpolate(static_cast<Real*>(values));
  });
}

void AnyReceivers::clear() const { recording_->times.clear(); }

}  // namespace cartwright::detail
