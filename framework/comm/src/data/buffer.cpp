#include <cartwright/comm/buffer.hpp>

#include "data/wire.hpp"

namespace cartwright {

void ConstBuffer::copy_to(std::byte* packed) const { detail::Wire(parts()).read_into(packed); }
void Buffer::copy_from(const std::byte* packed) const { detail::Wire(parts()).write_from(packed); }

void Buffer::copy_from(const ConstBuffer& other) const {
  for (std::size_t i = 0; i < parts().pieces.size(); ++i) {
    const detail::Strided& to = parts().pieces[i];
    const detail::Strided& from = other.parts().pieces.at(i);
    copy_strided(detail::Runs(to, from), to.data, from.data, parts().on_device);
  }
}

}  // namespace cartwright
