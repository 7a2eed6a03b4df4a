file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
freshet_test(order ${sources} LIBRARIES Freshet::api)
