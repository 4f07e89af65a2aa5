/* train MODEL ACTION...: works on a graph (*.pb) or a SavedModel, on Windows and on Linux alike.
 *
 *   batches NODE FILE   feeds the node from the file, one batch at each step
 *   text NODE VALUE     feeds the node with a string
 *   run NODE            runs the node once
 *   steps NODE COUNT    fetches the node that often, and prints its first number each time
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

enum { MOST_FEEDS = 8, MOST_DIMENSIONS = 8 };

static TF_Graph *graph;
static TF_Status *status;
static TF_Output fed[MOST_FEEDS];
static TF_Tensor *values[MOST_FEEDS];
static FILE *files[MOST_FEEDS];
static int feeds;

static void require(int holds, const char *problem) {
    if (holds) return;
    fprintf(stderr, "error: %s\n", problem);
    exit(1);
}

static void check(void) { require(TF_GetCode(status) == TF_OK, TF_Message(status)); }

static TF_Output node(const char *name) {
    TF_Output output = {TF_GraphOperationByName(graph, name), 0};
    require(output.oper != NULL, name);
    return output;
}

static TF_Session *load(const char *path) {
    TF_SessionOptions *options = TF_NewSessionOptions();
    if (!strstr(path, ".pb")) {
        const char *tag = "serve";
        return TF_LoadSessionFromSavedModel(options, NULL, path, &tag, 1, graph, NULL, status);
    }
    static char bytes[1 << 24];
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    TF_Buffer definition = {bytes, fread(bytes, 1, sizeof bytes, file), NULL};
    TF_GraphImportGraphDef(graph, &definition, TF_NewImportGraphDefOptions(), status);
    check();
    return TF_NewSession(graph, options, status);
}

static void feed_batches(TF_Output input, const char *path) {
    int64_t shape[MOST_DIMENSIONS];
    int rank = TF_GraphGetTensorNumDims(graph, input, status);
    TF_GraphGetTensorShape(graph, input, shape, rank, status);
    check();
    TF_DataType type = TF_OperationOutputType(input);
    size_t size = TF_DataTypeSize(type);
    for (int i = 0; i < rank; i++) size *= shape[i] = shape[i] < 0 ? 1 : shape[i];
    require((files[feeds] = fopen(path, "rb")) != NULL, path);
    values[feeds] = TF_AllocateTensor(type, shape, rank, size);
    fed[feeds++] = input;
}

static void feed_text(TF_Output input, const char *text) {
    values[feeds] = TF_AllocateTensor(TF_STRING, NULL, 0, sizeof(TF_TString));
    TF_TString_Init(TF_TensorData(values[feeds]));
    TF_TString_Copy(TF_TensorData(values[feeds]), text, strlen(text));
    files[feeds] = NULL;
    fed[feeds++] = input;
}

static void step(TF_Session *session, TF_Output output) {
    for (int i = 0; i < feeds; i++) {
        size_t size = TF_TensorByteSize(values[i]);
        require(!files[i] || fread(TF_TensorData(values[i]), size, 1, files[i]), "too few batches");
    }
    TF_Tensor *result;
    TF_SessionRun(session, NULL, fed, values, feeds, &output, &result, 1, NULL, 0, NULL, status);
    check();
    printf("%.7f\n", *(float *)TF_TensorData(result));
    TF_DeleteTensor(result);
}

int main(int argc, char **argv) {
    graph = TF_NewGraph();
    status = TF_NewStatus();
    TF_Session *session = load(argv[1]);
    check();
    for (char **word = argv + 2; word < argv + argc;) {
        const char *action = *word++;
        TF_Output output = node(*word++);
        if (!strcmp(action, "batches")) {
            feed_batches(output, *word++);
        } else if (!strcmp(action, "text")) {
            feed_text(output, *word++);
        } else if (!strcmp(action, "run")) {
            const TF_Operation *target = output.oper;
            TF_SessionRun(session, NULL, fed, values, feeds, NULL, NULL, 0, &target, 1, NULL, status);
            check();
            feeds = 0;
        } else {
            for (int left = atoi(*word++); left > 0; left--) step(session, output);
            feeds = 0;
        }
    }
    TF_DeleteSession(session, status);
    check();
    return 0;
}
