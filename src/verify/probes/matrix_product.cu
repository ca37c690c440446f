// c = a * b, for square matrices stored by rows. It includes nothing, so that NVRTC can compile it too.
extern "C" __global__ void matrix_product(const float* a, const float* b, float* c, int size) {
    const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (row >= size || column >= size) return;
    float sum = 0;
    for (int k = 0; k < size; ++k) sum += a[row * size + k] * b[k * size + column];
    c[row * size + column] = sum;
}
