// Calls the library that it is linked with, if any. It opens the one that its first argument names,
// and closes that again if there is a second argument.
#include <dlfcn.h>
#include <stddef.h>

int count_one(void);

int main(int count, char** words) {
#ifdef LINKED
  count_one();
#endif
  if (count == 1) return 0;
  void* library = dlopen(words[1], RTLD_NOW);
  if (library == NULL) return 1;
  return count == 3 ? dlclose(library) : 0;
}
