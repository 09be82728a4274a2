#include "format/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include "format/input_error.hpp"

namespace heddle::detail {
namespace {

void unify_line_endings(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] == '\r' && text[index + 1] == '\n') continue;
    text[kept++] = text[index] == '\r' ? '\n' : text[index];
  }
  text.resize(kept);
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& file) {
  const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  const char* encoding = wide ? "UTF-16" : "UTF-8";
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(fmt::format("{}: this system's C library cannot read {}", file, encoding));
  std::string text(wide ? bytes.size() / 2 * 3 : bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  unify_line_endings(text);

  const std::size_t null = text.find('\0');
  if (unread == 0 && null == std::string::npos) return text;
  const auto line = std::ranges::count(std::string_view(text).substr(0, null), '\n') + 1;
  throw InputError(fmt::format("{}:{}: {}", file, line,
                               text.starts_with("PK\3\4")
                                   ? "this is a workbook or an archive, not text; save a sheet as "
                                     "\"CSV UTF-8\""
                                   : "this is not UTF-8 text; save the file with that encoding"));
}

}  // namespace heddle::detail
