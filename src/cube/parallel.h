#pragma once

#include <cstddef>
#include <functional>

namespace galena {

/// Runs task(index, worker) for every index below `count`, on up to `threads` threads, the caller's among them.
/// `worker` is below `threads`, and no two tasks run under one number at once. Calls may nest. After a task throws
/// no more start, and the first exception is rethrown.
void parallel_for(size_t count, unsigned threads, const std::function<void(size_t, unsigned)>& task);

}  // namespace galena
