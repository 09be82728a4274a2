#pragma once

#include <string_view>

namespace heddle::detail {

/// The colours and fonts of every page, light and dark, as CSS variables.
inline constexpr std::string_view page_theme = R"css(
:root {
  color-scheme: light dark;
  --page: #f1f3f6; --card: #fff; --stripe: #f6f8fa; --rule: #d9dee5;
  --ink: #1c2430; --faint: #5f6b7a; --accent: #2160c4; --chosen: #2160c41f;
  --bad: #c62835; --bad-wash: #c628351a; --good: #17753f; --good-wash: #17753f1c;
  --preempted: #b06000; --fault: #9333c9; --message: #0a7c86; --match: #f5c51866;
  --step-fill: 89%; --step-edge: 48%;
  --mono: ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171c24; --stripe: #1c222c; --rule: #313a47;
    --ink: #e2e7ee; --faint: #97a3b3; --accent: #74abff; --chosen: #74abff29;
    --bad: #ff7b83; --bad-wash: #ff7b8322; --good: #5fd08d; --good-wash: #5fd08d22;
    --preempted: #f3ad48; --fault: #d096ff; --message: #4fd1d9; --match: #f5c51844;
    --step-fill: 25%; --step-edge: 56%;
  }
}
)css";

}  // namespace heddle::detail
