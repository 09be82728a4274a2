#pragma once

#include <memory>
#include <set>

#include "supervision/supervised_runner.hpp"

namespace heddle::detail {

/// Makes the sampled and guided runs of a whole program in a server that restores its memory
/// between them. Every other run gets a fresh fork, so a failure is always confirmed in one. So
/// does a run that the server has not finished.
class RestoringRunner final : public Runner {
 public:
  /// Without `restores`, every run is forked.
  RestoringRunner(SupervisedRunner& forking, const RunMode& mode, bool restores);
  RestoringRunner(const RestoringRunner&) = delete;
  RestoringRunner& operator=(const RestoringRunner&) = delete;
  ~RestoringRunner() override;

  RunResult& run(const Request& request) override;
  Rules& rules() override { return forking_.rules(); }

 private:
  class Server;

  std::optional<RunResult> run_in_server(const Request& request);
  void learn_from(const Outcome& outcome);

  SupervisedRunner& forking_;
  RunMode mode_;
  /// How many more servers may end without a result before all runs are forked.
  int setbacks_left_;
  std::uint64_t runs_ = 0;
  std::uint64_t shared_steps_ = StartUp::most_shared_steps;
  std::unique_ptr<Server> server_;
  RunResult result_;
  std::set<Site> sites_;
};

}  // namespace heddle::detail
