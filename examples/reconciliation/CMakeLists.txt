add_executable(reconciliation reconciliation.cpp)
target_link_libraries(reconciliation PRIVATE Freshet::freshet)
