// Two machines that each keep an SQLite database of the same name, through crashes.
//
// usage: sqlite_nodes FULL|NORMAL
#include <sqlite3.h>
#include <unistd.h>

#include <cstdio>
#include <heddle/check.hpp>
#include <heddle/node.hpp>
#include <heddle/require.hpp>

namespace {

/// Gives the number in the last row.
int execute(sqlite3* database, const std::string& statement) {
  int number = 0;
  const auto keep = [](void* into, int /*columns*/, char** values, char** /*names*/) {
    *static_cast<int*>(into) = std::atoi(values[0]);
    return 0;
  };
  const int result = sqlite3_exec(database, statement.c_str(), keep, &number, nullptr);
  heddle::require(result == SQLITE_OK, "works", "{}: {}", statement, sqlite3_errstr(result));
  return number;
}

void add_rows(const std::string& synchronous, int& committed) {
  sqlite3* database = nullptr;
  sqlite3_open("rows.db", &database);
  execute(database, "pragma journal_mode = wal; pragma synchronous = " + synchronous);
  execute(database, "create table if not exists rows (number)");
  int count = execute(database, "select count(*) from rows");
  heddle::require(count >= committed, "durable");
  for (; count < 5; committed = ++count) {
    sleep(1);
    execute(database, "insert into rows values (1)");
  }
  sqlite3_close(database);
}

}  // namespace

int main(int count, char** words) {
  const std::string synchronous = words[count - 1];
  const auto body = [&] {
    int on_a = 0;
    int on_b = 0;
    heddle::Node a("a", {}, [&] { add_rows(synchronous, on_a); });
    heddle::Node b("b", {}, [&] { add_rows(synchronous, on_b); });
    a.join();
    b.join();
  };
  const heddle::Report report =
      heddle::check(body, {.runs = 300, .seed = 1, .shrink_runs = 200, .fork_runs = true});
  std::fputs(report.text.c_str(), stdout);
  return report.passed() ? 0 : 1;
}
