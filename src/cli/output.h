#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.h"

namespace galena {

enum class Format : uint8_t { Table, Csv, Json };

/// Standard output behind a buffer that writers append to, and standard error kept in step with it.
class Output {
 public:
  std::string text;
  Format format = Format::Table;
  bool spreadsheet = false;  // CSV: keep text that looks like a formula from being run as one

  /// An output of the same form whose `text` only grows, for its owner to pass on.
  Output held() const;

  /// Writes `text` out. Throws Error(Io), after which failed() is true.
  void flush();
  void flush_if_full();
  bool failed() const { return failed_; }

  /// One or more lines on standard error.
  void note(std::string_view message);
  /// On standard error, after `place` if there is one; in the JSON format also as a line of the output.
  void report(const Error& error, std::string_view place = {});

 private:
  bool held_ = false;
  bool failed_ = false;
  bool inside_line_ = false;  // what has been written does not end in a line end
};

}  // namespace galena
