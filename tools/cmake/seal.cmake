# cmake -DLINKER= -DNM= -DOBJCOPY= -DWHOLE=a;b -DNEEDED=c;d -DOUTPUT=file -P seal.cmake
#
# Joins heddle's libraries into one object for an instrumented program. The linker keeps one copy of
# each template and inline function, and heddle must never get the program's instrumented one, so
# its copies are made private. Its `new` and `delete` are pointed away from the program's heap.
execute_process(COMMAND ${LINKER} -r --force-group-allocation -o ${OUTPUT}.open
                        --whole-archive ${WHOLE} --no-whole-archive --start-group ${NEEDED} --end-group
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${NM} --defined-only ${OUTPUT}.open OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " W _Z[^\n]+" functions "${symbols}")
list(TRANSFORM functions REPLACE "^ W " "")
list(JOIN functions "\n" functions)
file(WRITE ${OUTPUT}.private "${functions}\n")
# The statics of inline functions stay shared with the program.
string(REGEX MATCHALL " u [^\n]+" statics "${symbols}")
list(TRANSFORM statics REPLACE "^ u " "--weaken-symbol=")
execute_process(COMMAND ${OBJCOPY} --localize-symbols=${OUTPUT}.private ${statics}
                        --redefine-sym _Znwm=heddle_new --redefine-sym _ZdlPvm=heddle_delete_sized
                        --redefine-sym _ZdlPv=heddle_delete ${OUTPUT}.open ${OUTPUT}.renamed
                COMMAND_ERROR_IS_FATAL ANY)
# Once more, to join the renamed references to their definitions.
execute_process(COMMAND ${LINKER} -r -o ${OUTPUT} ${OUTPUT}.renamed COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${OUTPUT}.open ${OUTPUT}.private ${OUTPUT}.renamed)
