/* Runs TensorFlow's small MobileNet with XNNPACK, and compares the result with Linux's. */
#include <math.h>
#include <stdio.h>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

enum { INPUTS = 5 * 5 * 3, CLASSES = 3 };
/* What ai-edge-litert 2.4.1 gives on x64 Linux. */
static const float EXPECTED[CLASSES] = {0.7172434f, 0.0271404f, 0.2556162f};

static int fail(const char *step) {
    fprintf(stderr, "error: %s failed\n", step);
    return 1;
}

int main(int argc, char **argv) {
    TfLiteModel *model = argc == 2 ? TfLiteModelCreateFromFile(argv[1]) : NULL;
    if (!model) return fail("reading the model");

    TfLiteXNNPackDelegateOptions settings = TfLiteXNNPackDelegateOptionsDefault();
    settings.num_threads = 2;
    TfLiteDelegate *xnnpack = TfLiteXNNPackDelegateCreate(&settings);
    if (!xnnpack) return fail("starting XNNPACK");
    TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCreate();
    TfLiteInterpreterOptionsAddDelegate(options, xnnpack);
    TfLiteInterpreter *interpreter = TfLiteInterpreterCreate(model, options);
    if (!interpreter || TfLiteInterpreterAllocateTensors(interpreter)) {
        return fail("preparing the model");
    }

    float image[INPUTS], scores[CLASSES];
    for (int i = 0; i < INPUTS; i++) image[i] = (float)(i % 7 - 3) * 8;
    TfLiteTensor *input = TfLiteInterpreterGetInputTensor(interpreter, 0);
    const TfLiteTensor *output = TfLiteInterpreterGetOutputTensor(interpreter, 0);
    if (TfLiteTensorCopyFromBuffer(input, image, sizeof image) ||
        TfLiteInterpreterInvoke(interpreter) ||
        TfLiteTensorCopyToBuffer(output, scores, sizeof scores)) {
        return fail("running the model");
    }

    printf("TensorFlow Lite %s: %.4f %.4f %.4f\n", TfLiteVersion(), scores[0], scores[1], scores[2]);
    for (int i = 0; i < CLASSES; i++) {
        if (!(fabsf(scores[i] - EXPECTED[i]) < 1e-4f)) return fail("the comparison with Linux");
    }
    TfLiteInterpreterDelete(interpreter);
    TfLiteInterpreterOptionsDelete(options);
    TfLiteXNNPackDelegateDelete(xnnpack);
    TfLiteModelDelete(model);
    return 0;
}
