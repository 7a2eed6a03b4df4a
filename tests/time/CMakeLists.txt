file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
freshet_test(time ${sources} LIBRARIES Freshet::api test_sim)
