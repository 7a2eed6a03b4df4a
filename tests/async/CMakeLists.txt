freshet_test(async async_test.cpp LIBRARIES Freshet::api)
