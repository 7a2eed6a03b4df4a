add_executable(top_pages top_pages.cpp)
target_link_libraries(top_pages PRIVATE Freshet::freshet)
