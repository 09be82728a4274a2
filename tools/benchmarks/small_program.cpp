// Built twice, with and without heddle-c++, to compare `heddle exec` with starting a program anew.
#include "workloads.hpp"

int main() { heddle::bench::tiny<heddle::bench::RealThreads>(); }
