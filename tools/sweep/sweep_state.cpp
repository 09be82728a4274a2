#include "sweep/sweep_state.hpp"

#include <fmt/format.h>

#include "format/files.hpp"
#include "format/input_error.hpp"
#include "format/json_bytes.hpp"
#include "search/portfolio.hpp"
#include "sweep/messages_json.hpp"

namespace heddle::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseState, info, tally, hinted, next, open, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SkippedCase, name, title, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepState, release, seed, shard, shards, runs, duration,
                                   elapsed)

std::uint64_t SweepState::run_limit(std::size_t index) const {
  constexpr std::uint64_t endless = std::uint64_t{1} << 62;
  const CaseInfo& info = cases[index].info;
  const bool timed = duration != 0 && info.strategy != "exhaustive";
  return std::min(runs != 0 ? runs : timed ? endless : info.runs, endless);
}

Learning SweepState::learning_of(std::size_t index) const {
  if (!learns || !detail::learns(cases[index].info.strategy)) return Learning::none;
  // Without a count of runs, the results depend on the machine anyway.
  return duration != 0 && runs == 0 ? Learning::by_worker : Learning::by_epoch;
}

BatchLayout SweepState::layout_of(std::size_t index) const {
  const std::uint64_t all =
      cases[index].info.strategy == "exhaustive" ? 1 : (run_limit(index) - 1) / batch_size + 1;
  // Each case starts with another shard, so that short cases spread.
  return {learning_of(index) == Learning::by_epoch, (shard - 1 + index) % shards, shards, all};
}

bool SweepState::is_finished(std::size_t index) const {
  const CaseState& case_state = cases[index];
  return !case_state.tally.inconclusive.empty() || (duration != 0 && elapsed >= duration) ||
         (case_state.next >= own_batches(index) && case_state.open.empty());
}

std::string SweepState::file_name() const {
  return shards == 1 ? "results.sweep" : fmt::format("shard-{}-of-{}.sweep", shard, shards);
}

std::string mismatch(const SweepState& one, const SweepState& other) {
  const auto differ = [](const char* what, const auto& left, const auto& right) {
    return left == right ? ""
                         : fmt::format("{} is {} in one and {} in the other", what, left, right);
  };
  for (const std::string& difference :
       {differ("the release", one.release, other.release), differ("the seed", one.seed, other.seed),
        differ("the number of shards", one.shards, other.shards),
        differ("--runs", one.runs, other.runs),
        differ("whether it has --for", one.duration != 0, other.duration != 0),
        differ("the number of cases", one.cases.size(), other.cases.size())}) {
    if (!difference.empty()) return difference;
  }
  for (std::size_t index = 0; index < one.cases.size(); ++index) {
    const CaseInfo& left = one.cases[index].info;
    const CaseInfo& right = other.cases[index].info;
    // Release 0.1.0 did not keep the bytes of a name that is not UTF-8.
    if (valid_utf8(left.name) != valid_utf8(right.name))
      return differ("a case", left.name, right.name);
    if (one.learning_of(index) != other.learning_of(index))
      return "only one was begun by a heddle whose search learns";
    if (left.fingerprint != right.fingerprint || one.run_limit(index) != other.run_limit(index))
      return fmt::format("\"{}\" has another text, build, setting or flag in each", left.name);
  }
  return "";
}

std::string identity_of(const SweepState& state) {
  std::string identity = fmt::format("{} {} {} {} {}", state.release, state.seed, state.shards,
                                     state.runs, state.duration != 0);
  for (std::size_t index = 0; index < state.cases.size(); ++index) {
    const CaseInfo& info = state.cases[index].info;
    identity += fmt::format("\n{} {} {} {}", valid_utf8(info.name), info.fingerprint,
                            state.run_limit(index), static_cast<int>(state.learning_of(index)));
  }
  return identity;
}

void save_sweep(const SweepState& state, const std::filesystem::path& path) {
  nlohmann::json json = state;
  json["accounts"] = state.cases;
  json["heddle_sweep"] = 1;
  if (!state.skipped.empty()) json["skipped"] = state.skipped;
  if (state.learns) json["learns"] = true;
  if (state.of_program) json["of_program"] = true;
  if (!state.coverage.cases.empty()) json["coverage"] = state.coverage;
  write_file(path, dump_with_bytes(std::move(json)) + '\n');
}

SweepState load_sweep(const std::filesystem::path& path) {
  const auto damaged = [&](const std::string& cause) {
    return InputError(fmt::format("{}: these results are damaged: {}", path.string(), cause));
  };
  try {
    const auto limit = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
      return depth < 16 ? true : throw damaged("they are nested too deeply");
    };
    auto json = nlohmann::json::parse(read_text_file(path, std::uint64_t{1} << 30), limit);
    if (const int version = json.at("heddle_sweep"); version != 1) {
      throw InputError(fmt::format("{}: these results have format version {}, and heddle reads 1",
                                   path.string(), version));
    }
    if (!restore_bytes(json)) throw damaged("their \"bytes\" fit none of their strings");
    auto state = json.get<SweepState>();
    state.of_program = json.value("of_program", false);
    state.learns = json.value("learns", false);
    state.skipped = json.value("skipped", state.skipped);
    json.at("accounts").get_to(state.cases);
    if (json.contains("coverage")) {
      const CoverageMap& map = json.at("coverage").get_to(state.coverage);
      if (map.cases.size() < state.cases.size() ||
          std::ranges::any_of(map.cases,
                              [&](std::size_t layout) { return layout >= map.layouts.size(); }))
        throw damaged("their coverage does not fit their cases");
    }
    if (state.shard == 0 || state.shard > state.shards || state.shards > UINT32_MAX)
      throw damaged("there is no such shard");
    for (const CaseState& case_state : state.cases) {
      for (const auto& [cause, finding] : case_state.tally.findings) {
        if (finding.file.find('/') != std::string::npos) throw damaged("a trace lies elsewhere");
      }
    }
    return state;
  } catch (const nlohmann::json::exception& error) {
    throw damaged(error.what());
  }
}

}  // namespace heddle::detail
