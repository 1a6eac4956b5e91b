#include "routing/published.h"

#include <algorithm>
#include <format>
#include <utility>

#include "core/error.h"

namespace galena {

PublishedBuild::PublishedBuild(BuildRecord record, Catalog& catalog, FileStore& store)
    : record_(std::move(record)),
      catalog_(catalog),
      store_(store),
      chooser_(record_),
      found_equal_(record_.tables.size()) {
  for (const MeasureRecord& measure : record_.measures) specs_.push_back(measure.spec);
  for (uint32_t at = 0; at < record_.dimensions.size(); ++at) dimensions_.emplace(record_.dimensions[at].key, at);
}

std::string PublishedBuild::name_of(const IndexRecord& index) const {
  return std::format("{}/{}", record_.model, std::to_underlying(index.id));
}

std::optional<uint32_t> PublishedBuild::find_dimension(const std::string& key) const {
  const auto found = dimensions_.find(key);
  return found == dimensions_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint32_t> PublishedBuild::find_measure(const MeasureSpec& spec, const std::string& key) const {
  for (uint32_t at = 0; at < specs_.size(); ++at) {
    if (specs_[at].kind == spec.kind && specs_[at].parameter >= spec.parameter && record_.measures[at].key == key) {
      return at;
    }
  }
  return std::nullopt;
}

bool PublishedBuild::built_from(size_t relation, const std::shared_ptr<const TableRecord>& table) const {
  const std::scoped_lock lock(mutex_);
  if (found_equal_[relation] != table && record_.tables[relation] == *table) found_equal_[relation] = table;
  return found_equal_[relation] == table;
}

const std::shared_ptr<const MappedFile>& PublishedBuild::file() const {
  if (!file_) file_ = store_.open(record_.file);
  return file_;
}

const Dictionary& PublishedBuild::dictionary(uint32_t dimension) const {
  const std::scoped_lock lock(mutex_);
  return dictionaries_.try_emplace(dimension, file(), record_.dimensions[dimension].dictionary).first->second;
}

const OpenIndex& PublishedBuild::open(const IndexRecord& index) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = indexes_.find(index.id); found != indexes_.end()) return found->second;
  OpenIndex opened{.records = catalog_.parts(record_.id, index.id)};
  if (opened.records.size() != index.parts) {
    throw Error(ErrorCode::Corrupt, std::format("the catalog no longer lists the parts of {}", name_of(index)));
  }
  for (const PartRecord& part : opened.records) {
    opened.parts.push_back(opened.owned.emplace_back(std::make_unique<PartReader>(file(), part.extent)).get());
  }
  return indexes_.emplace(index.id, std::move(opened)).first->second;
}

std::string_view PublishedBuild::bytes(Extent extent) const {
  const std::scoped_lock lock(mutex_);
  return file()->bytes(extent);
}

std::shared_ptr<const PublishedBuilds> Published::current() {
  const std::scoped_lock lock(mutex_);
  const uint64_t version = catalog_.version();
  if (builds_ && version == version_) return builds_;
  PublishedBuilds next;
  for (BuildRecord& record : catalog_.builds()) {
    std::shared_ptr<const PublishedBuild> build;
    if (builds_) {
      const auto same = std::ranges::find_if(*builds_, [&](const auto& known) { return known->record() == record; });
      if (same != builds_->end()) build = *same;
    }
    next.push_back(build ? std::move(build) : std::make_shared<PublishedBuild>(std::move(record), catalog_, store_));
  }
  builds_ = std::make_shared<const PublishedBuilds>(std::move(next));
  version_ = version;
  return builds_;
}

}  // namespace galena
