/* Commits one small row at a time to SQLite. Built with and without heddle-cc.
 *
 * usage: commits FOLDER JOURNAL_MODE COMMITS */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void must(int holds) {
  if (!holds) abort();
}

int main(int count, char** words) {
  char text[200];
  sqlite3* database = NULL;
  sqlite3_stmt* insert = NULL;
  must(count == 4 && chdir(words[1]) == 0 && sqlite3_open("bench.db", &database) == SQLITE_OK);
  snprintf(text, sizeof text,
           "PRAGMA journal_mode = %s; PRAGMA synchronous = FULL; CREATE TABLE rows (body TEXT)",
           words[2]);
  must(sqlite3_exec(database, text, NULL, NULL, NULL) == SQLITE_OK);
  sqlite3_prepare_v2(database, "INSERT INTO rows VALUES ('a row of some forty bytes, as in a log')",
                     -1, &insert, NULL);
  for (long left = atol(words[3]); left > 0; --left)
    must(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK);
  sqlite3_finalize(insert);
  must(sqlite3_close(database) == SQLITE_OK && unlink("bench.db") == 0);
}
