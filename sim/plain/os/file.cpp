#include "plain/os/file.hpp"

#include <fmt/format.h>

namespace heddle::detail::plain::os {

Listener::Listener(File& its_file)
    : file(its_file), place_(file.listeners_.insert(file.listeners_.end(), this)) {}

Listener::~Listener() { file.listeners_.erase(place_); }

File::~File() {
  while (!listeners_.empty()) listeners_.front()->on_file_closed();
}

void File::notify(Events events) {
  this_thread->run.scheduler.set_effect(Effect::progress);
  for (Listener* listener : listeners_) listener->on_events(events);
}

std::string File::label() const {
  return is_reporting() && descriptor >= 0 ? fmt::format("fd {} ({})", descriptor, kind()) : kind();
}

std::string File::describe() const {
  const File* other = other_end();
  if (other == nullptr) return label();
  if (other->last_user == nullptr) return label() + ", whose other end has not been accepted";
  return fmt::format("{}, whose other end{} was last used by {}{}", label(),
                     is_reporting() ? fmt::format(", fd {},", other->descriptor) : "",
                     other->last_user->name,
                     other->last_user->finished() ? ", which has ended without closing it" : "");
}

}  // namespace heddle::detail::plain::os
