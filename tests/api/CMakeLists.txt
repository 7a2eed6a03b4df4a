file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
freshet_test(api ${sources} LIBRARIES Freshet::api)

freshet_compile_errors(api
    "map.. takes a function Out.T."
    "last parameter must be a Collector<Out>&"
    "A key needs one spelling in bytes"
    "process.. on an interval join takes"
    "process.. with a broadcast stream takes two"
    "connect.. takes another type"
    "Connected streams need keys of the same type")
