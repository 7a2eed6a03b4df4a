file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
freshet_test(api ${sources} LIBRARIES Freshet::api)

set(sentences
    "map.. takes a function Out.T."
    "last parameter must be a Collector<Out>&"
    "A key needs one spelling in bytes"
    "connect.. takes another type"
    "Connected streams need keys of the same type"
    "process.. on an interval join takes"
    "process.. with a broadcast stream takes two")
list(TRANSFORM sentences PREPEND "static assertion failed: [^\n]*")
list(JOIN sentences ".*" in_order)
set(name "api: a wrong function is a compile error in one sentence")
add_test(NAME ${name} COMMAND_EXPAND_LISTS
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only
                 "-I$<JOIN:$<TARGET_PROPERTY:api_test,INCLUDE_DIRECTORIES>,;-I>"
                 -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/wrong_functions.txt)
set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${in_order})
