freshet_test(async async_test.cpp network_test.cpp LIBRARIES Freshet::api Freshet::socket)

set(name "async: a wrong function, or an unclear result, is a compile error in one sentence")
add_test(NAME ${name} COMMAND_EXPAND_LISTS
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only
                 "-I$<JOIN:$<TARGET_PROPERTY:async_test,INCLUDE_DIRECTORIES>,;-I>"
                 -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/wrong_functions.txt)
set_tests_properties(${name} PROPERTIES
  PASS_REGULAR_EXPRESSION "failed: AsyncDataStream takes.*failed: For no result")
