#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/records.h"

namespace galena {

/// A project's metadata. Threads and processes may share it; each change is one transaction.
class Catalog {
 public:
  /// Opens or makes the catalog in the project's state folder. Throws Error(Io) and Error(Corrupt).
  explicit Catalog(const std::filesystem::path& state);
  ~Catalog();

  /// Differs from its last value if any process has changed the builds since. Cheap enough for every query.
  uint64_t version();

  /// The published builds of all models, as of one moment.
  std::vector<BuildRecord> builds();
  /// By segment. Empty if the index has no rows or the build has since been replaced.
  std::vector<PartRecord> parts(BuildId build, IndexId index);

  std::optional<TableRecord> table(const std::string& name);
  void record_table(const TableRecord& table);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace galena
