#include <cartwright/grid/points.hpp>
#include <cartwright/grid/redistribute.hpp>
#include <cartwright/grid/sweep.hpp>

#include "framework/grid/random_grid.hpp"
#include "framework/grid/serial_stages.hpp"

#include <numeric>

namespace cartwright::testing {
namespace {

/// What a kernel reads of one input.
struct Reads {
  int count = 0;
  Cell offsets[4];
  int components = 1;

  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N>
  KOKKOS_INLINE_FUNCTION double operator()(N n, int turn) const {
    double sum = n[turn % components]() / 4 +
                 0.01 * (n.time() + n.dt() + static_cast<double>(n.step() + n.cell().y));
    for (int i = 0; i < count; ++i)
      sum += n[(turn + i + 1) % components](offsets[i].x, offsets[i].y, offsets[i].z) / (i + 7);
    return sum;
  }
};

template <std::size_t Components>
struct Mix {
  Reads first;
  Reads second;

  template <class N>
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, Components> operator()(N a, N b) const {
    Kokkos::Array<double, Components> result{};
    for (std::size_t i = 0; i < Components; ++i)
      result[i] = first(a, static_cast<int>(i)) - second(b, static_cast<int>(i));
    return result;
  }
};

struct Pulse {
  KOKKOS_INLINE_FUNCTION double operator()(int point, double time) const {
    return 1 + point + time;
  }
};

template <std::size_t Components>
struct PatternFrom {
  int first;
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, Components> operator()(Cell cell) const {
    Kokkos::Array<double, Components> result{};
    for (std::size_t i = 0; i < Components; ++i)
      result[i] = pattern<double>(cell, first + static_cast<int>(i));
    return result;
  }
};

/// A stage as both the library and the serial loop get it. Fields go by their numbers.
struct Plan {
  enum Kind { plain, together, keeping, red_or_black, colored, inject, kinds };
  Kind kind;
  std::vector<int> outputs;
  std::array<int, 2> inputs;
  std::array<Reads, 2> reads = {};
  int color = 0;
  Cell cell = {};  // of a source
  std::optional<double> fraction = {};
};

// Three fields of one component, one of two, and then one like each of the first and the last.
constexpr int older_of[] = {4, -1, -1, 5};

class Trial {
 public:
  Trial(Random& random, int dimension, int radius, bool wraps)
      : random_(random), radius_(radius), grid_(world(), spec_for(dimension)) {
    const bool is_staggered = random.between(0, 3) > 0;
    for (int i = 0; i < 4; ++i)
      add_field(is_staggered ? static_cast<At>(random.between(0, 9)) : At::centers, i == 3 ? 2 : 1,
                wraps && random.coin());
    for (const int i : {0, 3}) {
      fields_.push_back(fields_[i].like(fmt::format("older {}", i)));
      serial_.push_back(serial_[i]);
      set_pattern(fields_.back(), 2 * i);
    }
    for (int left = random.between(1, 4); left > 0; --left) plans_.push_back(random_plan());
    plans_.back().fraction.reset();
  }

  [[nodiscard]] bool ends_a_step() const { return roles().lead >= 0; }

  /// Returns whether a pass took several steps.
  bool run() {
    const int steps = random_.between(1, 5);
    const double dt = random_.one_of({1.0, 0.3});
    Stages stages;
    for (const Plan& plan : plans_) stages.push_back(stage_for(plan));
    const Field<double>& first = fields_[plans_.front().outputs.front()];
    first.set_blocking(
        {.depth = random_.between(1, 4), .tile_bytes = random_.one_of({1, 20'000, 1 << 20})});
    iterate({steps, dt}, stages);
    iterate_serially(steps, dt);
    for (std::size_t i = 0; i < fields_.size(); ++i) EXPECT_TRUE(serial_[i].equals(fields_[i]));
    return first.last_blocking().depth > 1;
  }

 private:
  GridSpec spec_for(int dimension) {
    GridSpec spec = random_spec(random_, moore(dimension, radius_ + 1), dimension == 3 ? 5 : 22);
    spec.stencil = moore(dimension, radius_);
    return spec;
  }

  static void set_pattern(const Field<double>& field, int first) {
    const AnyField& any = field;
    const Field<double> loose("loose", any.grid(),
                              {.components = any.components(), .at = any.at()});
    any.components() == 1 ? fill(loose, PatternFrom<1>{first}) : fill(loose, PatternFrom<2>{first});
    redistribute(loose, field);
  }

  Field<double> wrapped(const std::string& name, At at, int components) {
    const Box block =
        FieldSource(Field<double>(name, grid_, {.components = components, .at = at})).owned();
    std::vector<int> order{0, 1, 2, 3};
    if (random_.coin()) random_.shuffle(order);
    std::array<std::size_t, 4> extents{};
    std::array<std::size_t, 4> strides{};
    std::size_t stride = 1;
    for (const int index : order) {
      extents[index] = index == 3                  ? components
                       : index < grid_.dimension() ? block.extent(index) + 2 * radius_ + 2
                                                   : 1;
      strides[index] = std::exchange(stride, stride * extents[index]);
    }
    using Strided = Kokkos::View<double****, Kokkos::LayoutStride>;
    const Strided all(name, Kokkos::LayoutStride(extents[0], strides[0], extents[1], strides[1],
                                                 extents[2], strides[2], extents[3], strides[3]));
    const ViewSpec spec{.ghosts = {radius_ + 1}, .at = at};
    using Kokkos::ALL;
    if (grid_.dimension() == 1) return {name, grid_, Kokkos::subview(all, ALL, 0, 0, ALL), spec};
    if (grid_.dimension() == 2) return {name, grid_, Kokkos::subview(all, ALL, ALL, 0, ALL), spec};
    return {name, grid_, all, spec};
  }

  void add_field(At at, int components, bool wraps) {
    const auto first = static_cast<int>(2 * fields_.size());
    const std::string name = fmt::format("field {}", fields_.size());
    const Field<double>& field = fields_.emplace_back(
        wraps ? wrapped(name, at, components)
              : Field<double>(name, grid_, {.components = components, .at = at}));
    SerialPlaces& serial = serial_.emplace_back(grid_, at, components, first);
    set_pattern(field, first);
    for (const Face face : grid_.walls()) {
      for (int component = 0; component < components; ++component) {
        const AnyCondition condition{static_cast<AnyCondition::Kind>(
                                         random_.between(0, AnyCondition::kinds - 3 + components)),
                                     0.1 * random_.between(-9, 9), 1 - component};
        if (condition.kind != AnyCondition::mirror)
          field.set_boundary(face, component, pure(condition));
        serial.conditions[component][static_cast<int>(face)] = condition;
      }
    }
  }

  Plan random_plan() {
    const auto kind = static_cast<Plan::Kind>(random_.between(0, Plan::kinds - 1));
    const int out = kind == Plan::keeping ? random_.one_of({0, 3})
                                          : random_.between(0, kind == Plan::plain ? 3 : 2);
    Plan plan{kind, {out}, {random_.coin() ? out : random_.between(0, 5), random_.between(0, 5)}};
    if (kind == Plan::together) plan.outputs.push_back((out + 1) % 3);
    plan.color = random_.between(0, kind == Plan::colored ? (1 << grid_.dimension()) - 1 : 1);
    if (kind == Plan::inject) {
      plan.inputs = {out, out};
      const Box places = serial_[out].domain(0);
      plan.cell = places.cell(random_.between(0, static_cast<int>(places.size()) - 1));
      return plan;
    }
    if (random_.between(0, 5) == 0) plan.fraction = 0.25;
    for (int i = 0; i < 2; ++i) {
      Reads& reads = plan.reads[i];
      reads.components = serial_[plan.inputs[i]].components();
      const bool is_written = kind == Plan::keeping
                                  ? plan.inputs[i] == older_of[out]
                                  : std::ranges::count(plan.outputs, plan.inputs[i]) > 0;
      const Stencil stencil = random_.stencil(grid_.dimension(), radius_, 4);
      for (const Offset& offset : stencil.neighbors()) {
        const bool is_other_color =
            kind == Plan::red_or_black
                ? std::accumulate(offset.begin(), offset.end(), 0) % 2 != 0
                : kind == Plan::colored &&
                      std::ranges::any_of(offset, [](int d) { return d % 2 != 0; });
        if (!is_written || is_other_color) reads.offsets[reads.count++] = moved({}, offset);
      }
      if (random_.between(0, 3) == 0) reads.count = 0;
    }
    return plan;
  }

  [[nodiscard]] Point place_of(const Plan& plan) const {
    return grid_.geometry().position(plan.cell, fields_[plan.outputs[0]].at());
  }

  [[nodiscard]] Stage stage_for(const Plan& plan) const {
    const Field<double>& out = fields_[plan.outputs[0]];
    if (plan.kind == Plan::inject) return inject(out, {place_of(plan)}, Pulse{});
    const auto input = [&](int i) {
      std::vector<Offset> offsets;
      for (const Cell offset : std::span(plan.reads[i].offsets, plan.reads[i].count))
        offsets.emplace_back(Offset{offset.x, offset.y, offset.z}).resize(grid_.dimension());
      const Field<double>& field = fields_[plan.inputs[i]];
      return offsets.empty() ? pointwise(field) : reading(field, Stencil(offsets));
    };
    const auto a = input(0);
    const auto b = input(1);
    const Mix<1> one{plan.reads[0], plan.reads[1]};
    const Mix<2> two{plan.reads[0], plan.reads[1]};
    Stage made = plan.kind == Plan::together
                     ? stage(together(out, fields_[plan.outputs[1]]), two, a, b)
                 : plan.kind == Plan::red_or_black
                     ? stage(plan.color == 0 ? red_cells(out) : black_cells(out), one, a, b)
                 : plan.kind == Plan::colored ? stage(cells_of_color(out, plan.color), one, a, b)
                 : out.components() == 1      ? stage(out, one, a, b)
                                              : stage(out, two, a, b);
    if (plan.kind == Plan::keeping) made = made.keeping(fields_[older_of[plan.outputs[0]]]);
    return plan.fraction ? made.at(*plan.fraction) : made;
  }

  struct Roles {
    std::array<bool, 6> is_used{};
    std::array<bool, 6> is_carried{};
    std::array<bool, 6> is_written{};
    std::array<const Plan*, 6> last{};
    int lead = -1;
  };

  [[nodiscard]] Roles roles() const {
    Roles roles;
    for (const Plan& plan : plans_) {
      for (const int i : plan.inputs) {
        roles.is_used[i] = true;
        if (!roles.is_written[i]) roles.is_carried[i] = true;
      }
      for (const int i : plan.outputs) {
        if (!roles.is_written[i] && plan.kind >= Plan::red_or_black) roles.is_carried[i] = true;
        if (plan.kind != Plan::inject || roles.last[i] == nullptr ||
            roles.last[i]->kind == Plan::inject)
          roles.last[i] = &plan;
        roles.is_used[i] = roles.is_written[i] = true;
        if (plan.kind == Plan::keeping)
          roles.is_used[older_of[i]] = roles.is_written[older_of[i]] = true;
      }
    }
    for (const bool must_be_carried : {true, false}) {
      for (const Plan& plan : plans_) {
        for (const int i : plan.outputs) {
          if (roles.lead < 0 && !roles.last[i]->fraction &&
              (roles.is_carried[i] || !must_be_carried))
            roles.lead = i;
        }
      }
    }
    if (roles.lead >= 0) roles.is_carried[roles.lead] = true;
    return roles;
  }

  void compute(const Plan& plan, const Roles& roles, double dt,
               std::vector<SerialPlaces>& next) const {
    const auto near = [&](int i, Cell cell) {
      const int input = plan.inputs[i];
      return SerialPlaces::Around{&serial_[input], cell,
                                  serial_[roles.is_written[input] ? input : roles.lead].time, dt};
    };
    int turn = 0;
    for (const int out : plan.outputs) {
      for (int component = 0; component < next[out].components(); ++component, ++turn) {
        for (const Cell c : cells_of(next[out].domain(component))) {
          if (plan.kind == Plan::red_or_black && (c.x + c.y + c.z) % 2 != plan.color) continue;
          if (plan.kind == Plan::colored && c.x % 2 + c.y % 2 * 2 + c.z % 2 * 4 != plan.color)
            continue;
          next[out](c, component) =
              plan.reads[0](near(0, c), turn) - plan.reads[1](near(1, c), turn);
        }
      }
    }
  }

  /// The point lies on a value, but for rounding.
  void add_source(const Plan& plan, SerialPlaces& field) const {
    const Point point = place_of(plan);
    const Geometry& geometry = grid_.geometry();
    const Cell count = field.domain(0).end;
    for (int corner = 0; corner < 1 << grid_.dimension(); ++corner) {
      double weight = 1;
      Cell cell;
      for (int axis = 0; axis < grid_.dimension(); ++axis) {
        const double cells = grid_.domain().end[axis];
        const double at =
            std::clamp((point[axis] - geometry.origin[axis]) / geometry.spacing[axis], 0.0, cells) -
            (field.is_off(0, axis) ? 0 : 0.5);
        int lower = static_cast<int>(std::floor(at));
        if (!grid_.is_periodic(axis)) lower = std::clamp(lower, 0, count[axis] - 2);
        const int side = corner >> axis & 1;
        const double share = std::clamp(at - lower, 0.0, 1.0);
        weight *= side == 1 ? share : 1 - share;
        cell[axis] = (lower + side + count[axis]) % count[axis];
      }
      field(cell, 0) += weight * Pulse{}(0, field.time);
    }
  }

  void iterate_serially(int steps, double dt) {
    const Roles all = roles();
    for (std::size_t i = 0; i < serial_.size(); ++i) {
      if (all.is_used[i]) serial_[i].impose();
    }
    for (int step = 0; step < steps; ++step) {
      const std::vector<SerialPlaces> start = serial_;
      for (const Plan& plan : plans_) {
        std::vector<SerialPlaces> next = serial_;
        plan.kind == Plan::inject ? add_source(plan, next[plan.outputs[0]])
                                  : compute(plan, all, dt, next);
        for (const bool is_carried : {true, false}) {
          for (const int out : plan.outputs) {
            if (all.is_carried[out] != is_carried) continue;
            SerialPlaces& field = next[out];
            if (is_carried && all.last[out] == &plan)
              std::tie(field.step, field.time) =
                  std::pair(start[out].step + 1, start[out].time + dt);
            if (!is_carried && plan.kind != Plan::inject)
              std::tie(field.step, field.time) =
                  std::pair(next[all.lead].step, next[all.lead].time);
            if (plan.fraction) field.time = start[all.lead].time + *plan.fraction * dt;
            field.impose();
          }
        }
        if (plan.kind == Plan::keeping) next[older_of[plan.outputs[0]]] = serial_[plan.outputs[0]];
        serial_ = std::move(next);
      }
    }
  }

  Random& random_;
  int radius_;
  Grid grid_;
  std::vector<Field<double>> fields_;
  std::vector<SerialPlaces> serial_;
  std::vector<Plan> plans_;
};

int run_trials(std::uint64_t seed, int count, bool wraps) {
  const DeclaredNodes nodes;
  Random random(seed);
  int blocked = 0;
  for (int number = 0; number < count && !::testing::Test::HasFailure(); ++number) {
    SCOPED_TRACE(number);
    Trial trial(random, 1 + number % 3, number % 4 == 3 ? 2 : 1, wraps);
    for (int call = 0; call < 2 && trial.ends_a_step(); ++call) blocked += trial.run() ? 1 : 0;
  }
  return blocked;
}

TEST(RandomStages, GiveTheBitsOfASerialLoop) {
  EXPECT_GT(run_trials(171, 60, /*wraps=*/false), 40);
}

TEST(RandomStages, DoSoInViewsOfAnyLayoutToo) { run_trials(172, 24, /*wraps=*/true); }

TEST(SlowRandomStages, GiveTheBitsOfASerialLoop) {
  EXPECT_GT(run_trials(173, 1500, /*wraps=*/false), 1000);
  run_trials(174, 500, /*wraps=*/true);
}

}  // namespace
}  // namespace cartwright::testing
