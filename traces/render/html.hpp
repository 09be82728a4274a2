// A trace as a page for a browser. docs/page.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "format/trace.hpp"

namespace heddle::detail {

/// Gives a self-contained page, which loads no other file and needs no network. It offers
/// `replay_command` for copying.
std::string render_html(const Trace& trace, std::string_view replay_command);

}  // namespace heddle::detail
