#pragma once

#include <cartwright/driver/report.hpp>

#include "report/curve.hpp"

#include <span>

namespace cartwright::driver {

/// Curves that share their axes.
struct Plot {
  std::string title;
  std::string x_label;
  std::string unit = {};
  std::vector<Curve> curves = {};
  bool is_logarithmic = false;  // the values are exponents of 10

  /// Whether any curve has two different values.
  [[nodiscard]] bool varies() const;

  /// A figure with a drawing and a legend.
  [[nodiscard]] std::string html() const;
};

/// A curve for each of some measurements. Those of one kind share a plot.
class PlotSet {
 public:
  PlotSet(const Measurements& measurements, const std::string& x_label);

  /// With a value for each of the measurements.
  void add(double x, std::span<const double> values);

  [[nodiscard]] const std::vector<Plot>& plots() const { return plots_; }

  /// The measurements for which the plots have no room.
  [[nodiscard]] std::size_t left_out() const { return left_out_; }

 private:
  struct Slot {
    std::size_t measurement;
    std::size_t plot;
    std::size_t curve;
  };

  std::vector<Plot> plots_;
  std::vector<Slot> slots_;
  std::size_t left_out_ = 0;
};

/// One of a few colors that color-blind readers can tell apart too.
std::string_view color_of(std::size_t index);

/// An entry of a legend.
std::string legend_entry(std::string_view color, const std::string& text);

}  // namespace cartwright::driver
