# One library for each folder. Its links name all that it may use.
function(cusweep_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(cusweep_${name} STATIC ${sources})
  target_include_directories(cusweep_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(cusweep_${name} PUBLIC ${ARGN})
endfunction()

include(assets.cmake)

cusweep_module(base cusweep_assets PkgConfig::jansson PkgConfig::libarchive PkgConfig::nettle m)
cusweep_module(model cusweep_base)
cusweep_module(matrix cusweep_model PkgConfig::yaml-0.1)
cusweep_module(source cusweep_model PkgConfig::libgit2)
cusweep_module(diagnose cusweep_model PkgConfig::libpcre2-8 PkgConfig::yaml-0.1)
cusweep_module(plan cusweep_matrix)
cusweep_module(history cusweep_matrix)
cusweep_module(toolchain cusweep_matrix cusweep_diagnose)
cusweep_module(build cusweep_toolchain cusweep_source PkgConfig::libelf PkgConfig::liblz4
               PkgConfig::libzstd PkgConfig::zlib)
cusweep_module(executor cusweep_build cusweep_plan PkgConfig::libuv)
cusweep_module(store cusweep_history cusweep_toolchain cusweep_source PkgConfig::sqlite3)
cusweep_module(schedule cusweep_executor cusweep_store)
cusweep_module(report cusweep_history)
cusweep_module(site cusweep_report cusweep_store)
cusweep_module(bundle cusweep_store cusweep_build)
cusweep_module(gpu cusweep_schedule cusweep_bundle ${CMAKE_DL_LIBS})
cusweep_module(repro cusweep_build cusweep_plan cusweep_report)
cusweep_module(prune cusweep_store cusweep_repro)
cusweep_module(cli cusweep_schedule cusweep_site cusweep_gpu cusweep_prune)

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
