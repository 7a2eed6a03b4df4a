file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
freshet_test(harness ${sources} LIBRARIES Freshet::api Freshet::file)

freshet_test(reconciliation ${PROJECT_SOURCE_DIR}/examples/reconciliation/reconcile_test.cpp
  LIBRARIES Freshet::api)
