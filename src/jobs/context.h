#pragma once

#include <cstdint>

#include "catalog/catalog.h"
#include "model/definitions.h"
#include "sql/database.h"
#include "sql/schema.h"
#include "sql/source/sources.h"
#include "storage/file_store.h"

namespace galena {

/// The parts of an open project that a job works on.
struct JobContext {
  const ProjectDef& project;
  Catalog& catalog;
  FileStore& store;
  const Database& database;
  Sources& sources;
  Schema& schema;
  uint64_t memory_bytes = 0;  // for the whole process
  unsigned threads = 1;
};

}  // namespace galena
