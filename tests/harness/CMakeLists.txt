file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
freshet_test(harness ${sources} LIBRARIES Freshet::api Freshet::file)
