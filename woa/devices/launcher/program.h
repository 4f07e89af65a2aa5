// The session's program: its job, its streams and its end.

static DWORD WINAPI relay(void *argument) {
    Stream *stream = argument;
    for (DWORD size;;) {
        stream->steps++;
        if (!ReadFile(stream->pipe, stream->data, PIECE, &size, NULL)) return leave(stream->session);
        stream->steps++;
        reply(stream->session, stream->letter, stream->data, size);
    }
}

// woa sends a piece only when the last was taken, so a program that reads nothing blocks nothing.
static DWORD WINAPI feed(void *argument) {
    Session *s = argument;
    for (DWORD written; !WaitForSingleObject(s->input_ready, INFINITE) && s->input_size;
         reply(s, 'i', NULL, 0))
        if (!WriteFile(s->input_pipe, s->input, s->input_size, &written, NULL)) break;
    CloseHandle(s->input_pipe);
    s->input_pipe = NULL;
    return leave(s);
}

static void end_job(HANDLE job) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION count;
    TerminateJobObject(job, 1);
    for (int tries = 0; tries < 1000; tries++, Sleep(5))
        if (!QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &count,
                                       sizeof count, NULL) ||
            !count.ActiveProcesses)
            return;
}

static DWORD WINAPI await_program(void *argument) {
    Session *s = argument;
    DWORD status = 1;
    WaitForSingleObject(s->program, INFINITE);
    GetExitCodeProcess(s->program, &status);
    end_job(s->job);
    // A process that broke away from the job may hold the pipes open for ever.
    for (Stream *stream = s->streams; stream < s->streams + STREAMS; stream++)
        for (LONG seen = 0; WaitForSingleObject(stream->thread, 1000); seen = stream->steps)
            if (seen % 2 && seen == stream->steps) break;
    reply_number(s, 'x', status);
    return leave(s);
}

// The program inherits its three streams, and not those of another session's program.
static DWORD create_suspended(WCHAR *folder, HANDLE *streams, PROCESS_INFORMATION *started) {
    WCHAR *command = after(folder), *environment = after(command);
    void *attributes[16];
    SIZE_T size = sizeof attributes;
    STARTUPINFOEXW startup = {{.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = streams[0], .hStdOutput = streams[1],
                               .hStdError = streams[2]},
                              (void *)attributes};
    for (int n = 0; n < 3; n++)
        SetHandleInformation(streams[n], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    return outcome(
        InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size) &&
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  streams, 3 * sizeof *streams, NULL, NULL) &&
        CreateProcessW(NULL, command, NULL, NULL, TRUE, flags, environment, folder,
                       &startup.StartupInfo, started));
}

// The agent lies beside the launcher, under the same name.
static void add_agent(const PROCESS_INFORMATION *started, HANDLE reports) {
    Settings settings = {.reports = reports, .launcher = GetCurrentProcessId(),
                         .is_first_process = TRUE};
    DWORD length = GetModuleFileNameW(NULL, settings.agent, MAX_PATH);
    lstrcpyW(settings.agent + length - 3, L"dll");
    inject(started->hProcess, started->hThread, &settings);
}

static DWORD start(Session *s) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    HANDLE ends[1 + STREAMS] = {0};
    PROCESS_INFORMATION started;
    DWORD error = outcome(
        (s->job = CreateJobObjectW(NULL, NULL)) &&
        SetInformationJobObject(s->job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
        CreatePipe(&ends[0], &s->input_pipe, NULL, PIECE));
    for (int n = 0; n < STREAMS && !error; n++)
        error = outcome(CreatePipe(&s->streams[n].pipe, &ends[1 + n], NULL, PIECE));
    if (!error && !(error = create_suspended(s->request, ends, &started))) {
        s->program = started.hProcess;
        if (s->wants_backtraces) add_agent(&started, ends[STREAMS]);
        if ((error = outcome(AssignProcessToJobObject(s->job, s->program))))
            TerminateProcess(s->program, 1);
        else ResumeThread(started.hThread);
        CloseHandle(started.hThread);
    }
    for (int n = 0; n < ARRAYSIZE(ends); n++) close_handle(ends[n]);
    return error;
}

static void follow_program(Session *s) {
    s->input_ready = CreateEventW(NULL, FALSE, FALSE, NULL);
    close_handle(start_thread(s, feed, s));
    for (int n = 0; n < STREAMS; n++) {
        s->streams[n].session = s;
        s->streams[n].letter = "oeb"[n];
        s->streams[n].thread = start_thread(s, relay, &s->streams[n]);
    }
    close_handle(start_thread(s, await_program, s));
}

// The exit code of a process whose agent has handed the launcher this handle.
static DWORD last_status(HANDLE process) {
    DWORD status = 0;
    if (GetExitCodeProcess(process, &status)) CloseHandle(process);
    return status;
}
