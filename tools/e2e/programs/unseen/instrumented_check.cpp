// An instrumented check that opens the libraries which its arguments name, and closes them again.
#include <dlfcn.h>

#include <cstdio>
#include <heddle/check.hpp>
#include <heddle/require.hpp>

int main(int count, char** words) {
  const auto body = [&] {
    for (int index = 1; index < count; ++index) {
      void* library = dlopen(words[index], RTLD_NOW);
      heddle::require(library != nullptr, "opens");
      dlclose(library);
    }
  };
  const heddle::Report report = heddle::check(body, {.strategy = "exhaustive"});
  std::fputs(report.text.c_str(), stdout);
  for (const heddle::Warning& warning : report.warnings)
    std::printf("[%s %s]\n", warning.kind.c_str(), warning.name.c_str());
  return report.passed() ? 0 : report.failure ? 1 : 3;
}
