# Compiles the data files into the binary, so that it works away from the checkout.
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/web/parts/*.html
     ${PROJECT_SOURCE_DIR}/web/script/*.js
     ${PROJECT_SOURCE_DIR}/web/style/*.css
     ${PROJECT_SOURCE_DIR}/.github/actions/sweep/action.yml
     ${PROJECT_SOURCE_DIR}/packaging/scheduling/cusweep.yml
     ${PROJECT_SOURCE_DIR}/packaging/scheduling/gitlab-ci.yml
     ${PROJECT_SOURCE_DIR}/schemas/migrations/*.sql
     ${PROJECT_SOURCE_DIR}/runner/recipe/*.cmake
     ${PROJECT_SOURCE_DIR}/runner/recipe/*.py
     ${PROJECT_SOURCE_DIR}/runner/recipe/*.sh
     ${PROJECT_SOURCE_DIR}/runner/repro/*.sh
     ${PROJECT_SOURCE_DIR}/runner/toolchain/*.py
     ${PROJECT_SOURCE_DIR}/runner/toolchain/*.txt
     ${PROJECT_SOURCE_DIR}/runner/diagnose/rules/*.yaml)

set(blobs "")
set(rows "")
set(paths "")
foreach(name IN LISTS assets)
  string(MAKE_C_IDENTIFIER "asset_${name}" symbol)
  set(path ${PROJECT_SOURCE_DIR}/${name})
  string(APPEND blobs
         "__asm__(\".pushsection .rodata\\n${symbol}: .incbin \\\"${path}\\\"\\n.byte 0\\n.popsection\");\n"
         "extern const char ${symbol}[] __attribute__((visibility(\"hidden\")));\n")
  string(APPEND rows "    {\"${name}\", ${symbol}},\n")
  list(APPEND paths ${path})
endforeach()

file(CONFIGURE OUTPUT assets.c @ONLY CONTENT
     "#include \"base/asset.h\"\n@blobs@const asset asset_table[] = {\n@rows@    {0, 0},\n};\n")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.c PROPERTIES OBJECT_DEPENDS "${paths}")
add_library(cusweep_assets STATIC ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
target_include_directories(cusweep_assets PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The optimiser must not part the assembler's labels from the table that uses them.
target_compile_options(cusweep_assets PRIVATE -fno-lto)
