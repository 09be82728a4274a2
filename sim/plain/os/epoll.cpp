#include "plain/os/epoll.hpp"

#include <fmt/format.h>

#include "plain/os/real_file.hpp"

namespace heddle::detail::plain::os {

namespace {

bool is_real(const File& file) { return dynamic_cast<const RealFile*>(&file) != nullptr; }

std::string events_text(Events events) {
  std::string text;
  for (const auto& [bit, word] : {std::pair<Events, const char*>{POLLIN, "in"},
                                  {POLLOUT, "out"},
                                  {POLLRDHUP, "rdhup"},
                                  {POLLHUP, "hup"},
                                  {POLLERR, "err"}}) {
    if ((events & bit) != 0) (text += text.empty() ? "" : "|") += word;
  }
  return text;
}

}  // namespace

Epoll::Interest::Interest(Epoll& its_owner, int its_number, File& its_file)
    : Listener(its_file), owner(its_owner), number(its_number) {
  if (is_real(file)) owner.real_.push_back(this);
}

Epoll::Interest::~Interest() {
  if (place_in_ready) owner.ready_.erase(*place_in_ready);
  std::erase(owner.real_, this);
}

void Epoll::Interest::on_events(Events events) {
  if (is_spent || (events & (event.events | always_reported)) == 0) return;
  owner.make_ready(*this);
  owner.notify(readable);
}

void Epoll::make_ready(Interest& interest) {
  if (!interest.place_in_ready) interest.place_in_ready = ready_.insert(ready_.end(), &interest);
}

Epoll::Interest& Epoll::take_first_ready() {
  Interest& interest = *ready_.front();
  ready_.pop_front();
  interest.place_in_ready.reset();
  return interest;
}

void Epoll::look_at_real_files() {
  for (Interest* interest : real_) {
    const Events before = std::exchange(interest->last_seen, interest->poll());
    if ((interest->last_seen & ~before) != 0) make_ready(*interest);
  }
}

Events Epoll::readiness() {
  look_at_real_files();
  while (!ready_.empty() && ready_.front()->poll() == 0) take_first_ready();
  return ready_.empty() ? 0 : readable;
}

std::string Epoll::describe() const {
  constexpr std::size_t most_named = 8;
  std::string text = label() + (interests_.empty() ? ", which watches nothing" : ", which watches");
  std::size_t named = 0;
  for (const auto& [key, interest] : interests_) {
    if (named++ == most_named)
      return text + fmt::format("\n  and {} more", interests_.size() - most_named);
    const Events missed = interest.file.readiness() & interest.event.events & POLLIN;
    text += fmt::format("\n  {}{}", interest.file.describe(),
                        interest.is_spent ? "; its one shot is spent"
                        : missed != 0     ? "; it has input, but that edge has been reported"
                                          : "");
  }
  return text;
}

bool Epoll::reaches(const File& other) const {
  return this == &other || std::ranges::any_of(interests_, [&](const auto& entry) {
           const auto* inner = dynamic_cast<const Epoll*>(&entry.second.file);
           return inner != nullptr && inner->reaches(other);
         });
}

long Epoll::control(int operation, int number, File& target, const epoll_event* event) {
  const auto found = interests_.find(Key{number, &target});
  if (&target == this || operation < EPOLL_CTL_ADD || operation > EPOLL_CTL_MOD) return -EINVAL;
  const auto* inner = dynamic_cast<const Epoll*>(&target);
  if (operation != EPOLL_CTL_DEL && (event->events & EPOLLEXCLUSIVE) != 0) {
    constexpr Events allowed =
        EPOLLIN | EPOLLOUT | always_reported | EPOLLWAKEUP | EPOLLET | EPOLLEXCLUSIVE;
    if (operation == EPOLL_CTL_MOD || inner != nullptr || (event->events & ~allowed) != 0)
      return -EINVAL;
  }
  if (operation == EPOLL_CTL_ADD && inner != nullptr && inner->reaches(*this)) return -ELOOP;
  if ((operation == EPOLL_CTL_ADD) != (found == interests_.end()))
    return found == interests_.end() ? -ENOENT : -EEXIST;
  if (operation == EPOLL_CTL_DEL) {
    interests_.erase(found);
    return 0;
  }
  Interest& interest =
      interests_.try_emplace({number, &target}, *this, number, target).first->second;
  if ((interest.event.events & EPOLLEXCLUSIVE) != 0) return -EINVAL;
  interest.event = *event;
  interest.is_spent = false;
  release_to_readers();
  if (interest.poll() != 0) interest.on_events(any_event);
  // A thread that is waiting must start to look at it.
  if (is_real(target)) notify(readable);
  return 0;
}

std::size_t Epoll::collect(SystemCall& call, std::span<epoll_event> events) {
  constexpr std::size_t most_told = 4;
  look_at_real_files();
  std::size_t count = 0;
  for (std::size_t left = ready_.size(); left != 0 && count < events.size(); --left) {
    Interest& interest = take_first_ready();
    const Events ready = interest.poll();
    if (ready == 0) continue;
    call.self.acquire(interest.file.order);
    events[count++] = {ready, interest.event.data};
    if (count <= most_told)
      call.tell([&] {
        return fmt::format("{} {} on {}", count == 1 ? "->" : "and", events_text(ready),
                           interest.file.label());
      });
    interest.is_spent = (interest.event.events & EPOLLONESHOT) != 0;
    if ((interest.event.events & (EPOLLET | EPOLLONESHOT)) == 0) make_ready(interest);
  }
  if (count != 0) call.self.acquire(order);
  if (count > most_told) call.tell([&] { return fmt::format("and {} more", count - most_told); });
  return count;
}

long Epoll::wait(SystemCall& call, std::span<epoll_event> events, Nanos deadline) {
  call.only_looked = true;
  if (const std::size_t count = collect(call, events); count != 0) return static_cast<long>(count);
  Waiter waiter;
  waiter.watch(*this, readable);
  for (std::size_t count = 0;;) {
    waiter.watches_real_file = !real_.empty();
    if (const long stop = call.wait(waiter, deadline); stop != 0)
      return stop == -ETIMEDOUT ? 0 : -EINTR;
    if (count = collect(call, events); count != 0) return static_cast<long>(count);
  }
}

}  // namespace heddle::detail::plain::os
