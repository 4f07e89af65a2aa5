# In a folder of its own, so that a test finds the DLL only through PATH.
answer = shared_library('answer', 'answer.c')
