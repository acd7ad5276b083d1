#include "content_steps.hpp"

#include "source_rows.hpp"

// GCC would unroll a short loop first, and then fail to vectorize it.
#if defined(__GNUC__) && !defined(__CUDACC__)
#define CARTWRIGHT_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define CARTWRIGHT_KEEP_LOOP
#endif

namespace cartwright::detail {
namespace {

constexpr const char* content_label = "cartwright::heat::content_step";

/// All that a step needs beside the fields that it changes.
struct ContentRules {
  CellLaws cells;
  Conduction conduction;
  bool has_voids;
  VoidCells voids;
  FieldView<int> sites;
  double size;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int site_of(Cell cell) const {
    return has_voids ? sites(cell) - 1 : -1;
  }

  /// A void's surface acts at about the temperature after the step, so that it does not limit it.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double next(Cell cell, double content, Buffered potential,
                                                   double source, std::int64_t step) const {
    const double gain = size * cells.capacity.inverse(cell);
    if (gain == 0) return content;
    const double inflow = conduction.inflow(cell, [&](Cell at) { return potential.at(at)(); });
    if (site_of(cell) < 0) return (content + gain * inflow) + gain * source;
    const SurfaceExchange exchange =
        voids.exchange_at(site_of(cell), cells.temperature(cell, potential.at(cell)()), step);
    return content + gain * (inflow + source + exchange.flux) /
                         (1 + gain * exchange.conductance / cells.uptake(cell, content).sensible);
  }
};

/// For a GPU.
struct NextContent {
  ContentRules rules;
  Buffered potential;
  OneOutput<double> content;
  SourceCells source;
  std::int64_t step;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return rules.next(cell, content(cell), potential, source.is_there() ? source(cell) : 0, step);
  }
};

struct PotentialOfContent {
  CellLaws cells;
  Buffered content;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return cells.potential(cell, content.at(cell)());
  }
};

/// For a CPU: the cells of one solid by a loop of their own, with the same bits.
template <int Dimension>
struct ContentSlab {
  [[gnu::noinline]] static void update_mixed(const ContentRules& rules, Buffered potential,
                                             double* content, Cell first, int end,
                                             const Strip& source, std::int64_t step) {
    for (Cell cell = first; cell.x < end; ++cell.x, ++content) {
      const bool is_heated = cell.x >= source.begin && cell.x < source.end;
      *content = rules.next(
          cell, *content, potential,
          is_heated ? source.factor * *SourceRows::values_from(cell.x, source) : 0, step);
    }
  }

  CARTWRIGHT_FLATTENED static void update_even(const RowPiece& piece, double gain,
                                               Buffered potential, double* __restrict content,
                                               Cell first, int end, const Strip& source) {
    const double* __restrict u = potential.at(first).base;
    const std::ptrdiff_t row = potential.layout.y_stride;
    const std::ptrdiff_t plane = potential.layout.z_stride;
    const double kx = piece.conductance[0];
    const double ky = piece.conductance[1];
    const double kz = piece.conductance[2];
#pragma omp simd
    for (std::ptrdiff_t i = 0; i < end - first.x; ++i) {
      double inflow = Conduction::even_inflow(kx, u[i - 1], u[i], u[i + 1]);
      if constexpr (Dimension > 1)
        inflow += Conduction::even_inflow(ky, u[i - row], u[i], u[i + row]);
      if constexpr (Dimension > 2)
        inflow += Conduction::even_inflow(kz, u[i - plane], u[i], u[i + plane]);
      content[i] += gain * inflow;
    }
    const int from = std::max(first.x, source.begin);
    const int count = std::min(end, source.end) - from;
    if (count <= 0) return;
    const double* values = SourceRows::values_from(from, source);
    const double factor = source.factor;
#pragma omp simd
    for (int i = 0; i < count; ++i) content[from - first.x + i] += gain * (factor * values[i]);
  }

  template <class Width>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const ContentRules* rules,
                                       const RowPieces* pieces, Buffered potential,
                                       OneOutput<double> content, const SourceRows& source,
                                       std::int64_t step, const Box& box,
                                       const LoopTuning& tuning) {
    StripScratch scratch;
    walk_rows(box, tuning, 1,
              [&](int begin, int end, int y, int z, int /*planes*/) CARTWRIGHT_FLATTENED_LAMBDA {
                for (int stop = 0; begin < end; begin = stop) {
                  stop = std::min(end, begin + longest_strip);
                  const Strip strip = source.strip({begin, y, z}, stop, /*is_owned=*/true, scratch);
                  RowPieces::for_each(
                      pieces->of_row(y, z), begin, stop,
                      [&](const RowPiece& piece, int from, int to) CARTWRIGHT_FLATTENED_LAMBDA {
                        const Cell first{from, y, z};
                        if (piece.is_mixed) {
                          update_mixed(*rules, potential, &content(first), first, to, strip, step);
                        } else if (piece.inverse_capacity > 0) {
                          update_even(piece, rules->size * piece.inverse_capacity, potential,
                                      &content(first), first, to, strip);
                        }
                      });
                }
              });
  }
};

/// Evaluates a curve on some cells. Neighbors mostly lie on one piece of it, so they take that of
/// the first in whole vectors, and then the next ones for as long as any cell lies beyond.
template <int Size, class Piece>
CARTWRIGHT_FLATTENED void evaluate_chunk(const Curve<Piece>& curve, const Piece*& hint,
                                         const double* __restrict in, double* __restrict out) {
  if (!(in[0] >= hint->from && in[0] < hint[1].from)) hint = &curve.piece_at(in[0]);
  const Piece* const last = curve.pieces + curve.guide->firsts[Guide::buckets];
  const Piece own = *hint;
  const double end = hint[1].from;
  std::int64_t below = 0;
  std::int64_t above = 0;
  CARTWRIGHT_KEEP_LOOP
  for (int i = 0; i < Size; ++i) {
    out[i] = own(in[i]);
    below |= in[i] < own.from ? -1 : 0;
    above |= in[i] >= end ? -1 : 0;
  }
  for (const Piece* at = hint; at != curve.pieces && std::exchange(below, 0) != 0; --at) {
    const Piece lower = at[-1];
    const double limit = at->from;
    CARTWRIGHT_KEEP_LOOP
    for (int i = 0; i < Size; ++i) {
      const double value = lower(in[i]);
      out[i] = in[i] < limit ? value : out[i];
      below |= in[i] < lower.from ? -1 : 0;
    }
  }
  for (const Piece* at = hint; at != last && std::exchange(above, 0) != 0; ++at) {
    const Piece upper = at[1];
    const double limit = at[2].from;
    CARTWRIGHT_KEEP_LOOP
    for (int i = 0; i < Size; ++i) {
      const double value = upper(in[i]);
      out[i] = in[i] >= upper.from ? value : out[i];
      above |= in[i] >= limit ? -1 : 0;
    }
  }
}

template <class Piece>
CARTWRIGHT_FLATTENED void evaluate_row(const Curve<Piece>& curve, const double* in, double* out,
                                       int length) {
  constexpr int chunk = 16;
  if (length < chunk) {
    for (int i = 0; i < length; ++i) out[i] = curve(in[i]);
    return;
  }
  const Piece* hint = &curve.piece_at(in[0]);
  const auto is_on_hint = [&](int i) { return in[i] >= hint->from && in[i] < hint[1].from; };
  for (int done = 0; done < length;) {
    if (done + 3 * chunk <= length && is_on_hint(done) && is_on_hint(done + 3 * chunk / 2) &&
        is_on_hint(done + 3 * chunk - 1)) {
      evaluate_chunk<3 * chunk>(curve, hint, in + done, out + done);
      done += 3 * chunk;
    } else {
      const int first = std::min(done, length - chunk);  // the last one overlaps the one before
      evaluate_chunk<chunk>(curve, hint, in + first, out + first);
      done += chunk;
    }
  }
}

/// From the content to the potential, or from that to the temperature.
template <bool ToTemperature>
struct LookupSlab {
  [[gnu::noinline]] static void look_up_mixed(const CellLaws& cells, const double* in, double* out,
                                              Cell cell, int end) {
    for (; cell.x < end; ++cell.x, ++in, ++out) {
      if constexpr (ToTemperature) {
        *out = cells.capacity.has_solid(cell) ? cells.temperature(cell, *in) : *in;
      } else {
        *out = cells.potential(cell, *in);
      }
    }
  }

  template <class Width>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const CellLaws* cells,
                                       const RowPieces* pieces, Buffered in, OneOutput<double> out,
                                       const Box& box, const LoopTuning& tuning) {
    const LawTables& laws = cells->laws;
    walk_rows(box, tuning, 1,
              [&](int begin, int end, int y, int z, int /*planes*/) CARTWRIGHT_FLATTENED_LAMBDA {
                RowPieces::for_each(pieces->of_row(y, z), begin, end,
                                    [&](const RowPiece& piece, int from, int to)
                                        CARTWRIGHT_FLATTENED_LAMBDA {
                                          const Cell first{from, y, z};
                                          const double* values = in.at(first).base;
                                          if (piece.is_mixed) {
                                            look_up_mixed(*cells, values, &out(first), first, to);
                                          } else if (piece.inverse_capacity == 0) {
                                            std::copy_n(values, to - from, &out(first));
                                          } else if constexpr (ToTemperature) {
                                            evaluate_row(laws.temperatures(piece.material), values,
                                                         &out(first), to - from);
                                          } else {
                                            evaluate_row(laws.potentials_by_content(piece.material),
                                                         values, &out(first), to - from);
                                          }
                                        });
              });
  }
};

template <class Slab, class... Arguments>
void on_cpu(const Box& box, const LoopTuning& tuning, const Arguments&... arguments) {
  if (box.empty()) return;
  on_slabs(content_label, box, tuning.in_a_kernel ? 1 : threads_for(box),
           [&](const Box& slab, int /*thread*/) {
             with_widest_vectors<Slab>(arguments..., slab, tuning);
           });
}

StageState potential_stage(const Enthalpy& enthalpy, const CellLaws& cells,
                           const RowPieces* pieces) {
  const auto update = [&cells, pieces](const KernelOperands& operands, const Box& box,
                                       const LoopTuning& tuning) {
    const OneOutput<double> out(operands.targets[0]);
    if constexpr (on_gpu) {
      store_cells(content_label, box, out,
                  PotentialOfContent{cells, buffer_of(operands.sources[0])}, tuning);
    } else {
      on_cpu<LookupSlab<false>>(box, tuning, &cells, pieces, buffer_of(operands.sources[0]), out);
    }
  };
  return {.outputs = {{enthalpy.potential()}},
          .inputs = {pointwise(enthalpy.content())},
          .update = update};
}

StageState content_stage(const HeatState& state, const Enthalpy& enthalpy,
                         const ContentRules& rules, const RowPieces* pieces) {
  const auto update = [&state, &rules, pieces](const KernelOperands& operands, const Box& box,
                                               const LoopTuning& tuning) {
    const Buffered potential = buffer_of(operands.sources[0]);
    const std::int64_t step = operands.sources[0].step;
    const OneOutput<double> out(operands.targets[0]);
    const SourceRows source = SourceRows::of(state.source, operands.sources);
    if constexpr (on_gpu) {
      store_cells(content_label, box, out, NextContent{rules, potential, out, source.cells(), step},
                  tuning);
    } else if (state.grid.dimension() == 3) {
      on_cpu<ContentSlab<3>>(box, tuning, &rules, pieces, potential, out, source, step);
    } else if (state.grid.dimension() == 2) {
      on_cpu<ContentSlab<2>>(box, tuning, &rules, pieces, potential, out, source, step);
    } else {
      on_cpu<ContentSlab<1>>(box, tuning, &rules, pieces, potential, out, source, step);
    }
  };
  StageState stage{.outputs = {{enthalpy.content()}},
                   .inputs = {as_input(enthalpy.potential()), pointwise(enthalpy.content())},
                   .update = update,
                   .read_shares = {1, 1}};
  SourceRows::add_input(stage, state.source);
  return stage;
}

}  // namespace

ContentSteps::ContentSteps(const HeatState& state, const Enthalpy& enthalpy)
    : state_(state), enthalpy_(enthalpy) {
  if (const Voids* voids = state.active_voids()) sites_ = voids->number_sites();
  if (on_gpu) return;
  const FieldView<int> sites = sites_ ? sites_->view() : FieldView<int>();
  const Conduction& conduction = enthalpy.conduction();
  pieces_.emplace(state.medium, [&](Cell cell) {
    bool is_plain = !enthalpy.cells().is_blend(cell) && (!sites_ || sites(cell) == 0);
    for (int axis = 0; axis < conduction.dimension; ++axis)
      is_plain = is_plain && conduction.is_plain(cell, axis) &&
                 conduction.is_plain(next_to(cell, axis, 1), axis);
    return is_plain ? std::optional(conduction.hosts(cell)) : std::nullopt;
  });
}

bool ContentSteps::take(std::int64_t count, double size,
                        const Kokkos::View<Cubic*>& by_content) const {
  const Voids* voids = state_.active_voids();
  ContentRules rules{enthalpy_.cells(),
                     enthalpy_.conduction(),
                     voids != nullptr,
                     voids != nullptr ? voids->cells() : VoidCells{},
                     sites_ ? sites_->view() : FieldView<int>(),
                     size};
  rules.cells.laws.by_content = by_content;
  const RowPieces* pieces = pieces_ ? &*pieces_ : nullptr;
  write_potential(rules.cells, 0);
  run_steps({content_stage(state_, enthalpy_, rules, pieces),
             potential_stage(enthalpy_, rules.cells, pieces)},
            count, 1);
  return std::isfinite(largest_magnitude(enthalpy_.potential()));
}

void ContentSteps::write_potential(const CellLaws& cells, std::int64_t step) const {
  run_once(potential_stage(enthalpy_, cells, pieces_ ? &*pieces_ : nullptr));
  enthalpy_.potential().set_step(step);
  for (const Wall& wall : state_.walls) wall.impose(enthalpy_);
}

void ContentSteps::write_temperature(const Vector& out) const {
  if (!pieces_)
    return enthalpy_.write_temperature(out, enthalpy_.content(), 0, enthalpy_.content());
  write_potential(enthalpy_.cells(), 0);
  const auto update = [&](const KernelOperands& operands, const Box& box,
                          const LoopTuning& tuning) {
    on_cpu<LookupSlab<true>>(box, tuning, &enthalpy_.cells(), &*pieces_,
                             buffer_of(operands.sources[0]),
                             OneOutput<double>(operands.targets[0]));
  };
  run_once({.outputs = {{out}}, .inputs = {pointwise(enthalpy_.potential())}, .update = update});
}

}  // namespace cartwright::detail
