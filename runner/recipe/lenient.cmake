# Lets a configure step go on where it would stop for a package, and lists what it complains of.
include_guard(GLOBAL)

function(message)
  if("${ARGV0}" MATCHES "^(FATAL|SEND)_ERROR$")
    string(REGEX REPLACE "[;\n]" " " complaint "${ARGV}")
    file(APPEND "${CMAKE_BINARY_DIR}/cusweep-complaints" "${complaint}\n")
  endif()
endfunction()

macro(find_package name)
  string(REPLACE REQUIRED "QUIET;COMPONENTS" _cusweep_words "${ARGN}")
  string(REPLACE "COMPONENTS;COMPONENTS" COMPONENTS _cusweep_words "${_cusweep_words}")
  _find_package(${name} ${_cusweep_words})
  string(TOUPPER "${name}_FOUND" _cusweep_found)
  if(";${ARGN};" MATCHES ";REQUIRED;" AND NOT ${name}_FOUND AND NOT ${_cusweep_found})
    file(APPEND "${CMAKE_BINARY_DIR}/cusweep-complaints" "required: ${name}\n")
  endif()
endmacro()
