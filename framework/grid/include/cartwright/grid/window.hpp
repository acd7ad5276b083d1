#pragma once

#include <cartwright/grid/field.hpp>

#include <memory>
#include <optional>

namespace cartwright {
namespace detail {

class WindowState;

/// A Window without its value type.
class AnyWindow {
 public:
  AnyWindow(const Communicator& comm, const std::optional<AnyField>& like, const Box& box);

  void fetch(const std::optional<AnyField>& field) const;
  void store(const std::optional<AnyField>& field) const;
  [[nodiscard]] void* data() const;
  [[nodiscard]] const Layout& layout() const;
  [[nodiscard]] const Memory& memory() const;

 private:
  std::shared_ptr<const WindowState> state_;
};

}  // namespace detail

/// Room for a rank's own copy of a box of a grid's cells, whichever ranks hold them: the link
/// between the levels of a multigrid, or between coupled grids. The routes are found once. Calls
/// are collective over `comm.base()`, and a rank that has no part of the grid passes
/// `std::nullopt`.
template <detail::FieldValue T>
class Window {
 public:
  /// For fields with the grid and the components of `like`. The box lies in the grid, or is empty.
  Window(const Communicator& comm, const std::optional<Field<T>>& like, const Box& box)
      : window_(comm, like, box) {}

  /// The copy, by the cells' indices in the whole grid. Local.
  [[nodiscard]] FieldView<T> view() const {
    return {{static_cast<T*>(window_.data()), window_.layout()}, window_.memory()};
  }

  /// Sets the copy to the field's values.
  void fetch(const std::optional<Field<T>>& field) const { window_.fetch(field); }

  /// Sets the field's values in the box to the copy's. It throws if the ranks' boxes overlap.
  void store(const std::optional<Field<T>>& field) const { window_.store(field); }

 private:
  detail::AnyWindow window_;
};

}  // namespace cartwright
