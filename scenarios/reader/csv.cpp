#include "reader/csv.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "render/words.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t most_cells = 1'000'000;
constexpr std::size_t most_rows_above_header = 50;

using Row = std::vector<TableCell>;

/// Gives a file's rows one by one, without the empty ones and without empty cells at their ends.
class RowReader {
 public:
  RowReader(const Source& source, char separator) : rest_(source.text), at_{&source, 1, 1} {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    constexpr std::size_t growth = std::size_t{1} << 16;
    csv_set_blk_size(&parser_, growth);
  }
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader() { csv_free(&parser_); }

  std::optional<Row> next() {
    // Byte by byte, since libcsv does not tell where a cell begins.
    while (!complete_ && !rest_.empty() && cells_ <= most_cells) {
      const char byte = rest_.front();
      rest_.remove_prefix(1);
      at_.column += (byte & 0xc0) != 0x80 ? 1 : 0;
      if (byte == '\n') at_ = {at_.source, at_.line + 1, 1};
      csv_parse(&parser_, &byte, 1, end_cell, end_row, this);
    }
    if (!complete_ && !unclosed_) {
      csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
      unclosed_ = csv_fini(&parser_, end_cell, end_row, this) != 0;
    }
    if (!std::exchange(complete_, false) || cells_ > most_cells) return std::nullopt;
    return std::exchange(row_, {});
  }

  /// Once `next` has given nothing.
  void report(Diagnostics& diagnostics) const {
    if (cells_ > most_cells) {
      diagnostics.error(at_, fmt::format("the table is over the limit of {} cells", most_cells));
    } else if (unclosed_) {
      diagnostics.error(cell_at_, "this quote is never closed");
    }
  }

 private:
  static void end_cell(void* bytes, std::size_t size, void* reader) {
    auto& self = *static_cast<RowReader*>(reader);
    const std::string_view text(size != 0 ? static_cast<const char*>(bytes) : "", size);
    self.row_.push_back({std::string(trimmed(text)), std::exchange(self.cell_at_, self.at_)});
    ++self.cells_;
  }
  static void end_row(int /*terminator*/, void* reader) {
    auto& self = *static_cast<RowReader*>(reader);
    while (!self.row_.empty() && self.row_.back().text.empty()) self.row_.pop_back();
    self.complete_ = !self.row_.empty();
    self.cell_at_ = self.at_;
  }

  csv_parser parser_{};
  std::string_view rest_;
  Position at_;
  Position cell_at_ = at_;
  Row row_;
  std::size_t cells_ = 0;
  bool complete_ = false;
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
    for (std::size_t above = 0; above <= most_rows_above_header; ++above) {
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
    if (table.rows.size() == most_rows || (table.rows.size() + 1) * width > most_cells) {
      diagnostics.error(
          row->front().at,
          fmt::format("the table is over the limit of {} rows or {} cells", most_rows, most_cells));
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
