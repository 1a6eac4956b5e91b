#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "jobs/progress.h"

namespace galena {

enum class BuildStep : uint8_t { Check, Statistics, Lookups, FlatTable, Dictionaries, Cubing, Publish, CleanUp };

/// Tells a Progress of the steps of one model's build. A step that has nothing to do is left out.
class BuildSteps {
 public:
  /// The arguments must outlive it.
  BuildSteps(Progress& progress, std::string_view model) : progress_(progress), model_(model) {}

  void begin(BuildStep step) const { begin(step, kNames[std::to_underlying(step)]); }
  void begin(BuildStep step, std::string_view name) const {
    progress_.step(model_, name, std::to_underlying(step) + 1, kNames.size());
  }
  std::function<void(double, uint64_t)> advance() const { return std::bind_front(&Progress::advance, &progress_); }

 private:
  static constexpr std::array kNames = {"check",        "statistics", "lookups", "flat table",
                                        "dictionaries", "cubing",     "publish", "clean up"};
  Progress& progress_;
  std::string_view model_;
};

}  // namespace galena
