#include "jobs/writer_lock.h"

#include <sys/file.h>

#include <cerrno>
#include <format>
#include <system_error>

#include "core/error.h"

namespace galena {

WriterLock::WriterLock(const std::filesystem::path& state, const std::function<void()>& before_waiting) {
  const std::filesystem::path path = state / "writer.lock";
  const auto failure = [&] {
    return Error(ErrorCode::Io,
                 std::format("cannot lock {}: {}", path.string(), std::generic_category().message(errno)),
                 "Keep the project's state in a writable folder on a file system that has locks.");
  };
  file_.reset(std::fopen(path.c_str(), "ae"));
  if (!file_) throw failure();
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw failure();
  before_waiting();
  while (flock(fileno(file_.get()), LOCK_EX) != 0) {
    if (errno != EINTR) throw failure();
  }
}

}  // namespace galena
