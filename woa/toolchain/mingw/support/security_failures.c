/* The rest of what Microsoft's compiler expects of a runtime under /GS. */

#include <windows.h>

#include "fail.h"

extern ULONG_PTR __security_cookie;

_Noreturn void __report_gsfailure(void) {
    fail_fast("*** stack smashing detected ***: terminated\n", STACK_COOKIE_CHECK_FAILURE);
}

_Noreturn void __report_rangecheckfailure(void) {
    fail_fast("*** buffer overflow detected ***: terminated\n", RANGE_CHECK_FAILURE);
}

#ifdef __aarch64__
/* Checks a frame that an exception passes through. The handler's data says where in the frame
 * __security_push_cookie has written; its two lowest bits are flags. */
EXCEPTION_DISPOSITION __GSHandlerCheck(EXCEPTION_RECORD *record, char *frame, CONTEXT *context,
                                       DISPATCHER_CONTEXT *dispatcher) {
    ULONG_PTR *slot = (ULONG_PTR *)(frame + (*(int *)dispatcher->HandlerData & ~3));
    if (*slot != (ULONG_PTR)(slot - 1) - __security_cookie) __report_gsfailure();
    return ExceptionContinueSearch;
}
#endif
