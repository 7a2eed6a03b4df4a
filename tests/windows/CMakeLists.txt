file(GLOB sources CONFIGURE_DEPENDS *.cpp)
freshet_test(windows ${sources} LIBRARIES Freshet::api)
