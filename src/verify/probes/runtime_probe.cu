// The program that `cudaenv verify` builds with nvcc. It keeps to C++98 and the C library, for the sake of CUDA 8.
//
//   probe                          prints what it was compiled against, and the libraries that it has loaded
//   probe GPU SIZE INPUT OUTPUT    multiplies the two matrices of floats in INPUT on that GPU
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef WITH_CUDNN
#include <cudnn.h>
#endif

#include "loaded_libraries.h"
#include "matrix_product.cu"

static void require(bool holds, const char* what) {
    if (holds) return;
    printf("%s\n", what);
    exit(1);
}

static void check(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    printf("%s failed with error %d: %s\n", call, static_cast<int>(status), cudaGetErrorString(status));
    exit(1);
}

static void describe() {
    printf("runtime-header %d\n", CUDART_VERSION);
#ifdef WITH_CUDNN
    printf("cudnn-header %d.%d.%d\n", CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL);
#endif
    print_loaded_libraries();
}

static void multiply(int gpu, int size, const char* input_name, const char* output_name) {
    const size_t count = static_cast<size_t>(size) * size;
    const size_t bytes = count * sizeof(float);
    float* host = static_cast<float*>(malloc(2 * bytes));
    FILE* input = fopen(input_name, "rb");
    require(host != NULL && input != NULL && fread(host, bytes, 2, input) == 2, "cannot read the input");
    fclose(input);

    void* memory = NULL;
    check(cudaSetDevice(gpu), "cudaSetDevice");
    check(cudaMalloc(&memory, 3 * bytes), "cudaMalloc");
    float* a = static_cast<float*>(memory);
    float* b = a + count;
    float* c = b + count;
    check(cudaMemcpy(a, host, 2 * bytes, cudaMemcpyHostToDevice), "cudaMemcpy");

    const unsigned side = 16;
    const unsigned blocks = (size + side - 1) / side;
    void* arguments[] = {&a, &b, &c, &size};
    check(cudaLaunchKernel((const void*)matrix_product, dim3(blocks, blocks), dim3(side, side), arguments, 0, 0),
          "cudaLaunchKernel");
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    check(cudaMemcpy(host, c, bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");

    FILE* output = fopen(output_name, "wb");
    require(output != NULL && fwrite(host, bytes, 1, output) == 1 && fclose(output) == 0, "cannot write the result");
    free(host);
}

int main(int argc, char** argv) {
    if (argc == 5) {
        multiply(atoi(argv[1]), atoi(argv[2]), argv[3], argv[4]);
    } else {
        describe();
    }
    return 0;
}
