cmake_minimum_required(VERSION 3.19)
project(cusweep VERSION 0.2.0 LANGUAGES C)

option(CUSWEEP_WERROR "Treat warnings as errors" OFF)
option(CUSWEEP_SANITIZE "Build with ASan and UBSan" OFF)
option(CUSWEEP_TESTS "Build the unit tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE PCRE2_CODE_UNIT_WIDTH=8 CUSWEEP_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(CUSWEEP_WERROR)
  add_compile_options(-Werror)
endif()
if(CUSWEEP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
foreach(library jansson libarchive libelf libgit2 liblz4 libpcre2-8 libuv libzstd nettle sqlite3
        yaml-0.1 zlib)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

# The shared libarchive brings libxml2, ICU and libstdc++ for formats that we do not read. They would
# be loaded for each compiler call, and from wherever a build's LD_LIBRARY_PATH says.
find_library(ARCHIVE_STATIC libarchive.a HINTS ${libarchive_LIBDIR} NO_DEFAULT_PATH)
if(ARCHIVE_STATIC)
  list(REMOVE_ITEM libarchive_STATIC_LIBRARIES archive acl xml2)
  set_target_properties(PkgConfig::libarchive PROPERTIES INTERFACE_LINK_LIBRARIES
                        "${ARCHIVE_STATIC};${libarchive_STATIC_LIBRARIES}")
  add_link_options(LINKER:--as-needed,--gc-sections)
  install(FILES /usr/share/doc/libarchive-dev/copyright OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME libarchive)
endif()

add_subdirectory(runner)
install(DIRECTORY schemas/ DESTINATION ${CMAKE_INSTALL_DATADIR}/cusweep/schemas
        FILES_MATCHING PATTERN "*.json" PATTERN migrations EXCLUDE)
install(DIRECTORY matrices packaging/scheduling DESTINATION ${CMAKE_INSTALL_DATADIR}/cusweep)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
include(packaging/packages.cmake)

if(CUSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
