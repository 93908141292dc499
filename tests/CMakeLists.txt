pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# unit/MODULE/test_NAME.c is the test MODULE_NAME. Other C files in that folder are its helpers.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*/test_*.c)
foreach(test IN LISTS tests)
  string(REGEX MATCH "^unit/([^/]+)/test_(.+)\\.c$" _ ${test})
  set(module ${CMAKE_MATCH_1})
  set(name ${module}_${CMAKE_MATCH_2})
  file(GLOB helpers CONFIGURE_DEPENDS unit/*.c unit/${module}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  add_executable(test_${name} ${test} ${helpers})
  target_include_directories(test_${name} PRIVATE unit)
  target_compile_definitions(test_${name} PRIVATE PROJECT_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE cusweep_${module} PkgConfig::cmocka PkgConfig::zlib)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

# What the end-to-end tests inject faults with. The sanitizers are for the product under them.
add_executable(saboteur faults/saboteur.c faults/watch.c)
add_library(statements MODULE faults/statements.c)
target_link_libraries(statements PRIVATE PkgConfig::sqlite3)
foreach(tool saboteur statements)
  target_compile_options(${tool} PRIVATE -fno-sanitize=all)
  target_link_options(${tool} PRIVATE -fno-sanitize=all)
endforeach()

add_executable(bench_kernels EXCLUDE_FROM_ALL bench/kernels.c)
target_link_libraries(bench_kernels PRIVATE cusweep_store)

add_subdirectory(fuzz)
