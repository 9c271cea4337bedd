kernel void permute(global const float *in, global float *out, int dim0, int dim1, int dim2, int dim3) {
    int a = get_global_id(0);
    for (int b = 0; b < dim1; b++)
        for (int c = 0; c < dim2; c++)
            for (int d = 0; d < dim3; d++) out[((d * dim2 + c) * dim1 + b) * dim0 + a] = in[((a * dim1 + b) * dim2 + c) * dim3 + d];
}
