typedef struct { int starting, no_of_edges; } Node;
kernel void expand(global const Node *nodes, global const int *edges, global char *mask, global char *updating, global char *visited, global int *cost, int no_of_nodes) {
    int t = get_global_id(0);
    if (t >= no_of_nodes || !mask[t]) return;
    mask[t] = 0;
    for (int e = nodes[t].starting; e < nodes[t].starting + nodes[t].no_of_edges; e++)
        if (!visited[edges[e]]) { cost[edges[e]] = cost[t] + 1; updating[edges[e]] = 1; }
}
