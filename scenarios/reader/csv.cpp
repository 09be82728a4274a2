#include "reader/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <utility>

#include "render/words.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t max_cells = 1'000'000;
constexpr std::size_t max_rows_above_header = 50;

using Row = std::vector<TableCell>;

/// Gives a file's rows one by one, without the empty ones and without empty cells at their ends.
class RowReader {
 public:
  RowReader(const Source& source, char separator)
      : rest_(source.text), separator_(separator), at_{&source, 1, 1} {}

  std::optional<Row> next() {
    Row row;
    while (!rest_.empty() && !unclosed_ && ++cells_ <= max_cells) {
      row.push_back(read_cell());
      const bool ends_row = !rest_.starts_with(separator_) || rest_.size() == 1;
      if (!unclosed_) skip(std::min<std::size_t>(rest_.size(), 1));
      if (!ends_row || unclosed_) continue;
      while (!row.empty() && row.back().text.empty()) row.pop_back();
      if (!row.empty()) return row;
    }
    return std::nullopt;
  }

  /// Reports the error, if any, that made `next` stop. Call it after the last row.
  void report(Diagnostics& diagnostics) const {
    if (cells_ > max_cells) {
      diagnostics.error(at_, fmt::format("the table is over the limit of {} cells", max_cells));
    } else if (unclosed_) {
      diagnostics.error(at_, "this quote is never closed");
    }
  }

 private:
  TableCell read_cell() {
    namespace x3 = boost::spirit::x3;
    const auto opening = x3::omit[*x3::lit(' ')] >> '"';
    const auto plain = *(x3::char_ - separator_ - '\n');
    std::string inside;
    std::string after;
    auto next = rest_.begin();
    const bool quoted = x3::parse(next, rest_.end(), opening);
    unclosed_ = quoted && !x3::parse(next, rest_.end(),
                                     *((x3::char_ - '"') | ('"' >> x3::char_('"'))) >> '"', inside);
    x3::parse(next, rest_.end(), plain, after);
    const std::string_view written(rest_.begin(), next);
    // What only begins with a quoted part, as `"a" and b` does, was not quoted by a spreadsheet.
    TableCell cell{std::string(trimmed(quoted && trimmed(after).empty() ? inside : written)), at_};
    if (!unclosed_) skip(written.size());
    return cell;
  }

  void skip(std::size_t bytes) {
    for (const char byte : rest_.substr(0, bytes)) {
      at_.column += (byte & 0xc0) != 0x80 ? 1 : 0;
      if (byte == '\n') at_ = {at_.source, at_.line + 1, 1};
    }
    rest_.remove_prefix(bytes);
  }

  std::string_view rest_;
  char separator_;
  Position at_;
  std::size_t cells_ = 0;
  bool unclosed_ = false;
};

struct Layout {
  char separator = ',';
  std::size_t rows_above = 0;
};

/// The header is the first row with the most wanted columns, and then with the most columns.
Layout find_layout(const Source& source, const std::set<std::string>& wanted) {
  constexpr std::size_t enough = std::size_t{1} << 18;
  const Source beginning{"", source.text.substr(0, enough)};
  Layout layout;
  std::pair<std::ptrdiff_t, std::size_t> best;
  for (const char separator : {',', ';', '\t', '|'}) {
    RowReader reader(beginning, separator);
    for (std::size_t above = 0; above <= max_rows_above_header; ++above) {
      const std::optional<Row> row = reader.next();
      if (!row) break;
      const std::pair fit{
          std::ranges::count_if(
              *row, [&](const TableCell& it) { return wanted.contains(folded(it.text)); }),
          row->size()};
      if (fit <= best) continue;
      best = fit;
      layout = {separator, above};
    }
  }
  return layout;
}

}  // namespace

std::optional<Table> read_csv(const Source& source, const std::set<std::string>& wanted,
                              Diagnostics& diagnostics) {
  const auto [separator, rows_above] = find_layout(source, wanted);
  RowReader reader(source, separator);
  for (std::size_t row = 0; row < rows_above; ++row) reader.next();
  Table table{separator, reader.next().value_or(Row()), {}};
  const std::size_t width = table.header.size();
  const std::size_t errors = diagnostics.errors();

  while (std::optional<Row> row = reader.next()) {
    const bool comment =
        row->size() == 1 && width > 1 && row->front().text.find_first_of("#`") == 0;
    if (comment || std::ranges::equal(*row, table.header, {}, &TableCell::text, &TableCell::text))
      continue;
    if (row->size() > width) {
      diagnostics.error((*row)[width].at,
                        fmt::format("this row has {} and the header has {}; put a cell that holds "
                                    "\"{}\" in double quotes",
                                    counted(row->size(), "cell"), width, separator));
    }
    if (table.rows.size() == max_rows || (table.rows.size() + 1) * width > max_cells) {
      diagnostics.error(
          row->front().at,
          fmt::format("the table is over the limit of {} rows or {} cells", max_rows, max_cells));
      return std::nullopt;
    }
    row->resize(width, {"", row->back().at});
    table.rows.push_back(std::move(*row));
  }
  reader.report(diagnostics);
  if (diagnostics.errors() != errors) return std::nullopt;
  return table;
}

}  // namespace heddle::detail
