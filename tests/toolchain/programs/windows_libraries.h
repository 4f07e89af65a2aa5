#pragma comment(lib, "Ws2_32.lib")
#  pragma comment( lib, "Path" "Cch.lib" )
#pragma comment(lib, "RuntimeObject.lib")
