freshet_library(socket connection.cpp line_splitter.cpp socket_text_source.cpp PUBLIC Freshet::api)
# It waits for the network, and builds faster with less optimisation.
set_source_files_properties(connection.cpp PROPERTIES COMPILE_OPTIONS -O1)
