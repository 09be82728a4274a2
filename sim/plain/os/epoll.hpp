#pragma once

#include <sys/epoll.h>

#include "plain/os/system_call.hpp"

namespace heddle::detail::plain::os {

/// As in Linux, a notification only puts an interest on the ready list, where it is at most once.
/// What is reported is read from the file when the list is collected.
class Epoll final : public File {
 public:
  Epoll() : File(O_RDWR) {}

  Events readiness() override;
  [[nodiscard]] std::string kind() const override { return "epoll"; }
  [[nodiscard]] std::string describe() const override;

  long control(int operation, int number, File& target, const epoll_event* event);
  long wait(SystemCall& call, std::span<epoll_event> events, Nanos deadline);

 private:
  using Key = std::pair<int, const File*>;

  struct Interest final : Listener {
    Interest(Epoll& its_owner, int its_number, File& its_file);
    Interest(const Interest&) = delete;
    Interest& operator=(const Interest&) = delete;
    ~Interest();
    void on_events(Events events) override;
    void on_file_closed() override { owner.interests_.erase({number, &file}); }
    /// What it would report now.
    Events poll() { return is_spent ? 0 : file.readiness() & (event.events | always_reported); }

    Epoll& owner;
    int number;
    epoll_event event{};
    bool is_spent = false;  ///< It was for one shot.
    std::optional<List<Interest*>::iterator> place_in_ready;
    Events last_seen = 0;  ///< Of a real file, whose edges are found by comparing.
  };

  void make_ready(Interest& interest);
  Interest& take_first_ready();
  void look_at_real_files();
  std::size_t collect(SystemCall& call, std::span<epoll_event> events);
  [[nodiscard]] bool reaches(const File& other) const;

  List<Interest*> ready_;
  Vector<Interest*> real_;
  Map<Key, Interest> interests_;
};

}  // namespace heddle::detail::plain::os
