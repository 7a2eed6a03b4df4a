# The job whose tables ./dev interop shows to Hudi's own readers.
add_executable(interop_job EXCLUDE_FROM_ALL interop_job.cpp)
target_compile_options(interop_job PRIVATE -O0)
target_link_libraries(interop_job PRIVATE Freshet::freshet Freshet::file Freshet::hudi)
add_dependencies(interop_programs freshet_cli flights interop_job)

# Plays the scripts whose results ./dev interop compares with Flink's.
file(GLOB sources CONFIGURE_DEPENDS streams/*.cpp)
add_executable(interop_streams EXCLUDE_FROM_ALL ${sources})
target_compile_options(interop_streams PRIVATE -O0)
target_link_libraries(interop_streams PRIVATE Freshet::api)
add_dependencies(interop_programs interop_streams)
