add_executable(fraud_rules fraud_rules.cpp)
target_link_libraries(fraud_rules PRIVATE Freshet::freshet)
