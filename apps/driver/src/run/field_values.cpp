#include "run/field_values.hpp"

#include <cartwright/grid/reduce.hpp>

#include <fmt/format.h>

#include <cmath>

namespace cartwright::driver {
namespace {

template <class T>
struct ComponentOf {
  int component;
  KOKKOS_INLINE_FUNCTION double operator()(Near<T> near) const { return near[component](); }
};

/// The index of a value that is not finite, and 1 for it. Others give 0 for both.
template <class T>
struct IndexAndCount {
  int component;
  Box places;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<std::int64_t, 2> operator()(Near<T> near) const {
    if (std::fabs(near[component]()) < HUGE_VAL) return {0, 0};
    return {index_in(places, near.cell()), 1};
  }
};

template <template <class> class Kernel, class Op, class... Members>
auto reduce_with(Op op, const RealField& field, Members... members) {
  return std::visit(
      [&]<class T>(const Field<T>& typed) {
        return reduce(op, Kernel<T>{members...}, pointwise(typed));
      },
      field);
}

}  // namespace

std::pair<double, double> extremes_of(const RealField& field, int component) {
  const double least = reduce_with<ComponentOf>(op::min, field, component);
  return {least, reduce_with<ComponentOf>(op::max, field, component)};
}

double sum_of(const RealField& field, int component) {
  return reduce_with<ComponentOf>(op::sum, field, component);
}

std::optional<std::string> where_not_finite(const RealField& field) {
  const AnyField any = std::visit([](const AnyField& typed) { return typed; }, field);
  for (int component = 0; component < any.components(); ++component) {
    if (std::isfinite(sum_of(field, component))) continue;
    const Box places = any.domain(component);
    const std::int64_t count = reduce_with<IndexAndCount>(op::sum, field, component, places)[1];
    if (count == 0) continue;  // only the sum is too large
    const std::int64_t last = reduce_with<IndexAndCount>(op::max, field, component, places)[0];
    const Point point = any.grid().geometry().position(places.cell(last), any.at(), component);
    std::string text = "at";
    for (int axis = 0; axis < any.grid().dimension(); ++axis)
      text += fmt::format("{} {} = {:.6g}", axis == 0 ? "" : ",", "xyz"[axis], point[axis]);
    if (count > 1) text += fmt::format(" and in {} more cell{}", count - 1, count > 2 ? "s" : "");
    return text;
  }
  return std::nullopt;
}

}  // namespace cartwright::driver
