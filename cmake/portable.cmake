# The toolchain of the Linux packages: glibc 2.17, and static libraries. scripts/build-portable-dependencies makes it.
set(libraries $ENV{CUDAENV_SYSROOT_PORTABLE})
set(CMAKE_C_COMPILER ${libraries}/compiler/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${libraries}/compiler/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_C_FLAGS_INIT -fPIC)
set(CUDAENV_PORTABLE ON)

set(CMAKE_FIND_ROOT_PATH ${libraries})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
