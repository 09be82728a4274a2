#pragma once

#include "meters/stream.hpp"

namespace heddle::model {

class ErrorStopsDispatch final : public Stream {
 public:
  using Stream::Stream;

 private:
  Errors dispatch(const Message& message) override {
    Errors errors;
    for (const Subscriber& subscriber : std::vector(subscribers_)) {
      if (!deliver(subscriber, message, errors)) break;
    }
    return errors;
  }
};

}  // namespace heddle::model
