#include "plain/os/at_form.hpp"

#include <fcntl.h>

namespace heddle::detail::plain::os {

NumberedCall at_form(long number, const Registers& arguments) {
  const auto [a, b, c, d, e, f] = arguments;
  constexpr int here = AT_FDCWD;
  const char* const itself = "";
  switch (number) {
    // clang-format off
    case SYS_open: return {SYS_openat, registers_of(here, a, b, c)};
    case SYS_creat: return {SYS_openat, registers_of(here, a, O_CREAT | O_WRONLY | O_TRUNC, b)};
    case SYS_stat: return {SYS_newfstatat, registers_of(here, a, b)};
    case SYS_lstat: return {SYS_newfstatat, registers_of(here, a, b, AT_SYMLINK_NOFOLLOW)};
    case SYS_fstat: return {SYS_newfstatat, registers_of(a, itself, b, AT_EMPTY_PATH)};
    case SYS_access: return {SYS_faccessat2, registers_of(here, a, b)};
    case SYS_faccessat: return {SYS_faccessat2, registers_of(a, b, c)};
    case SYS_readlink: return {SYS_readlinkat, registers_of(here, a, b, c)};
    case SYS_mkdir: return {SYS_mkdirat, registers_of(here, a, b)};
    case SYS_mknod: return {SYS_mknodat, registers_of(here, a, b, c)};
    case SYS_symlink: return {SYS_symlinkat, registers_of(a, here, b)};
    case SYS_link: return {SYS_linkat, registers_of(here, a, here, b)};
    case SYS_unlink: return {SYS_unlinkat, registers_of(here, a)};
    case SYS_rmdir: return {SYS_unlinkat, registers_of(here, a, AT_REMOVEDIR)};
    case SYS_rename: return {SYS_renameat2, registers_of(here, a, here, b)};
    case SYS_renameat: return {SYS_renameat2, registers_of(a, b, c, d)};
    // Its flags are not Linux's.
    case SYS_chmod: return {SYS_fchmodat, registers_of(here, a, b)};
    case SYS_fchmod: return {SYS_fchmodat, registers_of(a, itself, b, AT_EMPTY_PATH)};
    case SYS_fchmodat: return {SYS_fchmodat, registers_of(a, b, c)};
    case SYS_chown: return {SYS_fchownat, registers_of(here, a, b, c)};
    case SYS_lchown: return {SYS_fchownat, registers_of(here, a, b, c, AT_SYMLINK_NOFOLLOW)};
    case SYS_fchown: return {SYS_fchownat, registers_of(a, itself, b, c, AT_EMPTY_PATH)};
    case SYS_utimes: return {SYS_futimesat, registers_of(here, a, b)};
    case SYS_preadv: return {SYS_preadv2, registers_of(a, b, c, d.value < 0 ? -2 : d.value)};
    case SYS_pwritev: return {SYS_pwritev2, registers_of(a, b, c, d.value < 0 ? -2 : d.value)};
    // clang-format on
    default:
      return {number, arguments};
  }
}

}  // namespace heddle::detail::plain::os
