# cmake "-DFILES=page.html;page.css;first.js;..." -DOUTPUT=page.inc -P embed_page.cmake
#
# Joins the files into one page, and writes it as the elements of an array of char.
cmake_minimum_required(VERSION 3.22)

list(POP_FRONT FILES html css)
file(READ "${html}" page)
file(READ "${css}" style)
set(script "")
foreach(path IN LISTS FILES)
  file(READ "${path}" text)
  string(APPEND script "${text}")
endforeach()
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")

string(HEX "${page}" digits)
string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" letters "${digits}")
file(WRITE "${OUTPUT}" "${letters}")
