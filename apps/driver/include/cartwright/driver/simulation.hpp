#pragma once

#include <cartwright/driver/report.hpp>
#include <cartwright/driver/settings.hpp>
#include <cartwright/io/checkpoint_values.hpp>
#include <cartwright/io/picture.hpp>

#include <filesystem>
#include <functional>

namespace cartwright::driver {

/// What a Run needs of a solver and its case. All calls are collective. A solver whose state is
/// only fields needs none: see run_fields.
class Simulation {
 public:
  /// Does nothing.
  virtual ~Simulation() = default;

  /// The steps taken so far, and the time that they have reached.
  [[nodiscard]] virtual Moment moment() const = 0;

  /// Of iterative solves, so far.
  [[nodiscard]] virtual std::int64_t iterations() const { return 0; }

  /// Takes that many steps.
  virtual void advance(std::int64_t steps) = 0;

  /// For steps that choose their size, whose count nobody knows beforehand.
  [[nodiscard]] virtual bool has_ended() const { return false; }

  /// Long steps call `pause` now and then. If it throws, the state is that after the last whole
  /// one.
  virtual void on_pause(const std::function<void()>& /*pause*/) {}

  /// Updates `summary.residual`, and tells whether that meets `Job::stop.steady`. It is called at
  /// the steps that the plan sets, again after a restart at such a step, and at the last.
  virtual bool is_steady(Summary& /*summary*/) { return false; }

  /// Throws an Error unless the state is fit to be written.
  virtual void check_finite() const = 0;

  /// The results at this step: the same quantities at every call.
  [[nodiscard]] virtual Measurements measure() const = 0;

  /// For each of `points`, which all ranks pass alike, what a probe there gives: the same
  /// quantities everywhere, and NaN where there is no value. Their groups and names do not count.
  /// A program that leaves this out refuses cases with `lines`.
  [[nodiscard]] virtual std::vector<Measurements> probe_at(
      const std::vector<Point>& /*points*/) const {
    return {};
  }

  /// The field of this name, which is one of Program::fields, for a snapshot.
  [[nodiscard]] virtual FieldSource field(const std::string& name) const = 0;

  /// What the picture of `plane.field` shows, which is one of Program::pictures. The run adds the
  /// time to its title.
  [[nodiscard]] virtual PictureContent picture(const SlicePlane& plane) const = 0;

  /// Stores all that a restart needs, with the run's `values`.
  virtual void write_checkpoint(const std::filesystem::path& path,
                                CheckpointValues values) const = 0;
};

}  // namespace cartwright::driver
