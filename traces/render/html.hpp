// A trace as a page for a browser. docs/page.md describes it.
#pragma once

#include <string>

#include "format/trace.hpp"

namespace heddle::detail {

/// One file that needs no other, and no network.
std::string render_html(const Trace& trace);

}  // namespace heddle::detail
