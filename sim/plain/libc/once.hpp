#pragma once

namespace heddle::detail::plain {

/// The C++ library counts references to an exception unseen. Call this before it drops one.
void order_exception_users();

}  // namespace heddle::detail::plain
