/* Trains a network with one hidden layer on XOR, and compares its last loss with Linux's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

enum { CASES = 4, INPUTS = 3, HIDDEN = 4, CLASSES = 2, STEPS = 200 };
/* What tensorflow-cpu 2.14.1 gives on x64 Linux. */
static const float EXPECTED = 0.042291f;

static TF_Graph *graph;
static TF_Status *status;

static void check(void) {
    if (TF_GetCode(status) == TF_OK) return;
    fprintf(stderr, "error: %s\n", TF_Message(status));
    exit(1);
}

/* Starts a node. Its inputs end with one that is empty. */
static TF_OperationDescription *start(const char *type, const TF_Output *inputs) {
    static int count;
    char name[16];
    snprintf(name, sizeof name, "node%d", count++);
    TF_OperationDescription *node = TF_NewOperation(graph, type, name);
    for (; inputs && inputs->oper; inputs++) TF_AddInput(node, *inputs);
    return node;
}

static TF_Output finish(TF_OperationDescription *node) {
    TF_Output output = {TF_FinishOperation(node, status), 0};
    check();
    return output;
}

#define START(type, ...) start(type, (TF_Output[]){__VA_ARGS__, {0}})
#define NODE(...) finish(START(__VA_ARGS__))

static TF_Output of_floats(TF_OperationDescription *node) {
    TF_SetAttrType(node, "dtype", TF_FLOAT);
    return finish(node);
}

/* With no rows, this is a scalar. */
static TF_Output constant(int64_t rows, int64_t columns, const float *values) {
    size_t size = (rows ? rows * columns : 1) * sizeof *values;
    TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, (int64_t[]){rows, columns}, rows ? 2 : 0, size);
    memcpy(TF_TensorData(tensor), values, size);
    TF_OperationDescription *node = start("Const", NULL);
    TF_SetAttrTensor(node, "value", tensor, status);
    TF_DeleteTensor(tensor);
    return of_floats(node);
}

static TF_Output variable(const char *name, int64_t rows, int64_t columns, TF_Operation **set) {
    float values[INPUTS * HIDDEN];
    for (int i = 0; i < rows * columns; i++) values[i] = (float)(i * i % 7 - 3) / 4;
    TF_OperationDescription *node = start("VarHandleOp", NULL);
    TF_SetAttrString(node, "shared_name", name, strlen(name));
    TF_SetAttrShape(node, "shape", (int64_t[]){rows, columns}, 2);
    TF_Output handle = of_floats(node);
    *set = NODE("AssignVariableOp", handle, constant(rows, columns, values)).oper;
    return handle;
}

static TF_Output product(TF_Output left, TF_Output right, const char *transposed) {
    TF_OperationDescription *node = START("MatMul", left, right);
    if (transposed) TF_SetAttrBool(node, transposed, 1);
    return finish(node);
}

int main(void) {
    graph = TF_NewGraph();
    status = TF_NewStatus();
    TF_Output x = constant(CASES, INPUTS, (float[]){0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1, 1});
    TF_Output labels = constant(CASES, CLASSES, (float[]){1, 0, 0, 1, 0, 1, 1, 0});
    TF_Output rate = constant(0, 0, (float[]){0.1f});

    TF_Operation *set[2];
    TF_Output first = variable("first", INPUTS, HIDDEN, &set[0]);
    TF_Output second = variable("second", HIDDEN, CLASSES, &set[1]);
    TF_Output weights = of_floats(START("ReadVariableOp", second));
    TF_Output hidden = NODE("Tanh", product(x, of_floats(START("ReadVariableOp", first)), NULL));
    TF_Output losses = NODE("SoftmaxCrossEntropyWithLogits", product(hidden, weights, NULL), labels);

    TF_Output slope = {losses.oper, 1};
    TF_Output hidden_slope = NODE("TanhGrad", hidden, product(slope, weights, "transpose_b"));
    const TF_Operation *learn[] = {
        NODE("ResourceApplyGradientDescent", first, rate, product(x, hidden_slope, "transpose_a")).oper,
        NODE("ResourceApplyGradientDescent", second, rate, product(hidden, slope, "transpose_a")).oper,
    };

    TF_Session *session = TF_NewSession(graph, TF_NewSessionOptions(), status);
    check();
    TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, (const TF_Operation **)set, 2, NULL, status);
    check();
    float loss = 0;
    for (int step = 0; step < STEPS; step++) {
        TF_Tensor *result;
        TF_SessionRun(session, NULL, NULL, NULL, 0, &losses, &result, 1, learn, 2, NULL, status);
        check();
        loss = 0;
        for (int i = 0; i < CASES; i++) loss += ((float *)TF_TensorData(result))[i] / CASES;
        TF_DeleteTensor(result);
        if (step == 0) printf("TensorFlow %s: the loss went from %f", TF_Version(), loss);
    }
    printf(" to %f\n", loss);
    TF_DeleteSession(session, status);
    check();
    if (fabsf(loss - EXPECTED) < 1e-4f) return 0;
    fprintf(stderr, "error: Linux reaches %f\n", EXPECTED);
    return 1;
}
