#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include <map>

namespace cartwright::detail {

// The tables lie behind the instructions in one allocation, so that one View keeps all alive.
Kokkos::View<Instruction*> device_program(const std::string& label,
                                          std::vector<Instruction> program) {
  std::map<const TableRows*, std::size_t> offsets;
  std::size_t bytes = program.size() * sizeof(Instruction);
  for (const Instruction& each : program) {
    if (each.rows != nullptr && offsets.emplace(each.rows, bytes).second)
      bytes += sizeof(TableRows) + each.rows->count * sizeof(TableRow);
  }
  const Kokkos::View<Instruction*> all(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                                       bytes / sizeof(Instruction) + 1);
  const auto at = [&](std::size_t offset) -> void* {
    return reinterpret_cast<std::byte*>(all.data()) + offset;
  };
  for (const auto& [rows, offset] : offsets) {
    TableRows moved = *rows;
    moved.first = static_cast<const TableRow*>(at(offset + sizeof moved));
    copy_to_device(at(offset), &moved, sizeof moved);
    copy_to_device(at(offset + sizeof moved), rows->first, rows->count * sizeof(TableRow));
  }
  for (Instruction& each : program) {
    if (each.rows != nullptr) each.rows = static_cast<const TableRows*>(at(offsets[each.rows]));
  }
  copy_to_device(all.data(), program.data(), program.size() * sizeof(Instruction));
  return Kokkos::subview(all, std::pair<std::size_t, std::size_t>(0, program.size()));
}

}  // namespace cartwright::detail
