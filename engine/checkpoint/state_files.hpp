#pragma once

#include <span>
#include <vector>

#include "freshet/engine/checkpoint/snapshot.pb.h"
#include "freshet/engine/state/state_store.hpp"

// A store's files, to and from their description in a checkpoint.
namespace freshet::engine {

using DescribedFiles = google::protobuf::RepeatedPtrField<proto::StateFile>;

inline void describe_files(std::span<const StoreFile> files, DescribedFiles& out) {
  for (const StoreFile& file : files) {
    proto::StateFile& described = *out.Add();
    described.set_name(file.name);
    described.set_path(file.path);
    described.set_size(file.size);
    described.set_checksum(file.checksum);
  }
}

inline std::vector<StoreFile> files_from(const DescribedFiles& described) {
  std::vector<StoreFile> files;
  for (const proto::StateFile& file : described) {
    files.push_back({.name = file.name(),
                     .path = file.path(),
                     .size = file.size(),
                     .checksum = file.checksum()});
  }
  return files;
}

}  // namespace freshet::engine
