// Protocols and state machines whose bugs lie many events deep. `fixed` removes each.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <heddle/choose.hpp>
#include <heddle/fault.hpp>
#include <heddle/feedback.hpp>
#include <heddle/link.hpp>
#include <heddle/require.hpp>
#include <heddle/task.hpp>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace heddle::bench {

/// A session that goes through its handshake, is suspended, rekeyed and resumed. An event that does
/// not fit closes it. Resuming a session that was rekeyed while it drained restores the old key.
inline void session_states(bool fixed) {
  enum State { closed, greeted, challenged, open, draining, suspended };
  enum Event { hello, challenge, proof, send, ack, drain, rekey, suspend, resume, ping };
  State state = closed;
  int unacked = 0;
  int key = 0;
  int saved_key = 0;
  for (int count = 0; count < 40; ++count) {
    const int event = choose(0, +ping);
    if (event == ping) continue;
    if (state == closed && event == hello) {
      state = greeted;
    } else if (state == greeted && event == challenge) {
      state = challenged;
    } else if (state == challenged && event == proof) {
      state = open;
    } else if (state == open && event == send) {
      ++unacked;
    } else if (state == open && event == drain && unacked != 0) {
      state = draining;
      saved_key = key;
    } else if ((state == open || state == draining) && event == ack && unacked != 0) {
      --unacked;
    } else if ((state == open || state == draining) && event == rekey) {
      ++key;
      if (fixed) saved_key = key;
    } else if (state == draining && event == suspend && unacked == 0) {
      state = suspended;
    } else if (state == suspended && event == resume) {
      require(saved_key == key, "same_key");
      state = open;
    } else {
      state = closed;
      unacked = key = saved_key = 0;
    }
    mark_state("session", state, unacked, key, saved_key);
  }
}

/// A heap of blocks that splits on allocation and merges on release. Its table has room for the
/// holes of every heap that its author thought of. The calls are all chosen in advance.
inline void fragmented_heap(bool fixed) {
  constexpr int cells = 32;
  const int room = fixed ? cells : 8;
  std::vector<std::pair<bool, int>> calls;
  for (int count = 0; count < 48; ++count) {
    const bool allocates = choose(0, 1) == 0;
    calls.emplace_back(allocates, choose(0, 15));
  }
  std::array<bool, cells> used{};
  std::vector<std::pair<int, int>> blocks;
  for (const auto& [allocates, number] : calls) {
    if (allocates) {
      const int size = 1 + number % 4;
      auto* hole = std::search_n(used.begin(), used.end(), size, false);
      if (hole == used.end()) continue;
      std::fill_n(hole, size, true);
      blocks.emplace_back(hole - used.begin(), size);
    } else if (!blocks.empty()) {
      const auto block = blocks.begin() + number % std::ssize(blocks);
      std::fill_n(used.begin() + block->first, block->second, false);
      blocks.erase(block);
    }
    int holes = 0;
    for (int cell = 0; cell < cells; ++cell)
      holes += !used.at(cell) && (cell == 0 || used.at(cell - 1)) ? 1 : 0;
    maximize("holes", holes);
    require(holes <= room, "table_has_room");
  }
}

/// A client retries each request until it is answered. The server ignores one that is too old, and
/// remembers more than enough of the others. But a repeat moves to the front of that memory, and so
/// brings a newer request nearer to being forgotten.
inline void retries_past_the_window(bool fixed) {
  using namespace std::chrono_literals;
  constexpr int window = 2;
  constexpr std::size_t remembered = 7;
  Link<int> requests;
  Link<int> answers;
  TaskGroup group;
  group.spawn("server", [&] {
    std::deque<int> recent;
    std::set<int> applied{-1};
    while (const auto request = requests.receive()) {
      const auto place = std::ranges::find(recent, *request);
      if (place != recent.end()) {
        if (!fixed) std::rotate(recent.begin(), place, place + 1);
      } else if (*request + window > *applied.rbegin()) {
        require(applied.insert(*request).second, "applied_once");
        recent.push_front(*request);
        if (recent.size() > remembered) recent.pop_back();
      }
      mark_state("place of the newest", std::ranges::max_element(recent) - recent.begin());
      answers.send(*request);
    }
  });
  for (int request = 0; request < 10; ++request) {
    for (int attempt = 0; attempt < 4; ++attempt) {
      requests.send(request);
      std::optional<int> answer;
      while ((answer = answers.receive_for(100ms)) && *answer != request) {
      }
      if (answer) break;
    }
  }
  requests.close();
  group.join();
}

/// A value is decided by rounds of prepare and accept. Each message may be lost, and then the next
/// proposer retries. Round numbers wrap, so a vote that has missed many rounds looks like the
/// newest.
inline void ballots_with_retries(bool fixed) {
  struct Vote {
    int round = 0;
    int value = 0;
  };
  constexpr int acceptors = 5;
  const int wrap = fixed ? 1000 : 24;
  std::array<Vote, acceptors> votes;
  int decided = 0;
  for (int round = 1; round <= 26; ++round) {
    const auto age = [&](const Vote& vote) { return (round - 1 - vote.round) % wrap; };
    std::optional<Vote> newest;
    int promises = 0;
    for (const Vote& vote : votes) {
      if (fault("prepare_lost")) continue;
      ++promises;
      if (vote.round != 0 && (!newest || age(vote) < age(*newest))) newest = vote;
    }
    if (promises <= acceptors / 2) continue;
    const int value = newest ? newest->value : round;
    int accepted = 0;
    for (Vote& vote : votes) {
      if (fault("accept_lost")) continue;
      vote = {round, value};
      ++accepted;
    }
    for (const Vote& vote : votes) {
      if (vote.round != 0)
        mark_state("vote", round - vote.round, vote.value == value, decided != 0);
    }
    if (accepted <= acceptors / 2) continue;
    require(decided == 0 || decided == value, "agreement");
    decided = value;
  }
}

}  // namespace heddle::bench
