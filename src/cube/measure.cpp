#include "cube/measure.h"

#include "cube/summaries/dispatch.h"

namespace galena {

std::unique_ptr<Summary> make_summary(const MeasureSpec& spec) {
  return visit_summary_class(spec.kind, [&]<class Kept>(std::type_identity<Kept>) -> std::unique_ptr<Summary> {
    if constexpr (std::is_constructible_v<Kept, MeasureSpec>) {
      return std::make_unique<Kept>(spec);
    } else {
      return std::make_unique<Kept>();
    }
  });
}

}  // namespace galena
