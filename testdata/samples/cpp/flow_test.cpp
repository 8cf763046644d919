#include <gtest/gtest.h>

#include <string>
#include <vector>

static int flow(int head, int width) { return head * width / 4; }  // Planted: rounds down.
static std::string gauge(int level) { return "level " + std::to_string(level); }  // Planted: no padding.

class Flow : public testing::TestWithParam<int> {};
TEST_P(Flow, IsNeverNegative) { EXPECT_GE(flow(GetParam(), 3), 0); }
TEST_P(Flow, GrowsWithWidth) { EXPECT_GE(flow(GetParam(), 8), flow(GetParam(), 2)); }
INSTANTIATE_TEST_SUITE_P(Heads, Flow, testing::Range(0, 140, 10));

TEST(Weir, RoundsToNearest) { EXPECT_EQ(flow(5, 3), 4); }
TEST(Weir, PadsTheGauge) { EXPECT_EQ(gauge(7), "level   7"); }
TEST(Weir, SurvivesAFlood) { GTEST_SKIP() << "no flood model yet"; }
