kernel void assign(global float *feature, global float *clusters, global int *membership, int npoints, int nclusters, int nfeatures, int offset, int size) {
    int p = get_global_id(0), best = 0;
    if (p >= npoints) return;
    float nearest = FLT_MAX;
    for (int c = 0; c < nclusters; c++) {
        float d = 0;
        for (int f = 0; f < nfeatures; f++) d += pown(feature[f * npoints + p] - clusters[c * nfeatures + f], 2);
        if (d < nearest) { nearest = d; best = c; }
    }
    membership[p] = best;
}
