#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace galena {

using Json = nlohmann::ordered_json;

/// With its line end. Bytes that are not UTF-8, as a file's name may hold, are replaced.
inline std::string to_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace galena
