file(GLOB sources CONFIGURE_DEPENDS *.cpp)
freshet_test(windows ${sources} LIBRARIES Freshet::api)

set(sentences "reduce.. takes" "aggregate.. takes" "Sessions merge" "The step after"
    "process.. on windows" "apply.. on windows" "trigger.. takes" "evictor.. takes" "sum.. takes")
list(TRANSFORM sentences PREPEND "static assertion failed: ")
list(JOIN sentences ".*" in_order)
set(name "windows: a wrong function is a compile error in one sentence")
add_test(NAME ${name} COMMAND_EXPAND_LISTS
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only
                 "-I$<JOIN:$<TARGET_PROPERTY:windows_test,INCLUDE_DIRECTORIES>,;-I>"
                 -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/wrong_functions.txt)
set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${in_order})
