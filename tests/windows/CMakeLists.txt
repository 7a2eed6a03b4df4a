file(GLOB sources CONFIGURE_DEPENDS *.cpp)
freshet_test(windows ${sources} LIBRARIES Freshet::api)

freshet_compile_errors(windows "reduce.. takes" "aggregate.. takes" "Sessions merge" "The step after"
    "process.. on windows" "apply.. on windows" "trigger.. takes" "evictor.. takes" "sum.. takes")
