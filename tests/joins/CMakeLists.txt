file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
freshet_test(joins ${sources} LIBRARIES Freshet::api)
