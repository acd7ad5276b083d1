#include <cartwright/detail/archive.hpp>

namespace cartwright::detail {

void Packer::put_elements(const DataRef& data) {
  ConstBuffer(data.parts(/*keep=*/false)).copy_to(bytes_.extend(data.bytes));
}

void Unpacker::get_elements(const DataRef& data) {
  Buffer(data.parts(/*keep=*/false)).copy_from(take(data.bytes));
}

void Unpacker::refuse() {
  throw std::runtime_error(
      "an argument or a result is not read as it was written; a type's load and save must match");
}

}  // namespace cartwright::detail
