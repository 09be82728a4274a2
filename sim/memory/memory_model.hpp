#pragma once

#include <memory_resource>

#include "memory/annotated_fibers.hpp"
#include "memory/happens_before.hpp"
#include "memory/own_atomics.hpp"
#include "memory/race_detector.hpp"

namespace heddle::detail {

/// All that one instrumented run knows of the program's memory. It lives in `storage`, and is
/// dropped with that, with no destructor run.
struct MemoryModel {
  MemoryModel(Execution& its_run, Shadow& shadow, const Arena& arena, FrameClassifier& classifier,
              std::pmr::memory_resource& its_storage)
      : run(its_run),
        storage(its_storage),
        order(run, storage),
        weak(run, storage),
        own_atomics(order, weak, storage),
        races(run, order, weak, shadow, arena, classifier, storage),
        fibers(order, storage) {}

  Execution& run;
  std::pmr::memory_resource& storage;
  HappensBefore order;
  WeakMemory weak;
  OwnAtomics own_atomics;
  RaceDetector races;
  AnnotatedFibers fibers;
};

}  // namespace heddle::detail
