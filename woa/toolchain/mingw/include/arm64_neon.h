/* Microsoft's name for the NEON intrinsics. */
#include <arm_neon.h>
