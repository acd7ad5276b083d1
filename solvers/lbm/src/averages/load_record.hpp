#pragma once

#include <cartwright/solvers/lbm.hpp>

#include <map>

namespace cartwright::detail {

/// The statistics of one obstacle's load, from samples at even intervals. It keeps no series.
class LoadRecord {
 public:
  /// The swings of the lift are smoothed over so many samples, or not at all for 1.
  void add(const Load& load, double smoothing);

  /// `interval` is the time between two samples. Swings below the force `least` have no frequency.
  [[nodiscard]] MeanLoad result(double interval, double least) const;

  void store(CheckpointValues& values, const std::string& name) const;
  void restore(const CheckpointValues& values, const std::string& name);

 private:
  struct Periods {
    double count = 0;
    double samples = 0;
  };

  void follow_swing(double lift);
  [[nodiscard]] double usual_period() const;

  /// All numbers but the periods.
  template <class Self>
  static auto numbers_of(Self& self);

  double count_ = 0;
  Load mean_ = {};
  Point squares_;  // of the force's distances from the mean

  double half_smooth_ = 0;  // the lift after one filter
  double smooth_ = 0;       // and after two
  double smooth_squares_ = 0;
  double last_lift_ = 0;    // above the mean
  double crossing_ = 0;     // the sample at which it last rose through the mean
  double swing_start_ = 0;  // the same for the last time that it went on well above
  double swings_ = 0;
  double was_low_ = 0;              // 1 once it has been well below since
  std::map<int, Periods> periods_;  // by their logarithm
};

}  // namespace cartwright::detail
