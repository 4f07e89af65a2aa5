// A program that does as its first argument says, for the tests of devices.
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>
#include <shellapi.h>

static void print_line(const wchar_t *text) {
    static char bytes[1 << 17];
    WideCharToMultiByte(CP_UTF8, 0, text ? text : L"(unset)", -1, bytes, sizeof bytes, NULL, NULL);
    printf("%s\n", bytes);
}

static int copy(FILE *from, FILE *to) {
    static char bytes[1 << 16];
    if (!from || !to) return 66;
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, size, to);
    return fflush(to);
}

static wchar_t *below(const wchar_t *variable, const wchar_t *rest) {
    static wchar_t path[2048];
    return wcscat(wcscpy(path, _wgetenv(variable)), rest);
}

static int save(const wchar_t *path, const char *text) {
    FILE *file = _wfopen(path, L"wb");
    return file && fputs(text, file) >= 0 ? fclose(file) : 73;
}

static void start_sleeper(const wchar_t *self, const wchar_t *tag, DWORD flags) {
    static wchar_t line[2048];
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    wcscat(wcscat(wcscat(wcscpy(line, L"\""), self), L"\" sleep 100 "), tag);
    if (!CreateProcessW(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &child)) exit(71);
}

static int flood(FILE *to, int megabytes) {
    static char bytes[1000000];
    memset(bytes, 'x', sizeof bytes);
    while (megabytes--) fwrite(bytes, 1, sizeof bytes, to);
    return fflush(to);
}

// What a test framework does with Bazel's variables.
static int bazel_test(void) {
    char xml[200];
    const char *shard = getenv("TEST_SHARD_INDEX");
    sprintf(xml, "<testsuites><testsuite name=\"shard %s\"/></testsuites>", shard ? shard : "none");
    return copy(fopen("data/input.txt", "rb"), stdout) ||
           copy(_wfopen(below(L"TEST_SRCDIR", L"/probes/data/input.txt"), L"rb"), stdout) ||
           save(below(L"TEST_TMPDIR", L"/scratch"), "x") || save(below(L"XML_OUTPUT_FILE", L""), xml) ||
           save(below(L"TEST_UNDECLARED_OUTPUTS_DIR", L"/extra.txt"), "extra") ||
           (shard && save(below(L"TEST_SHARD_STATUS_FILE", L""), ""));
}

int main(void) {
    int count;
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &count);
#define ASKED(word) (count > 1 && !wcscmp(words[1], word))
    for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);
    if (ASKED(L"cat")) return copy(count > 2 ? _wfopen(words[2], L"rb") : stdin, stdout);
    if (ASKED(L"flood")) return flood(*words[2] == '1' ? stdout : stderr, _wtoi(words[3]));
    if (ASKED(L"save")) return save(words[2], "changed");
    if (ASKED(L"env")) return print_line(_wgetenv(words[2])), 0;
    if (ASKED(L"exit")) return fputs("out\n", stdout), fputs("err\n", stderr), wcstoul(words[2], NULL, 0);
    if (ASKED(L"crash")) return *(volatile int *)NULL;
    if (ASKED(L"bazel")) return bazel_test();
    if (ASKED(L"load")) return !LoadLibraryW(words[2]);
    if (ASKED(L"sleep")) return Sleep(1000 * _wtoi(words[2])), 0;
    if (ASKED(L"leave")) return start_sleeper(words[0], words[2], 0), 0;
    if (ASKED(L"detach")) return start_sleeper(words[0], words[2], CREATE_BREAKAWAY_FROM_JOB), 0;
    if (ASKED(L"wait")) return _wspawnl(_P_WAIT, words[0], L"probe.exe", L"hang", words[2], NULL);
    if (ASKED(L"hang")) {
        start_sleeper(words[0], words[2], DETACHED_PROCESS);
        puts("hanging");
        fflush(stdout);
        Sleep(100000);
    }
    for (int n = 1; n < count; n++) print_line(words[n]);
    return 0;
}
