"""Windows resources, for which Bazel has no rule."""

load(":tools.bzl", "TOOLS")

def _compile(ctx):
    script = ctx.file.src
    compiled = ctx.actions.declare_file(ctx.label.name + ".res")
    ctx.actions.run(
        executable = TOOLS["rc"],
        arguments = ["/i", ".", "/i", ctx.bin_dir.path, "/fo", compiled.path, script.path],
        inputs = [script] + ctx.files.data,
        outputs = [compiled],
        # The first use builds the resource compiler, in WOA_HOME.
        execution_requirements = {"no-sandbox": "1"},
        mnemonic = "WindowsResources",
    )
    linked = cc_common.create_linker_input(
        owner = ctx.label,
        user_link_flags = depset([compiled.path]),
        additional_inputs = depset([compiled]),
    )
    return [
        DefaultInfo(files = depset([compiled])),
        CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linked]))),
    ]

windows_resources = rule(
    implementation = _compile,
    doc = "Compiles a .rc script. Put it in the deps of a cc_binary or cc_test.",
    attrs = {
        "src": attr.label(allow_single_file = [".rc"], mandatory = True),
        "data": attr.label_list(allow_files = True, doc = "Its headers, icons and manifests."),
    },
)
