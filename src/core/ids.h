#pragma once

#include <cstdint>

namespace galena {

/// One run of the builder over one model. Unique in a project and never reused.
enum class BuildId : int64_t {};

/// An index within its model, shown as "sales/3". It lasts across rebuilds.
enum class IndexId : uint32_t {};

/// The position of a value in a dictionary.
using Code = uint32_t;

}  // namespace galena
