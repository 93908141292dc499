# CPack runs this on the installed files, before it packs them.
cmake_minimum_required(VERSION 3.19)

# Copies the licence of the Debian package that has this file, and describes it in `result`.
function(carry_licence result file folder)
  # dpkg knows a file by one of /lib and /usr/lib only.
  string(REGEX REPLACE "^/usr" "" unmerged "${file}")
  execute_process(COMMAND dpkg-query --search "${file}" "${unmerged}"
                  OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^: ]+(:[^: ]+)?" owner "${owner}")
  string(REGEX REPLACE ":.*" "" package "${owner}")
  if(NOT package OR NOT EXISTS /usr/share/doc/${package}/copyright)
    message(WARNING "No licence was found for ${file}. Add it before you pass the archive on.")
    set(${result} "licence and source unknown" PARENT_SCOPE)
    return()
  endif()
  file(READ /usr/share/doc/${package}/copyright text)
  file(WRITE "${folder}/${package}" "${text}")
  # Debian's notices refer to the common licences instead of repeating them.
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.+-]*[A-Za-z0-9]" common "${text}")
  foreach(path IN LISTS common)
    get_filename_component(name ${path} NAME)
    if(EXISTS ${path})
      file(READ ${path} text)
      file(WRITE "${folder}/common-licenses/${name}" "${text}")
    endif()
  endforeach()
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package}=\${source:Version}" ${owner}
                  OUTPUT_VARIABLE source)
  set(${result} "licences/${package}, source ${source}" PARENT_SCOPE)
endfunction()

# All but the C library and the compiler's runtime, which must be the host's own.
function(carry_libraries top)
  set(own "^(lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\\+\\+)\\.so|ld-)")
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ldd "${top}/bin/cusweep"
                  OUTPUT_VARIABLE loaded COMMAND_ERROR_IS_FATAL ANY)
  if(loaded MATCHES "not found")
    message(FATAL_ERROR "A library is missing:\n${loaded}")
  endif()
  file(STRINGS /etc/os-release system REGEX "^PRETTY_NAME=")
  string(REGEX REPLACE "^PRETTY_NAME=|\"" "" system "${system}")
  string(CONCAT notice
         "lib/cusweep holds unchanged libraries of ${system},\n"
         "each under its own licence. cusweep loads them at run time, and you may replace them.\n"
         "On that system, `apt-get source NAME=VERSION` fetches the source of each.\n\n")
  string(REGEX MATCHALL "[^\t\n ]+ => [^\n]+" lines "${loaded}")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^([^ ]+) => (.+) \\(0x" _ "${line}")
    set(name ${CMAKE_MATCH_1})
    file(REAL_PATH "${CMAKE_MATCH_2}" file)
    if(NOT name MATCHES "${own}")
      configure_file("${file}" "${top}/lib/cusweep/${name}" COPYONLY)
      carry_licence(origin "${file}" "${top}/share/doc/cusweep/licences")
      string(APPEND notice "${name}: ${origin}\n")
    endif()
  endforeach()
  file(WRITE "${top}/share/doc/cusweep/LIBRARIES" "${notice}")
endfunction()

if(CPACK_GENERATOR STREQUAL "DEB")
  execute_process(COMMAND gzip -9n "${CPACK_TEMPORARY_DIRECTORY}/usr/share/man/man1/cusweep.1"
                  COMMAND_ERROR_IS_FATAL ANY)
else()
  carry_libraries("${CPACK_TEMPORARY_DIRECTORY}")
endif()
