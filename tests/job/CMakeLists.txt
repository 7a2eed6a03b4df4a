add_executable(greeting_job greeting_job.cpp)
target_compile_options(greeting_job PRIVATE -O0)
target_link_libraries(greeting_job PRIVATE Freshet::freshet)

freshet_test(job job_test.cpp LIBRARIES Freshet::runtime)
add_dependencies(job_test freshet_cli greeting_job)
