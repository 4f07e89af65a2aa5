/* run_models MODEL...: feeds each model its files MODEL.inN, and writes MODEL.outN. */
#include <stdio.h>

#include "tensorflow/lite/c/c_api.h"

static int transfer(const char *model, const char *kind, int number, const TfLiteTensor *tensor) {
    char name[1024];
    int reads = kind[0] == 'i';
    size_t size = TfLiteTensorByteSize(tensor);
    snprintf(name, sizeof name, "%s.%s%d", model, kind, number);
    FILE *file = fopen(name, reads ? "rb" : "wb");
    if (!file) return 0;
    void *data = TfLiteTensorData(tensor);
    size_t done = reads ? fread(data, 1, size, file) : fwrite(data, 1, size, file);
    return fclose(file) == 0 && done == size;
}

static int run(const char *path) {
    TfLiteModel *model = TfLiteModelCreateFromFile(path);
    TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCreate();
    TfLiteInterpreterOptionsSetNumThreads(options, 2);
    TfLiteInterpreter *it = model ? TfLiteInterpreterCreate(model, options) : NULL;
    int ok = it && TfLiteInterpreterAllocateTensors(it) == kTfLiteOk;
    for (int i = 0; ok && i < TfLiteInterpreterGetInputTensorCount(it); i++) {
        ok = transfer(path, "in", i, TfLiteInterpreterGetInputTensor(it, i));
    }
    ok = ok && TfLiteInterpreterInvoke(it) == kTfLiteOk;
    for (int i = 0; ok && i < TfLiteInterpreterGetOutputTensorCount(it); i++) {
        ok = transfer(path, "out", i, TfLiteInterpreterGetOutputTensor(it, i));
    }
    TfLiteInterpreterDelete(it);
    TfLiteInterpreterOptionsDelete(options);
    TfLiteModelDelete(model);
    return ok;
}

int main(int argc, char **argv) {
    int failures = 0;
    for (int i = 1; i < argc; i++) {
        if (!run(argv[i])) {
            fprintf(stderr, "cannot run %s\n", argv[i]);
            failures++;
        }
    }
    return failures != 0;
}
