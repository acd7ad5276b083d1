#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace cartwright::driver {

/// As much of a series of any length as a plot can show. It keeps the ends, and the extremes of
/// each stretch, so that no peak is lost.
class Curve {
 public:
  struct Sample {
    double x = 0;
    double y = NAN;  // in a gap
  };

  explicit Curve(std::string name) : name_(std::move(name)) {}

  /// In rising order of `x`. A value that is not finite is a gap.
  void add(double x, double y);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::vector<Sample> samples() const;

 private:
  struct Stretch {
    Sample least;
    Sample greatest;

    void include(const Stretch& later);
  };

  std::string name_;
  std::vector<Stretch> stretches_;
  std::int64_t stretch_length_ = 1;
  std::int64_t count_ = 0;
  Sample first_;
  Sample last_;
};

}  // namespace cartwright::driver
