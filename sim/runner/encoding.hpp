// How requests and results go between a search and the processes that it has forked. All are the
// same program, so numbers go as they lie in memory.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "runner/request.hpp"

namespace heddle::detail {

/// A request for a sampled or a guided run, with all that it points to. It must stay in its place.
struct OwnedRequest {
  explicit OwnedRequest(std::string_view bytes);
  OwnedRequest(const OwnedRequest&) = delete;
  OwnedRequest& operator=(const OwnedRequest&) = delete;

  Request request;
  Profile profile;
  Plan plan;
  RunChanges changes;
};

/// Gives the bytes of an `OwnedRequest`.
std::string encode_request(const Request& request);
std::string encode_result(const RunResult& result);
std::string encode_choice(const Choice& choice);
std::string encode_task(const TaskLabel& task);

// A run may have corrupted its memory, so these give nothing for bytes that make no sense.

/// The sites that the result points to are added to `sites`.
std::optional<RunResult> decode_result(std::string_view bytes, std::set<Site>& sites);
std::optional<Choice> decode_choice(std::string_view bytes);
std::optional<TaskLabel> decode_task(std::string_view bytes);

/// Whether every choice names one of so many tasks.
bool fits_tasks(std::span<const Choice> choices, std::size_t tasks);

}  // namespace heddle::detail
