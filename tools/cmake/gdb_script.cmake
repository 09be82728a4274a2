# The commands for gdb. They are part of every binary that has `replay`, which may be copied
# anywhere, and are installed for those who start gdb themselves.
set(gdb_script ${PROJECT_SOURCE_DIR}/tools/gdb/heddle_gdb.py)
set(gdb_script_folder ${CMAKE_CURRENT_BINARY_DIR}/gdb)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${gdb_script})
file(READ ${gdb_script} gdb_script_text)
file(CONFIGURE OUTPUT ${gdb_script_folder}/heddle_gdb.inc CONTENT "R\"python(@gdb_script_text@)python\"\n" @ONLY)
install(FILES ${gdb_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle)
