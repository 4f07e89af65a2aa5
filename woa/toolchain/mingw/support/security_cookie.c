/* What code from Microsoft's compiler guards its stack with.
 *
 * Windows finds it through the load configuration. If it has exactly this value, the loader
 * replaces it with a random one before any of the image's code runs.
 */

unsigned long long __security_cookie = 0x00002b992ddfa232;
