#pragma once

#include "model/definitions.h"
#include "model/yaml_tree.h"

namespace galena {

/// Reads one entry of `models`. The project's tables and views are set. Throws Error(BadModel).
ModelDef load_model(const YamlNode& node, const ProjectDef& project);

/// The entries of a map from names to SQL.
std::vector<NamedSql> load_named_sql(const YamlNode& node);

/// A strptime pattern.
std::string load_time_format(const YamlNode& node);

}  // namespace galena
