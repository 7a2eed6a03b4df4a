# The simulator, for any test target to link.
add_library(test_sim STATIC cluster.cpp node.cpp world.cpp)
target_compile_options(test_sim PRIVATE -O1)
target_link_libraries(test_sim PUBLIC Freshet::api test_support PRIVATE protobuf::libprotobuf)

freshet_test(sim hudi_test.cpp ledger_job.cpp sweep.cpp two_phase_test.cpp ../hudi/sink_support.cpp
  LIBRARIES Freshet::hudi Arrow::arrow_shared protobuf::libprotobuf test_sim)
# These run thousands of times.
set_source_files_properties(ledger_job.cpp sweep.cpp PROPERTIES COMPILE_OPTIONS -O1)
