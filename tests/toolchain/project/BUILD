load("@woa_toolchain//:resources.bzl", "windows_resources")

cc_binary(
    name = "answer.dll",
    srcs = ["lib/answer.c"],
    linkshared = True,
)

filegroup(
    name = "import_library",
    srcs = [":answer.dll"],
    output_group = "interface_library",
)

cc_import(
    name = "answer",
    interface_library = ":import_library",
    shared_library = ":answer.dll",
)

cc_library(
    name = "twice",
    srcs = select({"@platforms//os:windows": ["twice.c"]}),
    alwayslink = True,
)

windows_resources(
    name = "resources",
    src = "app.rc",
    data = ["name.h"],
)

cc_test(
    name = "passes",
    srcs = ["passes.cc"],
    deps = [
        ":answer",
        ":resources",
        ":twice",
    ],
)

cc_test(
    name = "fails",
    srcs = ["fails.c"],
)

cc_library(
    name = "it's",
    srcs = ["twice.c"],
)

cc_test(
    name = "a'b",
    srcs = ["nothing.c"],
    deps = [":it's"],
)
