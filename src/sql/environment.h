#pragma once

#include <string_view>

namespace galena {

/// Whether a function reads the clock or a setting although DuckDB labels it consistent, or folds it while it binds.
inline bool reads_environment(std::string_view function, size_t arguments) {
  return (function == "age" && arguments == 1) || function.starts_with("current_") || function == "getvariable" ||
         function == "version" || function == "user" || function == "session_user";
}

}  // namespace galena
