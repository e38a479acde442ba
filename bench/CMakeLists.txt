add_executable(generate EXCLUDE_FROM_ALL generate.c workloads.c)
target_link_libraries(generate PRIVATE base)
