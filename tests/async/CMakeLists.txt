freshet_test(async async_test.cpp network_test.cpp LIBRARIES Freshet::api Freshet::socket)
freshet_compile_errors(async "AsyncDataStream takes" "For no result")
