#include "cli/display.h"

#include <gtest/gtest.h>

namespace galena {
namespace {

TEST(Display, EscapesWhatWouldSteerATerminal) {
  EXPECT_EQ(printable("a\n\x1b[0m\u009b\u202eé\xff\xe2\x82"), R"(a\n\x1b[0m\u009b\u202eé\xff\xe2\x82)");
}

TEST(Display, MeasuresColumnsRatherThanBytes) {
  EXPECT_EQ(display_width("Zürich"), 6);
  EXPECT_EQ(display_width("u\u0308"), 1);
  EXPECT_EQ(display_width("東京"), 4);
}

TEST(Display, FormatsAmounts) {
  EXPECT_EQ(format_count(1'002'030, "row"), "1,002,030 rows");
  EXPECT_EQ(format_count(2, "index"), "2 indexes");
  EXPECT_EQ(format_bytes(999), "999 B");
  EXPECT_EQ(format_bytes(999'999), "1.0 MB");
  EXPECT_EQ(format_duration(0.00021), "0.21 ms");
  EXPECT_EQ(format_duration(125), "2 min 5 s");
}

}  // namespace
}  // namespace galena
