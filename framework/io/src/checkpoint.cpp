#include <cartwright/io/checkpoint.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "checkpoint_header.hpp"
#include "hdf5_file.hpp"
#include "whole_file.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

using detail::CheckpointHeader;
using detail::Hdf5File;
using detail::Hdf5Id;

constexpr const char* fields_group = "/fields";
constexpr const char* header_dataset = "/header";

void write_header(const Hdf5File& file, const Communicator& comm, const CheckpointHeader& header) {
  const std::string text = detail::text_of(header);
  hsize_t size = text.size();
  comm.bcast(size);
  const Hdf5Id dataset = file.add_dataset(file.id(), header_dataset, H5T_NATIVE_UINT8, {size});
  file.check(comm.rank() != 0
                 ? 0
                 : H5Dwrite(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
}

CheckpointHeader read_header(const Hdf5File& file, const Communicator& comm) {
  const htri_t has_header = H5Lexists(file.id(), header_dataset, H5P_DEFAULT);
  file.check(has_header);
  if (has_header == 0)
    file.refuse("it is an HDF5 file, but no checkpoint; a snapshot does not hold the whole state");
  const Hdf5Id dataset = file.checked(H5Dopen2(file.id(), header_dataset, H5P_DEFAULT));
  const std::vector<hsize_t> shape = file.shape_of(dataset);
  if (shape.size() != 1 || shape[0] > CheckpointHeader::most_bytes)
    detail::refuse_as_damaged(file.shown(), "its header is no text");
  std::string text(comm.rank() == 0 ? shape[0] : 0, ' ');
  file.check(comm.rank() != 0
                 ? 0
                 : H5Dread(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
  comm.bcast(text);
  return detail::parse_checkpoint_header(text, file.shown());
}

std::string type_name(detail::ScalarType type) {
  using Kind = detail::ScalarType::Kind;
  return fmt::format("{}{}",
                     type.kind == Kind::floating         ? "float"
                     : type.kind == Kind::signed_integer ? "int"
                                                         : "uint",
                     8 * type.bytes);
}

/// Throws unless the file holds each field, undamaged.
CheckpointHeader verify(const Hdf5File& file, const std::vector<FieldSource>& fields) {
  CheckpointHeader header = read_header(file, fields.front().grid().comm());
  const Hdf5Id group = file.checked(H5Gopen2(file.id(), fields_group, H5P_DEFAULT));
  for (const FieldSource& field : fields) {
    const auto entry = header.fields.find(field.name());
    if (entry != header.fields.end())
      detail::check_places(file, field.name(), entry->second.at, field.at());
    const Hdf5Id dataset = file.open_field(group, field.name(), field);
    const std::string stored = type_name(file.type_of(dataset));
    const std::string held = type_name(field.state().type.part());
    if (stored != held) {
      file.refuse(
          fmt::format("'{}' is stored as {} and the field holds {}", field.name(), stored, held));
    }
    if (entry == header.fields.end() || entry->second.checksum != file.check_values(dataset, field))
      detail::refuse_as_damaged(file.shown(), fmt::format("'{}' fails its checksum", field.name()));
  }
  return header;
}

void check_checkpoint_fields(const std::vector<FieldSource>& fields) {
  if (fields.empty()) throw InputError("a checkpoint needs at least one field");
  detail::check_field_names(fields);
  for (const FieldSource& field : fields) {
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(field.grid().comm().handle(), fields.front().grid().comm().handle(),
                     &relation);
    if (relation != MPI_UNEQUAL) continue;
    throw InputError(
        fmt::format("the fields '{}' and '{}' lie on different ranks; give each a checkpoint",
                    fields.front().name(), field.name()));
  }
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const std::vector<FieldSource>& fields,
                      const CheckpointValues& values) {
  check_checkpoint_fields(fields);
  const Communicator& comm = fields.front().grid().comm();
  CheckpointHeader header{{}, values};
  for (const FieldSource& field : fields) {
    const std::optional<AnyField>& stored = field.state().stored;
    header.fields[field.name()] = {stored ? stored->step() : 0, 0,
                                   stored ? detail::given_time(*stored) : std::nullopt,
                                   name_of(field.at())};
  }
  auto header_bytes = static_cast<double>(detail::text_of(header).size());
  comm.bcast(header_bytes);
  if (header_bytes > CheckpointHeader::most_bytes) {
    throw InputError(
        fmt::format("a checkpoint's values may take {}, not {}; store the rest in fields",
                    format_bytes(CheckpointHeader::most_bytes), format_bytes(header_bytes)));
  }
  const auto write = [&](const Hdf5File& file) {
    const Hdf5Id group = file.add_group(fields_group);
    for (const FieldSource& field : fields)
      header.fields[field.name()].checksum = file.add_field(group, field);
    write_header(file, comm, header);
  };
  // MPI-IO libraries have lost writes without a word, and the earlier checkpoint is about to go.
  const auto read_back = [&](const std::filesystem::path& partial) {
    try {
      verify({comm, partial, Hdf5File::Kind::checkpoint}, fields);
    } catch (const InputError&) {
      throw Error(
          fmt::format("cannot write '{}': it reads back wrong; is the disk full?", path.string()));
    }
  };
  detail::write_whole_file(comm, path, Hdf5File::Kind::checkpoint,
                           header_bytes + detail::stored_bytes(fields), write, read_back);
}

CheckpointValues read_checkpoint(const std::filesystem::path& path,
                                 const std::vector<AnyField>& fields,
                                 const std::vector<FieldSink>& sinks) {
  std::vector<FieldSource> sources(fields.begin(), fields.end());
  for (const FieldSink& sink : sinks) sources.push_back(sink.like);
  check_checkpoint_fields(sources);
  const Hdf5File file(sources.front().grid().comm(), path, Hdf5File::Kind::checkpoint);
  // The file is read twice, since a copy of the fields might not fit in memory.
  CheckpointHeader header = verify(file, sources);
  const Hdf5Id group = file.checked(H5Gopen2(file.id(), fields_group, H5P_DEFAULT));
  const auto check_unchanged = [&](const std::string& name, std::uint64_t checksum) {
    if (checksum == header.fields.at(name).checksum) return;
    throw Error(fmt::format("'{}' changed while it was read, and the fields hold a part of it",
                            file.shown()));
  };
  for (const auto& [like, take] : sinks)
    check_unchanged(like.name(),
                    file.read_values(file.open_field(group, like.name(), like), like, take));
  for (const AnyField& field : fields) {
    const auto& entry = header.fields.at(field.name());
    check_unchanged(field.name(),
                    file.read_values(file.open_field(group, field.name(), field), field));
    field.set_step(entry.step);
    detail::given_time(field) = entry.time;
  }
  return std::move(header.values);
}

CheckpointValues read_checkpoint_values(const Communicator& comm,
                                        const std::filesystem::path& path) {
  return read_header({comm, path, Hdf5File::Kind::checkpoint}, comm).values;
}

}  // namespace cartwright
