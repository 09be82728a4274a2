# cmake -DLINKER= -DNM= -DOBJCOPY= -DAS= -DAR= -DRUNTIME=archive -DWHOLE=a;b -DNEEDED=c;d
#       -DLIBC=libc.so.6 -DSHARED=e;f -DOUTPUT=stem -P seal.cmake
#
# Joins heddle's libraries into one object, OUTPUT.o, which can share a program with any code:
# - The linker keeps one copy of each template and inline function, and heddle must never get the
#   program's instrumented one, so its copies are made private. So are its `new` and `delete`.
# - Its calls of LIBC and SHARED go to private indirect functions, which find the library's own.
# - A hook, which is any C function that heddle defines, becomes private too. The program reaches it
#   by a weak name, which gives way to a definition of its own. names.cmake makes most of those.
cmake_minimum_required(VERSION 3.22)

set(work ${OUTPUT}.work)
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Sets `result` to the names that nm, given ARGN, lists with one of the letters `kinds`. Of a shared
# library it takes the default versions.
function(list_symbols result kinds)
  execute_process(COMMAND ${NM} ${ARGN} WORKING_DIRECTORY ${work} OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " [${kinds}] [^@\n]+(@@|\n)" names "${text}")
  list(TRANSFORM names REPLACE "^ . ([^@\n]+).*" "\\1")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Writes `pattern` for each of ARGN, with the name in the place of each NAME.
function(append_each file pattern)
  set(text "")
  foreach(name IN LISTS ARGN)
    string(REPLACE NAME ${name} line "${pattern}")
    string(APPEND text "${line}\n")
  endforeach()
  file(APPEND ${work}/${file} "${text}")
endfunction()

function(assemble name)
  file(APPEND ${work}/${name}.s ".section .note.GNU-stack, \"\", @progbits\n")
  run(${AS} ${name}.s -o ${name}.o)
endfunction()

# The runtime means its own allocator by these. The rest of heddle means that of the process.
set(allocator malloc calloc realloc free memalign aligned_alloc posix_memalign valloc pvalloc
              reallocarray malloc_usable_size)
append_each(runtime.renames "NAME __heddle_own_NAME" ${allocator})
run(${OBJCOPY} --redefine-syms=runtime.renames ${RUNTIME} runtime.a)
run(${LINKER} -r --force-group-allocation -o joined.o
    --whole-archive ${WHOLE} runtime.a --no-whole-archive --start-group ${NEEDED} --end-group)

list_symbols(strong T joined.o)
list_symbols(weak W joined.o)
list_symbols(weak_data Vu joined.o)
list_symbols(unique u joined.o)
list_symbols(undefined U joined.o)
list_symbols(in_libc TWi -D --defined-only ${LIBC})
foreach(name IN LISTS in_libc)
  set(libc_has_${name} TRUE)
endforeach()

# Sort the functions that heddle defines.
set(templates ${weak})
list(FILTER templates INCLUDE REGEX "^_Z")
list(FILTER weak EXCLUDE REGEX "^_Z")
list(FILTER strong EXCLUDE REGEX "^_Z.*6heddle")
foreach(name IN LISTS strong weak)
  if(name MATCHES "^heddle_")
    list(APPEND internal ${name})
  elseif(name MATCHES "^__heddle_own_(.*)")
    list(APPEND allocator_hooks ${CMAKE_MATCH_1})
  elseif(name MATCHES "^__heddle_hook_(.*)")
    # For the program alone: heddle's own calls get the C library's.
    list(APPEND outward_hooks ${CMAKE_MATCH_1})
  elseif(name MATCHES "^(_Z|__heddle_)")
    list(APPEND unchanged ${name})
  elseif(name MATCHES "^_" AND name IN_LIST weak)
    # A default, which heddle's own calls too should find replaced.
    list(APPEND defaults ${name})
  elseif(name MATCHES "^(_|pthread_)" OR NOT libc_has_${name})
    # No library means anything else by it, so its weak name can stay here, and costs no jump.
    list(APPEND direct_hooks ${name})
  else()
    list(APPEND libc_hooks ${name})
  endif()
endforeach()
set(hooks ${direct_hooks} ${libc_hooks})

# Sort the functions that it calls.
list_symbols(in_shared TWi -D --defined-only ${LIBC} ${SHARED})
list(FILTER in_shared INCLUDE REGEX "^([^_]|_[^Z]|_ZNK?3fmt)")
foreach(name IN LISTS in_shared)
  set(shared_has_${name} TRUE)
endforeach()
foreach(name IN LISTS undefined)
  if(name IN_LIST allocator)
    list(APPEND allocator_imports ${name})
  elseif(name MATCHES "^__heddle_own_(.*)" OR shared_has_${name})
    list(APPEND imports ${name})
  endif()
endforeach()

set(indirect_function [[
.globl __heddle_import_NAME
.hidden __heddle_import_NAME
.type __heddle_import_NAME, @gnu_indirect_function
.text
__heddle_import_NAME:
  lea 1f(%rip), %rdi
  jmp RESOLVER
.section .rodata
1: .asciz "NAME"]])
string(REPLACE RESOLVER __heddle_find_import pattern "${indirect_function}")
append_each(tables.s "${pattern}" ${imports})
string(REPLACE RESOLVER __heddle_find_allocator pattern "${indirect_function}")
append_each(tables.s "${pattern}" ${allocator_imports})
file(APPEND ${work}/tables.s [[
.section .data.rel.ro, "aw"
.balign 8
.globl __heddle_hooks
__heddle_hooks:
]])
set(hooks_of_libc ${hooks} ${allocator_hooks} ${outward_hooks})
list(FILTER hooks_of_libc EXCLUDE REGEX "^(__tsan_|Annotate)")
append_each(tables.s [[
.quad 1f, __heddle_hook_NAME
.pushsection .rodata
1: .asciz "NAME"
.popsection]] ${hooks_of_libc})
file(APPEND ${work}/tables.s ".quad 0, 0\n")
file(READ ${work}/tables.s text)
string(REPLACE "\"__heddle_own_" "\"" text "${text}")
file(WRITE ${work}/tables.s "${text}")
assemble(tables)

# Give each hook a second name, by which it can be reached once the first is private.
append_each(labels.ld "__heddle_hook_NAME = NAME;" ${hooks} ${defaults})
append_each(labels.ld "__heddle_hook_NAME = __heddle_own_NAME;" ${allocator_hooks})
append_each(labels.ld "__heddle_alias_NAME = NAME;" ${direct_hooks})
run(${LINKER} -r -o labelled.o joined.o labels.ld)

append_each(first.private NAME ${templates} ${hooks} ${internal})
append_each(first.private __heddle_own_NAME ${allocator_hooks})
# The statics of inline functions stay shared with the program.
append_each(first.weak NAME ${unique})
append_each(first.weak __heddle_alias_NAME ${direct_hooks})
append_each(first.renames "NAME __heddle_import_NAME" ${imports} ${allocator_imports})
# glibc has a reserved name for each of these variables. LLD knows the last by no other.
file(APPEND ${work}/first.renames "environ __environ\nprogram_invocation_short_name __progname\n"
                                  "program_invocation_name __progname_full\n__etext _etext\n")
# objcopy takes each new name only once, so the operators get theirs from the last link.
set(new _Znwm _Znam)
set(new_or_null _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t)
set(delete _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm)
foreach(operator IN ITEMS new new_or_null delete)
  append_each(first.renames "NAME __heddle_operatorNAME" ${${operator}})
  append_each(operators.ld "HIDDEN(__heddle_operatorNAME = __heddle_${operator});" ${${operator}})
endforeach()
run(${OBJCOPY} --localize-symbols=first.private --weaken-symbols=first.weak
    --redefine-syms=first.renames labelled.o private.o)

# The program may have other versions of heddle's header libraries, and its virtual tables lead to
# its own templates.
list(FILTER weak_data INCLUDE REGEX "^_Z.*(8nlohmann|5boost|3fmt)|^_ZTVN?St")
list(FILTER weak_data EXCLUDE REGEX "6heddle")
append_each(second.private NAME ${weak_data})
append_each(second.renames "__heddle_alias_NAME NAME" ${direct_hooks})
append_each(second.renames "__heddle_own_NAME NAME" ${allocator_hooks})
run(${OBJCOPY} --localize-symbols=second.private --redefine-syms=second.renames private.o named.o)
run(${LINKER} -r -o sealed.o named.o tables.o operators.ld)

include(${CMAKE_CURRENT_LIST_DIR}/names.cmake)
file(RENAME ${work}/sealed.o ${OUTPUT}.o)
file(REMOVE_RECURSE ${work})
