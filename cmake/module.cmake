# hbulk_module(FOLDER [USES modules...] [LIBRARIES libraries...])
#
# Makes one static library of a folder's .c and .proto files. The folder may include headers of
# the modules that it USES, and of those that they use; any other include stops the configuration.
function(hbulk_module name)
    cmake_parse_arguments(arg "" "" "USES;LIBRARIES" ${ARGN})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
         ${name}/*.c ${name}/*.h ${name}/*.proto)

    set(visible ${name})
    foreach(used IN LISTS arg_USES)
        get_target_property(inherited ${used} VISIBLE_MODULES)
        list(APPEND visible ${inherited})
    endforeach()
    foreach(file IN LISTS files)
        hbulk_check_includes(${file} "${visible}")
        if(file MATCHES "\\.proto$")
            hbulk_compile_proto(${file} files)
        endif()
    endforeach()

    hbulk_embed_java(${name} files)

    list(REMOVE_ITEM files cli/main.c)
    add_library(${name} STATIC ${files})
    set_target_properties(${name} PROPERTIES VISIBLE_MODULES "${visible}" LINKER_LANGUAGE C)
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_include_directories(${name} SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
    target_link_libraries(${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
    set_property(GLOBAL APPEND PROPERTY HBULK_MODULES ${name})
endfunction()

function(hbulk_check_includes file visible)
    file(STRINGS ${file} includes REGEX "^#include \"")
    foreach(include IN LISTS includes)
        string(REGEX REPLACE "^#include \"([^/\"]*).*" "\\1" module "${include}")
        if(NOT module IN_LIST visible)
            message(SEND_ERROR "${file} may not use ${module}: ${include}")
        endif()
    endforeach()
endfunction()

# Appends the C source that protoc-c makes of `proto` to the list named by `sources`.
function(hbulk_compile_proto proto sources)
    set(generated ${PROJECT_BINARY_DIR}/generated)
    string(REGEX REPLACE "\\.proto$" ".pb-c" stem ${generated}/${proto})
    file(MAKE_DIRECTORY ${generated})
    add_custom_command(OUTPUT ${stem}.c ${stem}.h DEPENDS ${proto}
                       COMMAND ${PROTOC_C} --c_out=${generated} ${proto}
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set(${sources} ${${sources}} ${stem}.c PARENT_SCOPE)
endfunction()

# If the folder has Java files, appends a C source that defines `java_sources`: the name and the
# text of each, and then NULL.
function(hbulk_embed_java folder sources)
    file(GLOB_RECURSE java CONFIGURE_DEPENDS ${folder}/*.java)
    if(NOT java)
        return()
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${java})
    foreach(path IN LISTS java)
        get_filename_component(name ${path} NAME)
        file(READ ${path} hex HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
        string(APPEND items "\"${name}\", \"${escaped}\",\n")
    endforeach()
    set(made ${PROJECT_BINARY_DIR}/generated/${folder}/java_sources.c)
    file(CONFIGURE OUTPUT ${made} CONTENT "const char *const java_sources[] = {\n${items}0};\n")
    set(${sources} ${${sources}} ${made} PARENT_SCOPE)
endfunction()
