typedef struct { float4 lo, hi; int left, right; } Node;
kernel void walk(global const Node *tree, global const float4 *points, global int *hits) {
    int stack[32], top = 0, n = 0;
    stack[top++] = 0;
    while (top > 0) {
        Node node = tree[stack[--top]];
        if (node.left < 0) { n++; continue; }
        stack[top++] = node.left;
        stack[top++] = node.right;
    }
    hits[get_global_id(0)] = n;
}
