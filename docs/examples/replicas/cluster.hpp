#pragma once

#include <heddle/heddle.hpp>

#include "store.hpp"

// The store on three machines, which find each other by name.
class Cluster {
 public:
  explicit Cluster(bool syncs_folder)
      : a_("a", {},
           [=] {
             store::serve({{"b", "c"}, syncs_folder});
           }),
        b_("b", {},
           [=] {
             store::serve({{"c", "a"}, syncs_folder});
           }),
        c_("c", {}, [=] {
          store::serve({{"a", "b"}, syncs_folder});
        }) {
    heddle::settle();  // Now they listen.
  }

 private:
  heddle::Node a_;
  heddle::Node b_;
  heddle::Node c_;
};
