#include "case/image_keys.hpp"

#include <cartwright/solvers/voxels.hpp>
#include <cartwright/text.hpp>

#include "case/made_at.hpp"

#include <fmt/format.h>

namespace cartwright::driver {
namespace {

constexpr int most_refine = 1000;

/// A file with a header is opened once for all the shapes that use it.
Image shared_image(const CaseNode& file, const Job& job) {
  const std::filesystem::path path = job.path_of(file);
  if (!job.images.contains(path))
    job.images.emplace(path, made_at(file, job, [&] { return Image::open(path); }));
  return job.images.at(path);
}

bool has_header(const CaseNode& file, const Job& job) {
  return job.world.allreduce(Image::has_header(job.path_of(file)) ? 1 : 0, op::max) == 1;
}

/// The first `refine` of a shape below `node` that shows the domain's image.
const CaseNode* refine_of_shapes(const CaseNode& node, const CaseNode& image, const Job& job) {
  if (node.is("voxels") && node.form->find("refine") != nullptr) {
    const CaseNode* file = node.find("file");
    const bool is_same = file == nullptr || job.path_of(*file).lexically_normal() ==
                                                job.path_of(image.at("file")).lexically_normal();
    return is_same ? node.find("refine") : nullptr;
  }
  for (const CaseNode& child : node.children) {
    if (const CaseNode* found = refine_of_shapes(child, image, job)) return found;
  }
  return nullptr;
}

/// A case says it once, in the domain or in a shape.
const CaseNode* refine_of_domain(const Job& job) {
  const CaseNode* image = job.root.find("domain.image");
  if (image == nullptr) return nullptr;
  const CaseNode* own = image->find("refine");
  return own != nullptr ? own : refine_of_shapes(job.root, *image, job);
}

int count_or_one(const CaseNode* refine) {
  return refine != nullptr ? static_cast<int>(refine->integer()) : 1;
}

std::vector<ValueRange> read_voxel_values(const CaseNode& node) {
  if (node.form->kind == Form::Kind::keys) {
    const ValueRange range{node.integer("from").value_or(INT64_MIN),
                           node.integer("to").value_or(INT64_MAX)};
    if (node.children.empty()) node.fail_as_not("a value, a list of values, or {from, to}");
    if (range.from > range.to) node.fail("from is greater than to; exchange them");
    return {range};
  }
  std::vector<ValueRange> values;
  for (const CaseNode& item : node.items()) values.push_back({item.integer()});
  if (values.empty()) node.fail("the list is empty; give a value, or leave this out for all but 0");
  return values;
}

std::optional<RawFormat> read_raw_format(const CaseNode& voxels) {
  const CaseNode* type = voxels.find("type");
  const CaseNode* order = voxels.find("byte_order");
  if (type == nullptr && order == nullptr) return std::nullopt;
  RawFormat format;
  if (type != nullptr) {
    const std::string name = type->word();
    format.type.bits = std::stoi(name.substr(name.find('t') + 1));
    if (name.starts_with("int")) format.type.kind = ElementType::Kind::signed_integer;
  }
  if (order != nullptr && order->word() == "big") format.byte_order = std::endian::big;
  return format;
}

}  // namespace

Key domain_image_key() {
  using namespace takes;
  return {"image",
          keys({{"file", file(), "a TIFF stack, a folder of TIFF slices, or a `.npy` file",
                 Key::required},
                {"voxel_size", list(positive()), "in m: one length, or one for each axis",
                 Key::required},
                {"refine", count(1, most_refine),
                 "the cells of a voxel along each axis; by default as its shapes say, or 1"}}),
          "in place of `size` and `cells`: those of an [image](images.md)"};
}

void read_domain_image(const CaseNode& node, const Job& job, GridSpec& grid) {
  const Image image = shared_image(node.at("file"), job);
  const std::vector<CaseNode> sizes = node.at("voxel_size").items();
  const int dimension = image.extents()[2] == 1 ? std::min(image.dimension(), 2) : 3;
  if (node.at("voxel_size").has_decimal_commas ||
      (sizes.size() != 1 && std::ssize(sizes) != dimension)) {
    node.at("voxel_size")
        .fail(fmt::format("expected one length, or one for each of the image's {} axes; decimals "
                          "take a point, not a comma",
                          dimension));
  }
  const CaseNode* refine = refine_of_domain(job);
  for (int axis = 0; axis < dimension; ++axis) {
    const std::int64_t voxels = image.extents()[axis];
    const std::int64_t cells = voxels * count_or_one(refine);
    if (cells > max_cells_per_axis) {
      (refine != nullptr ? *refine : node)
          .fail(fmt::format("this makes {} cells along {}, and the most is {}", cells, "xyz"[axis],
                            max_cells_per_axis));
    }
    grid.cells.push_back(static_cast<int>(cells));
    grid.size.push_back(static_cast<double>(voxels) * sizes[axis % sizes.size()].number());
  }
}

Key voxels_key() {
  using namespace takes;
  const Form value = count(-count(0).most);
  const Form range = keys({{"from", value, "the least value; by default there is none"},
                           {"to", value, "the greatest; by default there is none"}});
  return {"voxels",
          keys({{"file", file(),
                 "an [image](images.md): a TIFF stack, a folder of TIFF slices, `.npy`, or raw "
                 "numbers. By default that of `domain.image`"},
                {"value", range.or_just(list(value)),
                 "of the voxels that are inside; by default all but 0 are"},
                {"refine", count(1, most_refine),
                 "the cells of a voxel along each axis; by default as in `domain.image`, or 1"},
                {"type",
                 word({"uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"}),
                 "of the numbers in a raw file; default `uint8`"},
                {"byte_order", word({"little", "big"}), "of those; default `little`"}})};
}

Shape read_voxels(const CaseNode& node, const Job& job, const Geometry& geometry) {
  const CaseNode* of_domain = job.root.find("domain.image.file");
  const CaseNode& file =
      node.find("file") == nullptr && of_domain != nullptr ? *of_domain : node.at("file");
  const CaseNode* refine = node.find("refine");
  const CaseNode* value = node.find("value");
  const VoxelSpec spec{value != nullptr ? read_voxel_values(*value) : std::vector<ValueRange>(),
                       count_or_one(refine != nullptr ? refine : refine_of_domain(job))};
  const std::optional<RawFormat> raw = read_raw_format(node);
  const CaseNode& place = &file == of_domain ? node : file;
  const Image image =
      !raw && has_header(file, job) ? shared_image(file, job) : made_at(place, job, [&] {
        return open_voxels(job.path_of(file), geometry, spec.refine, raw);
      });
  const Shape shape = made_at(place, job, [&] { return Shape::voxels(image, geometry, spec); });
  try {
    check_voxels(job.world, image, spec.values);
  } catch (const InputError& error) {
    (error.setting().empty() || value == nullptr ? file : *value).fail(error.what());
  }
  return shape;
}

}  // namespace cartwright::driver
