# One Criterion program for each module that has a folder under unit/.
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

get_property(modules GLOBAL PROPERTY HBULK_MODULES)
foreach(module IN LISTS modules)
    file(GLOB sources CONFIGURE_DEPENDS unit/${module}/*.c)
    if(sources)
        add_executable(test-${module} ${sources} unit/support.c)
        target_link_libraries(test-${module} PRIVATE pipeline PkgConfig::criterion)
        add_test(NAME ${module} COMMAND test-${module})
    endif()
endforeach()
