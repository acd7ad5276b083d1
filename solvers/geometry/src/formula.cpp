#include <cartwright/error.hpp>
#include <cartwright/solvers/shape.hpp>

#include "region.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace detail {
namespace {

class Formula : public Region {
 public:
  explicit Formula(Expression condition)
      : Region(bounds_of({}).grown(HUGE_VAL)), condition_(std::move(condition)) {}

  [[nodiscard]] bool wraps() const override { return false; }

  /// NaN counts as outside: a formula that is sound at all centers may still fail on a face.
  [[nodiscard]] bool contains(Point point) const override {
    return std::abs(condition_(point)) > 0;
  }

  void cover(const Row& row, std::span<Coverage> inside) const override {
    for (std::size_t i = 0; i < inside.size(); ++i) {
      const double value = condition_(row.center(i));
      if (std::isnan(value)) refuse(row.geometry, row.center(i));
      inside[i] = coverage_if(value != 0);
    }
  }

  void add_crossings(Point from, Point to, std::vector<double>& shares) const override {
    condition_.add_switches(from, to, most_switches, shares);
  }

  [[nodiscard]] bool may_cut(const Bounds& box) const override {
    return condition_.may_hold_in_part({box.min, box.max});
  }

  void add_surface(const Bounds& box, SurfaceParts& parts) const override {
    condition_.add_surfaces({box.min, box.max}, most_switches, parts);
  }

 private:
  static constexpr std::size_t most_switches = 10'000;  // across one cell

  /// Names the domain's first bad cell, on which all ranks agree without a message, unless the
  /// search for it would take more than seconds.
  [[noreturn]] void refuse(const Geometry& geometry, Point point) const {
    const Box domain = cells_of(geometry);
    const std::int64_t searched = std::min(domain.size(), std::int64_t{1} << 26);
    for (std::int64_t index = 0; index < searched; ++index) {
      const Point center = geometry.center(domain.cell(index));
      if (!std::isnan(condition_(center))) continue;
      point = center;
      break;
    }
    throw InputError(fmt::format("'{}' is NaN at {}; it must be a number", condition_.text(),
                                 describe_place(point, geometry.dimension)),
                     condition_.setting());
  }

  Expression condition_;
};

}  // namespace
}  // namespace detail

Shape Shape::where(Expression condition) {
  if (condition.depends_on_time()) {
    throw InputError(fmt::format("a shape does not move; take t out of '{}'", condition.text()),
                     condition.setting());
  }
  return Shape(std::make_shared<detail::Formula>(std::move(condition)));
}

}  // namespace cartwright
