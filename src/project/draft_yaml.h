#pragma once

#include <span>
#include <string>

#include "sql/infer/draft.h"
#include "sql/infer/find_tables.h"

namespace galena {

/// The text of a galena.yaml, with comments that give the evidence. `profiles` are those of `tables`.
std::string draft_yaml(std::span<const FoundTable> tables, std::span<const TableProfile> profiles,
                       const ModelDraft& model);

}  // namespace galena
