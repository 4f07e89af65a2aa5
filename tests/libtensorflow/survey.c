/* Prints each type's size and the result of an eager cast, and lists the kernels in kernels.pb. */
#include <stdio.h>
#include <string.h>

#include "tensorflow/c/eager/c_api.h"

int main(void) {
    for (int type = TF_FLOAT; type <= TF_UINT64; type++) {
        printf("%d ", (int)TF_DataTypeSize((TF_DataType)type));
    }
    TF_Status *status = TF_NewStatus();
    TF_Buffer *kernels = TF_GetAllRegisteredKernels(status);
    fwrite(kernels->data, 1, kernels->length, fopen("kernels.pb", "wb"));

    TFE_Context *context = TFE_NewContext(TFE_NewContextOptions(), status);
    TF_Tensor *pixels = TF_AllocateTensor(TF_UINT8, (int64_t[]){2}, 1, 2);
    memcpy(TF_TensorData(pixels), (unsigned char[]){7, 200}, 2);

    TFE_Op *cast = TFE_NewOp(context, "Cast", status);
    TFE_OpAddInput(cast, TFE_NewTensorHandle(pixels, status), status);
    TFE_OpSetAttrType(cast, "DstT", TF_DOUBLE);
    TFE_TensorHandle *result;
    int count = 1;
    TFE_Execute(cast, &result, &count, status);
    if (TF_GetCode(status) != TF_OK) return fputs(TF_Message(status), stderr), 1;
    const double *values = TF_TensorData(TFE_TensorHandleResolve(result, status));
    printf("%g %g\n", values[0], values[1]);
    return 0;
}
