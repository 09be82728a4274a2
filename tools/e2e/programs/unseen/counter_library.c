// A library, for building with and without instrumentation.
static int total;

int count_one(void) { return ++total; }
