# Part of seal.cmake. Makes the folder OUTPUT.names, whose files give the hooks their usual names.
# tools/exec/linking.bash puts them on the command line.
#
# names.a    One member for each name of the C library. Coming after the program's objects and
#            libraries, static and shared, it supplies only the names that none of them defines.
# wanted.ld  Asks for all of those members. wanted.o does the same for linkers other than GNU ld.
# names.o    All the members in one, for the links where an archive would not work.
# last.o     The allocator's names.
# first.o    The annotations, which come before a program's weak stand-ins for them.
# exports    Every name, so that a library that is loaded later finds it in the executable.
# hooks      Options that let GNU ld leave those names undefined in a shared library.
set(weak_name [[
.section heddle_names, "ax", @progbits
.weak NAME
.type NAME, @function
NAME:
  .cfi_startproc
  jmp TARGET
  .cfi_endproc
.size NAME, . - NAME]])
string(REPLACE TARGET __heddle_hook_NAME leads_to_hook "${weak_name}")

list(APPEND libc_hooks ${outward_hooks})
foreach(name IN LISTS libc_hooks)
  append_each(name_${name}.s "${leads_to_hook}" ${name})
  assemble(name_${name})
  list(APPEND members name_${name}.o)
endforeach()
run(${AR} rcsD names.a ${members})
append_each(names.s "${leads_to_hook}" ${libc_hooks})
assemble(names)
append_each(wanted.ld "EXTERN(NAME)" ${libc_hooks})
append_each(wanted.s ".globl NAME" ${libc_hooks})
assemble(wanted)

# Unlike the others, these come before a shared library's, so which one counts is decided at start.
string(REPLACE TARGET "*__heddle_chosen_NAME@GOTPCREL(%rip)" pattern "${weak_name}")
append_each(last.s "${pattern}" ${allocator_hooks})
append_each(last.s [[
.globl __heddle_chosen_NAME
.hidden __heddle_chosen_NAME
.type __heddle_chosen_NAME, @gnu_indirect_function
.text
__heddle_chosen_NAME:
  lea 1f(%rip), %rdi
  lea __heddle_hook_NAME(%rip), %rsi
  jmp __heddle_choose_allocator
.section .rodata
1: .asciz "NAME"]] ${allocator_hooks})
# A program's wrapper around malloc often calls these.
string(REPLACE NAME __libc_NAME pattern "${weak_name}")
string(REPLACE TARGET __heddle_hook_NAME pattern "${pattern}")
append_each(last.s "${pattern}" malloc calloc realloc free memalign)
assemble(last)

set(annotations ${hooks} ${defaults})
list(FILTER annotations INCLUDE REGEX "Annotate|^__tsan_(acquire|release|mutex_|ignore_)")
append_each(first.s "${leads_to_hook}" ${annotations})
assemble(first)

set(exported ${hooks} ${outward_hooks} ${allocator_hooks} ${defaults} ${unchanged})
run(${OBJCOPY} --localize-hidden --strip-debug joined.o visible.o)
list_symbols(hidden t visible.o)
list(REMOVE_ITEM exported ${hidden})
file(WRITE ${work}/exports "{\n")
append_each(exports "  NAME;" ${exported})
file(APPEND ${work}/exports "};\n")
append_each(hooks "-Wl,--ignore-unresolved-symbol=NAME" ${exported})

file(MAKE_DIRECTORY ${OUTPUT}.names)
foreach(file IN ITEMS names.a wanted.ld wanted.o names.o last.o first.o exports hooks)
  file(RENAME ${work}/${file} ${OUTPUT}.names/${file})
endforeach()
