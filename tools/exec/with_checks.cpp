// Linked into a whole program that may also have checks.
extern "C" const bool heddle_has_checks = true;
