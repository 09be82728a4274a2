# shellcheck shell=bash
# What goes at the end of a link of instrumented code. Call read_arguments first.
# Each function takes a folder of tools/cmake/names.cmake and the compiler, and appends to `tail`.
# shellcheck disable=SC2154  # read_arguments sets those variables.

linker_version() {
  LC_ALL=C "$@" "${linker_choice[@]}" -Wl,--version 2>/dev/null || true
}

# A shared library gets its hooks from the executable, even if it is to have nothing undefined.
allow_undefined_hooks() {
  local names=$1 word
  shift
  for word in "${linker_words[@]}"; do
    case $word in
      --no-undefined | -no-undefined | defs | -zdefs | *-no-allow-shlib-undefined | *-unresolved-symbols*)
        if [[ $(linker_version "$@") == "GNU ld "* ]]; then
          tail+=("@$names/hooks")
        else
          # The others cannot make an exception for some names.
          tail+=('-Wl,--unresolved-symbols=ignore-all,--allow-shlib-undefined')
        fi
        return
        ;;
    esac
  done
}

# Gives the hooks of an executable the names that the program has left free.
name_hooks() {
  local names=$1 word
  shift
  tail+=(-Xlinker "--dynamic-list=$names/exports" "$names/last.o")
  for word in "${linker_words[@]}"; do
    case $word in
      # The C library would come before the archive, or the archive's names would not be exported.
      -lc | --library=c | -l:libc.so* | libc.so* | */libc.so* | *-exclude-libs*)
        tail+=("$names/names.o")
        return
        ;;
    esac
  done
  case $(linker_version "$@") in
    # GNU ld would not match an object's reference with a thread-local variable of the program's.
    "GNU ld "*) tail+=("$names/wanted.ld" "$names/names.a") ;;
    # mold prefers the C library's names to the weak ones of an archive.
    "mold "*) tail+=("$names/names.o") ;;
    *) tail+=("$names/wanted.o" "$names/names.a") ;;
  esac
}

# Appends libraries that heddle calls. It finds their functions itself, so the linker sees no use of them.
keep_libraries() {
  tail+=('-Wl,--push-state,--no-as-needed' "$@" '-Wl,--pop-state')
}
