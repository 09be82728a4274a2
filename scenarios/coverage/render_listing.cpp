#include "coverage/render_listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "coverage/render_markup.hpp"
#include "coverage/render_totals.hpp"
#include "reader/characters.hpp"

namespace heddle::detail {
namespace {

/// A browser lays out only the blocks that are in view, which keeps a huge file quick.
constexpr std::size_t rows_in_block = 200;
/// A longer line, such as that of a JSON file, goes on in further rows.
constexpr std::uint32_t widest_row = 400;
/// More rows than this without a mark are folded away, but for a few at each end.
constexpr std::size_t longest_unfolded = 40;
constexpr std::size_t rows_around_fold = 4;

struct ListingRow {
  std::string_view text;
  std::uint32_t line = 0;
  std::uint32_t column = 0;  ///< Of its first character.
  std::span<const CoverageItem> items{};
};

std::vector<ListingRow> listing_rows(std::string_view text, std::span<const CoverageItem> items) {
  std::vector<ListingRow> rows;
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  while (!text.empty()) {
    ListingRow row{.text = {}, .line = line, .column = column};
    std::size_t taken = 0;
    while (taken < text.size()) {
      const std::string_view next = first_character(text.substr(taken));
      if (is_line_break(next)) {
        taken += next.size();
        ++line;
        column = 1;
        break;
      }
      if (column - row.column == widest_row) break;
      taken += next.size();
      row.text = text.substr(0, taken);
      ++column;
    }
    text.remove_prefix(taken);
    const auto later = std::ranges::find_if(items, [&](const CoverageItem& it) {
      return std::pair(it.point->line, it.point->column) >= std::pair(line, column);
    });
    row.items = {items.begin(), later};
    items = {later, items.end()};
    rows.push_back(row);
  }
  // A point beyond the text still has to be shown, and to be there for its link.
  if (!items.empty()) rows.push_back({"", items.front().point->line, 1, items});
  return rows;
}

/// The row's text, with the word at each point that was never reached underlined.
std::string underlined_text(const ListingRow& row) {
  std::string html;
  std::size_t written = 0;
  std::size_t at = 0;
  std::uint32_t column = row.column;
  for (const CoverageItem& item : row.items) {
    if (item.runs != 0 || item.point->line != row.line) continue;
    for (; column < item.point->column && at < row.text.size(); ++column)
      at += first_character(row.text.substr(at)).size();
    if (at < written || at == row.text.size()) continue;
    const std::size_t end = std::min(row.text.find_first_of(" :,[]{}", at + 1), row.text.size());
    html += fmt::format("{}<mark>{}</mark>", html_text(row.text.substr(written, at - written)),
                        html_text(row.text.substr(at, end - at)));
    written = end;
  }
  return html + html_text(row.text.substr(written));
}

class ListingWriter {
 public:
  ListingWriter(const FileCoverage& file, std::string_view id)
      : id_(id), items_(coverage_items(file)), rows_(listing_rows(file.text, items_)) {}

  std::string html() && {
    std::span<const ListingRow> rest = rows_;
    const auto take = [&](std::size_t count) {
      return std::exchange(rest, rest.subspan(count)).first(count);
    };
    std::size_t shown = 0;  // The rows at the start of `rest` that are known to stay unfolded.
    while (shown < rest.size()) {
      std::size_t bare = 0;
      while (shown + bare < rest.size() && rest[shown + bare].items.empty()) ++bare;
      if (bare <= longest_unfolded) {
        shown += bare + 1;
        continue;
      }
      add_rows(take(shown + rows_around_fold));
      add_fold(take(bare - 2 * rows_around_fold));
      shown = 0;
    }
    add_rows(rest);
    return std::move(html_);
  }

 private:
  void add_rows(std::span<const ListingRow> rows) {
    for (std::size_t first = 0; first < rows.size(); first += rows_in_block) {
      const auto block = rows.subspan(first, std::min(rows_in_block, rows.size() - first));
      html_ += fmt::format(R"(<div class="block" style="--rows:{}">)", block.size());
      for (const ListingRow& row : block) add_row(row);
      html_ += "</div>\n";
    }
  }

  void add_fold(std::span<const ListingRow> rows) {
    html_ += fmt::format(
        R"(<details class="fold"><summary>No step or check from line {} to {}</summary>)",
        rows.front().line, rows.back().line);
    for (std::size_t first = 0; first < rows.size(); first += rows_in_block) {
      const auto block = rows.subspan(first, std::min(rows_in_block, rows.size() - first));
      // The first line break in a `pre` is not shown.
      html_ += fmt::format("<pre class=\"block\" style=\"--rows:{}\">\n", block.size());
      for (const ListingRow& row : block) (html_ += html_text(row.text)) += '\n';
      html_ += "</pre>";
    }
    html_ += "</details>\n";
  }

  void add_row(const ListingRow& row) {
    const auto missed =
        static_cast<std::size_t>(std::ranges::count(row.items, 0U, &CoverageItem::runs));
    const char* state = missed == row.items.size() ? " missed" : " partly";
    if (missed == 0) state = row.items.empty() ? "" : " reached";
    html_ += fmt::format(R"(<div class="line{}"><i>{}</i><code>{}</code>)", state,
                         row.column == 1 ? std::to_string(row.line) : "…", underlined_text(row));
    if (!row.items.empty()) {
      html_ += "<ul>";
      for (const CoverageItem& item : row.items) add_mark(item);
      html_ += "</ul>";
    }
    html_ += "</div>\n";
  }

  void add_mark(const CoverageItem& item) {
    html_ += item.runs != 0
                 ? "<li>"
                 : fmt::format(R"(<li class="missed" id="{}-{}">)", id_, &item - items_.data());
    html_ += fmt::format("{} <b>{}</b> {}</li>", item.kind, html_text(item.name),
                         runs_or_never(item.runs));
  }

  std::string_view id_;
  std::vector<CoverageItem> items_;
  std::vector<ListingRow> rows_;
  std::string html_;
};

}  // namespace

std::string listing_html(const FileCoverage& file, std::string_view id) {
  return ListingWriter(file, id).html();
}

}  // namespace heddle::detail
