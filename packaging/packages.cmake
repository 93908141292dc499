# `cpack` in the build folder makes a .deb and a relocatable archive. See docs/install.md.
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish.cmake)
set(CPACK_PACKAGE_FILE_NAME cusweep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The cusweep developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "build-matrix runner for CUDA projects and PyTorch extensions")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "cusweep finds with which gcc, which CUDA and for which GPU a commit really
builds. It installs the toolchains, builds the unmodified project, proves each
pass, explains each failure, and writes a static compatibility page.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, cmake, make, ninja-build, openssh-client")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, git, podman | docker.io, slurm-client")
include(CPack)
