add_test(NAME by_file COMMAND $<TARGET_FILE:passes>)
add_test(by_path ../passes)
add_test(NAME on_host COMMAND printf "<%s>" "" "a;b" [[${c}]])
