# One library for each folder. Its links name all that it may use: it sees the headers of no other
# folder, since each is offered through a link of its own.
function(cusweep_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${headers}/${name} SYMBOLIC)
  add_library(cusweep_${name} STATIC ${sources})
  target_include_directories(cusweep_${name} PUBLIC ${headers})
  target_link_libraries(cusweep_${name} PUBLIC ${ARGN})
endfunction()

include(assets.cmake)

cusweep_module(base cusweep_assets PkgConfig::jansson PkgConfig::libarchive PkgConfig::nettle m)
# Beside libarchive there may be a libiconv, whose header then hides the C library's.
find_library(CUSWEEP_ICONV iconv PATHS ${libarchive_LIBDIR} NO_DEFAULT_PATH)
if(CUSWEEP_ICONV)
  target_link_libraries(cusweep_base PUBLIC ${CUSWEEP_ICONV})
endif()
cusweep_module(model cusweep_base)
cusweep_module(matrix cusweep_model PkgConfig::yaml-0.1)
cusweep_module(plan cusweep_matrix)
cusweep_module(history cusweep_matrix)
cusweep_module(diagnose cusweep_model PkgConfig::libpcre2-8 PkgConfig::yaml-0.1)
cusweep_module(report cusweep_history)
cusweep_module(source cusweep_model PkgConfig::libgit2)
cusweep_module(binary cusweep_model PkgConfig::libelf PkgConfig::liblz4 PkgConfig::libzstd
               PkgConfig::zlib)
cusweep_module(container cusweep_model)
cusweep_module(toolchain cusweep_matrix cusweep_container)
cusweep_module(sandbox cusweep_toolchain cusweep_source)
cusweep_module(recipe cusweep_sandbox)
cusweep_module(shim cusweep_sandbox cusweep_binary cusweep_diagnose)
cusweep_module(proof cusweep_shim)
cusweep_module(job cusweep_proof cusweep_recipe)
cusweep_module(executor cusweep_job cusweep_plan PkgConfig::libuv)
cusweep_module(store cusweep_history cusweep_toolchain cusweep_source PkgConfig::sqlite3
               PkgConfig::libzstd)
cusweep_module(schedule cusweep_executor cusweep_store)
cusweep_module(site cusweep_report cusweep_store)
cusweep_module(bundle cusweep_store cusweep_job)
cusweep_module(gpu cusweep_schedule ${CMAKE_DL_LIBS})
cusweep_module(repro cusweep_job cusweep_plan cusweep_report)
cusweep_module(prune cusweep_store cusweep_repro)
cusweep_module(ship cusweep_report)
cusweep_module(driver cusweep_gpu cusweep_site cusweep_bundle cusweep_prune)
cusweep_module(init cusweep_driver)
cusweep_module(cli cusweep_init cusweep_ship)

# cusweep carries the shim's program within it, so the two are always of one version.
add_executable(shim shim/main.c)
target_link_libraries(shim PRIVATE cusweep_shim)
target_link_options(shim PRIVATE -s LINKER:--as-needed,--disable-new-dtags)
set_target_properties(shim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON
                      OUTPUT_NAME cusweep-shim)
add_custom_command(OUTPUT shim_program.c DEPENDS shim shim/program.c.in VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/shim/program.c.in shim_program.c)
add_library(cusweep_shim_program STATIC shim_program.c)
target_compile_definitions(cusweep_shim_program PRIVATE SHIM_FILE="$<TARGET_FILE:shim>")
target_compile_options(cusweep_shim_program PRIVATE -fno-lto)
# Every other program that makes a workspace gets it.
set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
set(is_shim "$<STREQUAL:$<TARGET_PROPERTY:NAME>,shim>")
target_link_libraries(cusweep_sandbox INTERFACE "$<$<AND:${is_program},$<NOT:${is_shim}>>:cusweep_shim_program>")

add_executable(cusweep cli/main.c)
target_link_libraries(cusweep PRIVATE cusweep_cli)
set_target_properties(cusweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The archive carries its libraries there. Unlike a RUNPATH, an RPATH also serves the libraries' own
# needs, and outranks the LD_LIBRARY_PATH of a build, in which this program is the compiler shim.
# To change it on installation, CMake would pad it with empty entries, which mean the current folder.
set_target_properties(cusweep PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/cusweep"
                      INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(cusweep PRIVATE LINKER:--disable-new-dtags)

set(manual ${PROJECT_SOURCE_DIR}/packaging/cusweep.1.in)
set_property(TARGET cusweep APPEND PROPERTY LINK_DEPENDS ${manual})
add_custom_command(TARGET cusweep POST_BUILD VERBATIM BYPRODUCTS ${PROJECT_BINARY_DIR}/cusweep.1
                   COMMAND cusweep __manual ${manual} ${PROJECT_BINARY_DIR}/cusweep.1)

install(TARGETS cusweep)
install(FILES ${PROJECT_BINARY_DIR}/cusweep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/packaging/cusweep.bash RENAME cusweep
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
