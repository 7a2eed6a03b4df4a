add_executable(flights flights.cpp)
target_link_libraries(flights PRIVATE Freshet::freshet Freshet::file Freshet::hudi)
