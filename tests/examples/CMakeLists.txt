freshet_test(examples examples_test.cpp LIBRARIES Freshet::formats Freshet::runtime)
add_dependencies(examples_test flights fraud_rules freshet_cli top_pages union_connect word_count)
