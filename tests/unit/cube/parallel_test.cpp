#include "cube/parallel.h"

#include <atomic>
#include <latch>
#include <vector>

#include "unit/storage/support.h"

namespace galena {
namespace {

TEST(ParallelTest, NestedCallsRunEveryTaskOnce) {
  std::vector<std::atomic<int>> runs(50 * 40);
  std::array<std::atomic<bool>, 3> busy{};
  parallel_for(50, busy.size(), [&](size_t outer, unsigned worker) {
    EXPECT_FALSE(busy.at(worker).exchange(true));
    parallel_for(40, 2, [&](size_t inner, unsigned /*worker*/) { ++runs[(outer * 40) + inner]; });
    busy.at(worker) = false;
  });
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count, 1);
}

TEST(ParallelTest, AHelpersExceptionReachesTheCaller) {
  std::latch all_started(3);
  const auto task = [&](size_t /*index*/, unsigned worker) {
    all_started.arrive_and_wait();
    if (worker == 2) throw Error(ErrorCode::Io, "no disk");
  };
  EXPECT_THAT([&] { parallel_for(3, 3, task); }, fails_with(ErrorCode::Io, "no disk"));
}

}  // namespace
}  // namespace galena
