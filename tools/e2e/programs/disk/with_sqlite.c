// with_sqlite write|recover JOURNAL SYNCHRONOUS
//
// Commits rows of several sizes, and prints a line after each commit. Recovery must find a sound
// database with every such row.
#include <assert.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

enum { commits = 8 };

static sqlite3* database;

static void execute(const char* text) {
  const int result = sqlite3_exec(database, text, NULL, NULL, NULL);
  assert(result == SQLITE_OK);
}

static int number_from(const char* text) {
  sqlite3_stmt* query = NULL;
  const int has_row = sqlite3_prepare_v2(database, text, -1, &query, NULL) == SQLITE_OK &&
                      sqlite3_step(query) == SQLITE_ROW;
  assert(has_row);
  const int number = sqlite3_column_int(query, 0);
  sqlite3_finalize(query);
  return number;
}

static void commit_row(int number) {
  char text[200];
  snprintf(text, sizeof text,
           "BEGIN; INSERT INTO rows VALUES (%d, printf('%%.*c', %d, 'x')); UPDATE total SET rows = "
           "rows + 1; COMMIT",
           number, 100 + number % 3 * 3000);
  execute(text);
  puts("committed");
  fflush(stdout);
}

int main(int count, char** words) {
  char text[200];
  if (count != 4 || sqlite3_open("test.db", &database) != SQLITE_OK) return 1;
  snprintf(text, sizeof text,
           "PRAGMA synchronous = %s; PRAGMA journal_mode = %s; PRAGMA wal_autocheckpoint = 12",
           words[3], words[2]);
  execute(text);
  execute(
      "BEGIN; CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, body TEXT);"
      "CREATE TABLE IF NOT EXISTS total AS SELECT 0 AS rows; COMMIT");
  if (strcmp(words[1], "write") == 0) {
    for (int number = 0; number < commits; ++number) commit_row(number);
  } else {
    int promised = 0;
    while (fgets(text, sizeof text, stdin) != NULL) ++promised;
    assert(number_from("SELECT integrity_check = 'ok' FROM pragma_integrity_check") == 1);
    const int found = number_from(
        "SELECT count(*) FROM rows WHERE body = printf('%.*c', 100 + id % 3 * 3000, 'x')");
    assert(found >= promised);
    assert(found == number_from("SELECT rows FROM total"));
    commit_row(found);
  }
  return sqlite3_close(database);
}
