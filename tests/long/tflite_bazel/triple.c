/* Runs TensorFlow's add.bin, which triples its input, and prints the output. */

#include <stdio.h>

#include "tensorflow/lite/c/c_api.h"

int main(int argc, char **argv) {
    TfLiteModel *model = TfLiteModelCreateFromFile(argv[1]);
    TfLiteInterpreter *interpreter = model ? TfLiteInterpreterCreate(model, NULL) : NULL;
    float input[] = {1.5f, -2, 100}, output[3];
    int shape[] = {3};
    if (!interpreter || TfLiteInterpreterResizeInputTensor(interpreter, 0, shape, 1) ||
        TfLiteInterpreterAllocateTensors(interpreter) ||
        TfLiteTensorCopyFromBuffer(TfLiteInterpreterGetInputTensor(interpreter, 0), input,
                                   sizeof input) ||
        TfLiteInterpreterInvoke(interpreter) ||
        TfLiteTensorCopyToBuffer(TfLiteInterpreterGetOutputTensor(interpreter, 0), output,
                                 sizeof output))
        return 1;
    printf("%s %g %g %g\n", TfLiteVersion(), output[0], output[1], output[2]);
}
