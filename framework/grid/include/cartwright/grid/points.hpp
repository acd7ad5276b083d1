#pragma once

// Stages that act at points, with no message between the ranks. All ranks pass the same points,
// which may lie anywhere in the grid.

#include <cartwright/grid/stage.hpp>

#include <memory>
#include <vector>

namespace cartwright {
namespace detail {

/// A point's part in one value of a field.
struct PointShare {
  int point;
  int corner;
  double weight;
};

/// A value that points have a part in: the shares from `first` up to `last`.
struct SharedValue {
  Cell cell;
  int component;
  int first;
  int last;
};

/// The values around some points that this rank owns.
struct PointShares {
  /// Collective.
  PointShares(const AnyField& field, const std::vector<Point>& points);

  /// A range in the kernels' memory that has all of them in `box`, and maybe more.
  [[nodiscard]] std::span<const SharedValue> near(const Box& box) const;

  std::vector<SharedValue> values;  // by z, y, x and component
  std::vector<PointShare> shares;
  Kokkos::View<SharedValue*, MemorySpace> values_for_kernels;
  Kokkos::View<PointShare*, MemorySpace> shares_for_kernels;
};

template <class T, class Function>
struct AddShares {
  Function amount;
  Target target;
  Box box;
  const SharedValue* values;
  const PointShare* shares;
  double time;

  /// The x of `item` counts the values.
  KOKKOS_INLINE_FUNCTION void operator()(Cell item) const {
    const SharedValue& value = values[item.x];
    if (!box.contains(value.cell)) return;
    T& sum = static_cast<T*>(target.data)[target.layout.any_index(value.cell, value.component)];
    for (int i = value.first; i < value.last; ++i) {
      T all[components_of<std::invoke_result_t<Function, int, double>>];
      put(EvenRow<T>{all, 1}, 0, amount(shares[i].point, time));
      sum += static_cast<RealOf<T>>(shares[i].weight) * all[value.component];
    }
  }
};

class Recording;

/// Receivers without their value type.
class AnyReceivers {
 public:
  AnyReceivers(const AnyField& field, const std::vector<Point>& points);

  [[nodiscard]] Stage record() const;
  [[nodiscard]] const std::vector<double>& times() const;
  [[nodiscard]] std::size_t values_per_record() const;
  void interpolate(void* values) const;
  void clear() const;

 private:
  std::shared_ptr<Recording> recording_;
};

}  // namespace detail

/// A stage that adds `amount(int point, double time)` to `field` at each of the `points`, shared
/// linearly among the values around it. `amount` is a kernel that gives a number, or a
/// Kokkos::Array of the components. `time` is the field's at this place in the step. Collective.
template <detail::Continuous T, std::invocable<int, double> Function>
Stage inject(const Field<T>& field, const std::vector<Point>& points, const Function& amount) {
  using namespace detail;
  using Result = std::invoke_result_t<Function, int, double>;
  StageState stage{
      .outputs = {{field}}, .inputs = {pointwise(field)}, .update = {}, .is_sparse = true};
  if constexpr (check_result<Result, T>()) {
    check_components(stage.outputs, components_of<Result>, "the amount to inject");
    stage.fingerprint = fingerprint_of(amount);
    stage.update = [amount, list = std::make_shared<PointShares>(field, points)](
                       const KernelOperands& operands, const Box& box, const LoopTuning& tuning) {
      const std::span<const SharedValue> values = list->near(box);
      visit_cells<Run::along_y>(
          "cartwright::grid::inject", {{}, {static_cast<int>(values.size()), 1, 1}},
          AddShares<T, Function>{amount, operands.targets[0], box, values.data(),
                                 list->shares_for_kernels.data(), operands.sources[0].time},
          tuning.in_a_kernel);
    };
  }
  return Stage(std::move(stage));
}

/// Records a field at points, as `sample` would give it. Each rank keeps what it owns until you
/// ask. Copies share the records.
template <detail::Continuous T>
class Receivers {
 public:
  /// Collective.
  Receivers(const Field<T>& field, const std::vector<Point>& points) : receivers_(field, points) {}

  /// A stage that adds one record each time it runs. Local.
  [[nodiscard]] Stage record() const { return receivers_.record(); }

  /// The field's time at each record. Local.
  [[nodiscard]] const std::vector<double>& times() const { return receivers_.times(); }

  /// All records on every rank, one after the other. Each has the points in their order, with a
  /// point's components side by side. Collective.
  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> all(times().size() * receivers_.values_per_record());
    receivers_.interpolate(all.data());
    return all;
  }

  /// Forgets the records, as after writing them out in a long run. Local; call it on all ranks.
  void clear() const { receivers_.clear(); }

 private:
  detail::AnyReceivers receivers_;
};

}  // namespace cartwright
