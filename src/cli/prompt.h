#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace galena {

/// Reads lines from the terminal, with editing and a history. At most one may exist at a time.
class Prompt {
 public:
  enum class Outcome : uint8_t { Line, Cancelled, Ended };

  Prompt();
  ~Prompt();

  /// Shows `label` and sets `line`, with its line end. Ctrl-C cancels and Ctrl-D ends.
  Outcome read(const std::string& label, std::string& line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace galena
