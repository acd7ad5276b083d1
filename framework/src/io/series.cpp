#include <cartwright/io/series.hpp>

#include <cartwright/detail/files.hpp>
#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "io/hdf5_file.hpp"
#include "io/snapshot_contents.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cartwright {
namespace {

// Rewriting the list for every snapshot would take time in the square of their number.
constexpr std::size_t entries_per_unlisted = 64;

const char* number_type(detail::ScalarType type) {
  using Kind = detail::ScalarType::Kind;
  if (type.kind == Kind::floating) return "Float";
  if (type.kind == Kind::signed_integer) return type.bytes == 1 ? "Char" : "Int";
  return type.bytes == 1 ? "UChar" : "UInt";
}

std::string data_item(const std::vector<hsize_t>& shape, detail::ScalarType type,
                      const std::string& location) {
  return fmt::format(
      R"(<DataItem Dimensions="{}" NumberType="{}" Precision="{}" Format="HDF">{}</DataItem>)",
      fmt::join(shape, " "), number_type(type), std::min(type.bytes, 8),
      detail::xml_escaped(location));
}

std::string describe(const std::string& file, detail::SnapshotContents contents) {
  auto& [moment, domain, fields] = contents;
  // A snapshot does not keep the order of writing. Viewers show the first, which should be no mask.
  std::ranges::sort(fields, {}, [](const detail::SnapshotContents::Entry& field) {
    return std::pair(field.type.kind != detail::ScalarType::Kind::floating, field.name);
  });
  std::string text = fmt::format(
      "      <Grid Name=\"step {}\" GridType=\"Uniform\">\n"
      "        <Time Value=\"{}\"/>\n"
      "        <Topology TopologyType=\"3DRectMesh\" Dimensions=\"{} {} {}\"/>\n"
      "        <Geometry GeometryType=\"VXVYVZ\">\n",
      moment.step, moment.time, domain.end.z + 1, domain.end.y + 1, domain.end.x + 1);
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format(
        "          {}\n",
        data_item({static_cast<hsize_t>(domain.end[axis]) + 1}, detail::scalar_type<double>,
                  fmt::format("{}:{}/{}", file, detail::own_group, "xyz"[axis])));
  }
  text += "        </Geometry>\n";
  for (const auto& [name, type, components] : fields) {
    text += fmt::format(
        "        <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Cell\">\n"
        "          {}\n"
        "        </Attribute>\n",
        detail::xml_escaped(name),
        components == 1   ? "Scalar"
        : components == 3 ? "Vector"
                          : "Matrix",
        data_item(detail::dataset_shape(domain, components), type,
                  fmt::format("{}:{}/{}", file, detail::cell_data_group, name)));
  }
  return text + "      </Grid>\n";
}

}  // namespace

SnapshotSeries::SnapshotSeries(std::filesystem::path folder, std::string name)
    : folder_(std::move(folder)), name_(std::move(name)) {
  if (name_.empty() || name_.find_first_of("/:") != std::string::npos) {
    throw InputError(fmt::format("a series needs a name without '/' or ':', not '{}'", name_));
  }
  // Now, and not at the end of a long run.
  detail::check_path_length(detail::partial_path(path_of(0)), path_of(0));
}

SnapshotSeries::~SnapshotSeries() {
  try {
    flush();
  } catch (const Error& error) {
    fmt::print(stderr, "cartwright: warning: {}\n", error.what());
  }
}

void SnapshotSeries::flush() {
  if (std::exchange(unlisted_, 0) == 0) return;
  std::string snapshots;
  for (const auto& [step, entry] : entries_) snapshots += entry;
  detail::replace_file(
      folder_ / (name_ + ".xmf"),
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<Xdmf Version=\"2.0\">\n"
      "  <Domain>\n"
      "    <Grid Name=\"series\" GridType=\"Collection\" CollectionType=\"Temporal\">\n" +
          snapshots +
          "    </Grid>\n"
          "  </Domain>\n"
          "</Xdmf>\n");
}

void SnapshotSeries::resume(const Communicator& comm, std::int64_t step) {
  const Communicator alone = comm.split(comm.rank());
  comm.fail_together([&] {
    if (comm.rank() != 0) return;
    entries_.clear();
    std::vector<std::filesystem::path> outdated{folder_ / (name_ + ".xmf")};
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / ".", missing)) {
      const std::string file = entry.path().filename();
      const std::string stem = entry.path().stem();
      const auto own = detail::parse_integer(stem.substr(stem.rfind('_') + 1));
      if (!own || path_of(*own).filename() != file) continue;
      if (*own > step) {
        outdated.push_back(path_of(*own));
        continue;
      }
      try {
        entries_[*own] = describe(file, detail::read_contents(alone, path_of(*own)));
      } catch (const InputError& error) {
        fmt::print(stderr, "cartwright: warning: {}; the series leaves it out\n", error.what());
      }
    }
    for (const std::filesystem::path& path : outdated) std::filesystem::remove(path, missing);
    unlisted_ = entries_.size();
    flush();
  });
}

std::filesystem::path SnapshotSeries::path_of(std::int64_t step) const {
  return folder_ / fmt::format("{}_{:08}.hdf", name_, step);
}

std::filesystem::path SnapshotSeries::write(const std::vector<FieldSource>& fields,
                                            const Moment& moment) {
  if (fields.empty()) throw InputError("a snapshot needs at least one field");
  const Communicator& comm = fields.front().grid().comm();
  comm.fail_together([&] {
    std::error_code failure;
    if (comm.rank() == 0 && !folder_.empty()) std::filesystem::create_directories(folder_, failure);
    if (!failure) return;
    throw Error(
        fmt::format("cannot make the folder '{}': {}", folder_.string(), failure.message()));
  });
  std::filesystem::path path = path_of(moment.step);
  write_hdf5(path, fields, moment);
  comm.fail_together([&] {
    if (comm.rank() != 0) return;
    detail::SnapshotContents contents{moment, fields.front().grid().domain(), {}};
    for (const FieldSource& field : fields)
      contents.fields.push_back({field.name(), field.state().type, field.components()});
    entries_[moment.step] = describe(path.filename().string(), contents);
    if (++unlisted_ > entries_.size() / entries_per_unlisted) flush();
  });
  return path;
}

}  // namespace cartwright
