/* What WinRT and WebView2 give out for an event's handler. zig leaves this header out. */
#ifndef __eventtoken_h__
#define __eventtoken_h__

#include <rpc.h>
#include <rpcndr.h>

typedef struct EventRegistrationToken {
    __int64 value;
} EventRegistrationToken;

#endif
