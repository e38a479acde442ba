cmake_minimum_required(VERSION 3.18)
project(hbulk VERSION 0.1.0 LANGUAGES C)

option(HBULK_TESTS "Build the unit tests (needs Criterion)" OFF)
option(HBULK_WERROR "Treat compiler warnings as errors" OFF)
set(HBULK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g") # Assertions stay on: they guard users' data.
set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 HBULK_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral
                    -Wstrict-prototypes $<$<BOOL:${HBULK_WERROR}>:-Werror>)
if(HBULK_SANITIZE)
    add_compile_options(-fsanitize=${HBULK_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${HBULK_SANITIZE})
endif()

include(cmake/libraries.cmake)
include(cmake/module.cmake)

hbulk_module(base LIBRARIES OpenMP::OpenMP_C PkgConfig::xxhash PkgConfig::yajl m)
hbulk_module(formats USES base LIBRARIES snappy PkgConfig::lz4 PkgConfig::zstd PkgConfig::isal
                                         PkgConfig::protobuf)
hbulk_module(schema USES formats LIBRARIES PkgConfig::md)
hbulk_module(mapper USES schema LIBRARIES PkgConfig::archive PkgConfig::isal PkgConfig::yaml
                                          PkgConfig::pcre PkgConfig::zstd PkgConfig::lzma bz2)
hbulk_module(sorter USES base LIBRARIES PkgConfig::zstd)
hbulk_module(hfile-writer USES formats)
hbulk_module(reader USES schema LIBRARIES PkgConfig::pcre)
hbulk_module(loader USES schema LIBRARIES PkgConfig::sqlite)
hbulk_module(pipeline USES mapper sorter hfile-writer reader loader)
hbulk_module(cli USES pipeline)

add_executable(hbulk cli/main.c)
target_link_libraries(hbulk PRIVATE cli)

add_subdirectory(bench)

if(HBULK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
