#pragma once

#include "pass.hpp"
#include "stray_reads.hpp"

namespace cartwright::detail {

/// The stages of `iterate`, step after step. It hands out their calls, and moves the fields' clocks
/// and buffers on as it does, so calls can be bound for several steps before any of them runs.
class Sequence {
 public:
  /// What the stages do with a field.
  struct Role {
    AnyField field;
    bool is_written = false;
    bool is_carried = false;  // from step to step: it is read before it is written
    bool is_older = false;    // it keeps another field's former values
    bool is_traded = false;
    double read_share = 1;            // of its cells
    int last_write = -1;              // the stage that ends its step
    Clock start = {};                 // of the present step
    const std::byte* home = nullptr;  // the memory that its views show
  };

  /// Collective.
  Sequence(std::vector<StageState> stages, double dt);
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;
  ~Sequence() = default;

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] double dt() const { return dt_; }
  [[nodiscard]] const std::vector<Pass>& passes() const { return passes_; }
  [[nodiscard]] const std::vector<Role>& roles() const { return roles_; }
  [[nodiscard]] const Role& role_of(const AnyField& field) const;
  [[nodiscard]] const StrayWatch& watch() const { return watch_; }

  /// The first field that is written, whose settings hold.
  [[nodiscard]] FieldState& first_field() const { return roles_.front().field.state(); }

  /// Sets the values on the walls, and the ghosts of the fields that no stage writes. Collective.
  void begin();

  /// The next stage's call.
  [[nodiscard]] KernelCall next();

  /// Moves the values of traded fields back to the memory in which they began.
  void go_home();

  /// Gives the scratch fields that lack memory theirs. Collective.
  void allocate_spares();

  /// Forgets which ghosts of the written fields are up to date.
  void spoil_ghosts();

 private:
  Role& add_role(const AnyField& field);
  void add_trade(const AnyField& field, const AnyField& spare);
  void find_roles();
  void check_traded_buffers() const;
  void rewind(const AnyField& field, int before);
  void choose_lead();
  [[nodiscard]] Clock clock_after(const Role& role, const Clock& lead) const;

  std::vector<StageState> stages_;
  Grid grid_;
  double dt_;
  StrayWatch watch_;
  std::vector<Pass> passes_;
  std::vector<Role> roles_;
  std::vector<std::pair<AnyField, AnyField>> trades_;  // a field, and one that keeps its values
  std::size_t lead_ = 0;                               // the role whose time is the step's
  int next_ = 0;
  FreshGhosts fresh_;
  std::vector<std::pair<const Output*, Clock>> held_;  // trades that are yet to be made
};

}  // namespace cartwright::detail
