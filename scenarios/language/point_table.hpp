#pragma once

#include <map>
#include <string>
#include <vector>

#include "language/scenario.hpp"
#include "reader/diagnostics.hpp"

namespace heddle::detail {

/// Numbers points in the order in which they are first seen.
class PointTable {
 public:
  std::size_t add(const Point& point) {
    const auto [entry, is_new] = indices_.try_emplace(point, points_.size());
    if (is_new) points_.push_back(point);
    return entry->second;
  }
  std::size_t add(Point::Kind kind, Position at, std::string label) {
    return add({kind, at.source->name, at.line, at.column, std::move(label)});
  }

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }

 private:
  std::vector<Point> points_;
  std::map<Point, std::size_t> indices_;
};

}  // namespace heddle::detail
