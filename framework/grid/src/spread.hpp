#pragma once

#include "grid_state.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cartwright::detail {

/// What all ranks need to know of a field.
struct FieldSummary {
  FieldSummary() = default;
  explicit FieldSummary(const AnyField& field);

  [[nodiscard]] std::string describe() const;

  Cell cells;
  ScalarType type = {};
  int components = 0;
  At at = At::centers;
  Cell places;  // of any component
  Clock clock;
};

/// A field on some of a communicator's ranks.
struct Spread {
  FieldSummary summary;
  Cuts cuts;                 // along all three axes
  std::vector<int> holders;  // for each of its blocks, a rank of the communicator
};

/// `caller` and the parameter's `name` are for messages. Collective.
Spread find_holders(const Communicator& everyone, const std::optional<AnyField>& field,
                    const char* caller, const char* name);

struct HeldPiece {
  Box box;
  int holder;
};

/// `box` cut along the borders of the field's blocks.
std::vector<HeldPiece> pieces_of(const Box& box, const Spread& spread);

}  // namespace cartwright::detail
