#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace galena {

using Json = nlohmann::ordered_json;

/// With its line end. Bytes that are not UTF-8, as a file's name may hold, are replaced.
inline std::string to_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// {"models": [...]}, as a line.
template <class Item>
std::string models_line(const std::vector<Item>& items, Json (*to_json)(const Item&)) {
  Json models = Json::array();
  for (const Item& item : items) models.push_back(to_json(item));
  return to_line({{"models", std::move(models)}});
}

}  // namespace galena
