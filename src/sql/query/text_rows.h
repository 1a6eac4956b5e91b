#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "duckdb/common/types/data_chunk.hpp"
#include "sql/result.h"

namespace galena {

/// The next chunk of a result, valid until the next call, or null at the end. It owns all that the chunks point to.
using ChunkSource = std::move_only_function<duckdb::DataChunk*()>;

std::vector<ResultColumn> describe_columns(const duckdb::vector<std::string>& names,
                                           const duckdb::vector<duckdb::LogicalType>& types);

/// Turns chunks of `types` into text, under the settings that `context` has now. `context` must outlive the reader.
std::unique_ptr<RowReader> read_as_text(duckdb::ClientContext& context,
                                        const duckdb::vector<duckdb::LogicalType>& types, ChunkSource chunks);

}  // namespace galena
