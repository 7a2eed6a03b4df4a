#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "freshet/engine/storage/storage.hpp"

namespace freshet::testing {

/// The content of files, by absolute path. A copy is a snapshot.
using Files = std::map<std::string, std::string, std::less<>>;

/// Opens a folder of `files`, which must outlive it. Its calls neither wait nor fail.
std::shared_ptr<Storage> open_memory_storage(Files& files, const std::string& uri);

}  // namespace freshet::testing
