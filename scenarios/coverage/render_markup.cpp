#include "coverage/render_markup.hpp"

#include <fmt/format.h>

#include "render/words.hpp"

namespace heddle::detail {

std::string html_text(std::string_view text) {
  std::string html;
  for (;;) {
    const std::size_t special = text.find_first_of("&<>\"\t");
    html += printable(text.substr(0, special));
    if (special == std::string_view::npos) return html;
    html += fmt::format("&#{};", static_cast<int>(text[special]));
    text.remove_prefix(special + 1);
  }
}

std::string grouped_digits(std::uint64_t number) {
  return fmt::to_string(fmt::group_digits(number));
}

std::string runs_or_never(std::uint64_t runs) {
  if (runs == 0) return "never";
  return grouped_digits(runs) + (runs == 1 ? " run" : " runs");
}

}  // namespace heddle::detail
